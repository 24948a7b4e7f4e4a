package compat

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

// The options, spelled as Joshua compares them: those that change no score, and
// those that change none while they are false.
const (
	joshuaIgnored = `v c config poplimit topn useuniquenbest outputformat includealignindex threads numparalleldecoders
		amortize filtergrammar trueoovsonly maxlen nodotchart cachedrulessize servertype serverport inputtype inputfile
		nbestlist showweights moses weightfile reorderinglimit latticedecoding rescoreforestweight usesentspecifictm
		addcombinedcost usetreenbest usekenlm usecubeprune usebeamandthresholdprune regexpgrammar`
	joshuaSwitches = `parse constrainparse useposlabels fuzzymatching`
)

const glueOwner = "glue"

type joshuaReader struct {
	*System
	obstacles
	files       *files
	goal, label string
	owners      []string // by table
	counted     string   // the owner of the rules that PhrasePenalty counts
	features    []string // the dense ones, but for the tables'
	unknowns    []setting
}

func readJoshua(path string, lines []setting, named *files) (*System, error) {
	r := joshuaReader{System: newSystem(model.Joshua), files: named, goal: grammar.GoalName, label: grammar.XName}
	r.Config.Copy = model.Copy{Value: unknownWordValue, Always: true}
	r.Config.WordPenalty.Markers, r.Config.Glue.Closed = true, true
	r.Config.Input.Escapes = [][2]string{{"[", "-lsb-"}, {"]", "-rsb-"}, {"|", "-pipe-"}}
	r.Config.Input.LatticeAsWritten, r.Config.Input.LatticeUnnumbered = true, true
	var weightFile string
	for _, s := range lines {
		key, value := s.keyValue()
		var err error
		switch normal := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(key)); {
		case !strings.Contains(s.text, "="):
			err = r.addWeight(s)
		case normal == "weightsfile":
			weightFile, err = s.find(value)
		default:
			err = r.read(s, normal, value)
		}
		r.fail(err)
	}
	if weightFile != "" {
		own := r.Sources.Weights // these win
		r.Sources.Weights = model.Weights{}
		r.fail(r.addWeights(weightFile))
		maps.Copy(r.Sources.Weights, own)
	}
	r.Config.Copy.Label = r.label
	if r.unknowns != nil {
		r.fail(r.setCopyLabels(r.unknowns))
	}
	r.finishTables(path)
	if err := r.err(); err != nil {
		return nil, err
	}
	return r.System, nil
}

func (r *joshuaReader) addWeight(s setting) (err error) {
	fields := textio.Fields(s.text)
	if len(fields) != 2 {
		return s.errorf("expected option = value, or a feature's name and its weight, not %.60q", s.text)
	}
	r.Sources.Weights[fields[0]], err = s.number(fields[1])
	return err
}

func (r *joshuaReader) read(s setting, option, value string) (err error) {
	key, _ := s.keyValue()
	switch fields := textio.Fields(value); {
	case option == "tm" && len(fields) == 4 && !strings.HasPrefix(fields[1], "-"):
		return r.addTable(s, []string{fields[0], "-owner", fields[1], "-maxspan", fields[2], "-path", fields[3]})
	case option == "tm" && len(fields) > 0:
		return r.addTable(s, fields)
	case option == "lm" && len(fields) == 6:
		if fields[2] == "true" { // only KenLM minimises states, so Joshua takes that
			fields[0] = "kenlm"
		}
		return r.addFeature(s, []string{"LanguageModel", "-lm_type", fields[0], "-lm_order", fields[1], "-lm_file", fields[5]})
	case option == "featurefunction" && len(fields) > 0:
		return r.addFeature(s, fields)
	case option == "defaultnonterminal":
		r.label = strings.Trim(value, "[]")
	case option == "goalsymbol":
		r.goal = strings.Trim(value, "[]")
	case option == "markoovs":
		if strings.EqualFold(value, "true") {
			r.Config.Copy.Suffix = "_OOV"
		}
	case option == "numtranslationoptions":
		r.Config.Search.TableLimit, err = s.integer(value, 0)
	case option == "oovlist":
		return r.readUnknowns(s, value)
	case option == "search" && value == "cky", isOneOf(option, joshuaSwitches) && !strings.EqualFold(value, "true"):
	case isOneOf(option, joshuaIgnored):
		r.ignore(key)
	default:
		return s.unsupported(fmt.Sprintf("%s = %.60s", key, value), removeSetting)
	}
	return err
}

// readUnknowns takes a file of labels and probabilities, or such pairs themselves.
func (r *joshuaReader) readUnknowns(s setting, value string) error {
	if path, missing := s.find(value); missing == nil {
		var err error
		if r.unknowns, err = readPairs(path); err != nil {
			return err
		}
	} else {
		for pair := range slices.Chunk(textio.Fields(value), 2) {
			r.unknowns = append(r.unknowns, s.with(strings.Join(pair, " ")))
		}
	}
	for i, pair := range r.unknowns {
		r.unknowns[i].text = strings.NewReplacer("[", "", "]", "").Replace(pair.text)
	}
	return nil
}

// joshuaArguments reads "-name value" and "-name", and refuses the names that known does not list.
func joshuaArguments(s setting, fields []string, known string) (map[string]string, error) {
	arguments := map[string]string{}
	for rest := fields[1:]; len(rest) > 0; {
		name, isName := strings.CutPrefix(rest[0], "-")
		if !isName || !isOneOf(name, known) {
			return nil, s.unsupported("the argument "+rest[0]+" of "+fields[0], removeAndTune)
		}
		if arguments[name], rest = "true", rest[1:]; len(rest) > 0 && !isFlag(rest[0]) {
			arguments[name], rest = rest[0], rest[1:]
		}
	}
	return arguments, nil
}

func (r *joshuaReader) addTable(s setting, fields []string) error {
	if !isOneOf(fields[0], "thrax hiero") {
		return s.unsupported("a tm of the type "+fields[0], "give a text grammar of the type thrax, or import a phrase table through a moses.ini")
	}
	arguments, err := joshuaArguments(s, fields, "owner maxspan path")
	if err != nil {
		return err
	}
	if arguments["owner"] == "" || arguments["maxspan"] == "" {
		return s.errorf("a tm needs -owner, -maxspan and -path")
	}
	span, err := s.integer(arguments["maxspan"], -1)
	if err != nil || span == 0 {
		return cmp.Or(err, s.unsupported("-maxspan 0", "remove the grammar, which can never apply"))
	}
	path, err := r.files.table(namedFile{feature: arguments["owner"], path: s.with(arguments["path"]), secondary: arguments["owner"] == glueOwner})
	if err != nil {
		return err
	}
	r.Sources.Tables = append(r.Sources.Tables, compile.Table{Path: path, MaxSpan: max(span, 1), MaxGoalSpan: max(span, 0)})
	r.owners = append(r.owners, arguments["owner"])
	return nil
}

func (r *joshuaReader) addFeature(s setting, fields []string) error {
	known, ok := map[string]string{
		"LanguageModel": joshuaLMArguments, "StateMinimizingLanguageModel": joshuaLMArguments,
		"WordPenalty": "value", "OOVPenalty": "", "PhrasePenalty": "owner", "SourcePath": "",
	}[fields[0]]
	if !ok {
		return s.unsupported("the feature "+fields[0], removeFeature)
	}
	arguments, err := joshuaArguments(s, fields, known)
	if err != nil {
		return err
	}
	switch name := fields[0]; name {
	case "WordPenalty":
		if r.Config.WordPenalty.Feature = name; arguments["value"] != "" {
			r.Config.WordPenalty.Value, err = s.number(arguments["value"])
		}
	case "OOVPenalty":
		r.Config.Copy.Feature = name
	case "SourcePath":
		r.Config.Input.LatticeFeature = name
	case "PhrasePenalty":
		r.counted = cmp.Or(arguments["owner"], "pt")
	default:
		return r.addLanguageModel(s, arguments)
	}
	r.features = append(r.features, fields[0])
	return err
}

func (r *joshuaReader) finishTables(path string) {
	if !slices.Contains(r.owners, glueOwner) {
		const glue = "[%[1]s] ||| <s> ||| <s> ||| 0\n[%[1]s] ||| [%[1]s,1] [%[2]s,2] ||| [%[1]s,1] [%[2]s,2] ||| -1\n[%[1]s] ||| [%[1]s,1] </s> ||| [%[1]s,1] </s> ||| 0\n"
		r.Sources.Tables = append(r.Sources.Tables, compile.Table{Path: path, Text: fmt.Sprintf(glue, r.goal, r.label), MaxSpan: 1})
		r.owners = append(r.owners, glueOwner)
	}
	var dense []string
	count := model.RuleCount{Feature: "PhrasePenalty"}
	for i, owner := range r.owners {
		t := &r.Sources.Tables[i]
		t.Table = grammar.Table{Dialect: grammar.Joshua, Name: "tm_" + owner, Goal: r.goal}
		width, err := joshuaWidth(t)
		if err == nil && t.MaxGoalSpan == 0 {
			err = checkGlue(*t, func(*grammar.Rule) bool { return false })
		}
		r.fail(err)
		if dense = append(dense, numbered(t.Name, width)...); owner == r.counted {
			count.Grammars = append(count.Grammars, i)
		}
	}
	if count.Grammars != nil {
		r.Config.RuleCounts = []model.RuleCount{count}
	}
	for i, name := range append(dense, r.features...) {
		if i >= len(dense) || slices.Index(dense, name) == i {
			r.Config.Origin.Listed = append(r.Config.Origin.Listed, model.FeatureGroup{Name: name, Features: []string{name}})
		}
	}
}
