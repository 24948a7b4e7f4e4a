package compat

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

// cdecIgnored are the options that set the effort of the search, or what is printed.
const cdecIgnored = `input intersection_strategy cubepruning_pop_limit density_prune beam_prune scale_prune_srclen
	k_best unique_k_best quiet warn_0_weight freeze_feature_set forest_output extract_rules graphviz mr_mira_compat
	show_config show_weights show_feature_dictionary show_joshua_visualization show_tree_structure show_expected_length
	show_partition show_conditional_prob show_cfg_search_space show_cfg_alignment_space show_target_graph
	show_derivations show_derivations_mask`

const (
	cdecMaxSpan  = 10
	cdecMaxArity = 9
)

type cdecReader struct {
	*System
	obstacles
	files              *files
	goal, label        string
	maxSpan            int
	weights, extraGlue string
	noGlue             bool
}

func readCdec(path string, lines []setting, weights string, named *files) (*System, error) {
	r := cdecReader{System: newSystem(model.Cdec), files: named, goal: "S", label: grammar.XName, maxSpan: cdecMaxSpan, weights: weights}
	r.Config.Search.TableLimit, r.Config.Copy.Never = 0, true
	r.Config.Input = model.Input{LatticeFeature: "LatticeCost", LatticeAsWritten: true}
	for _, s := range lines {
		r.fail(r.read(s))
	}
	r.fail(r.addTables(path))
	r.fail(r.readWeights(path))
	if err := r.err(); err != nil {
		return nil, err
	}
	return r.System, nil
}

func (r *cdecReader) readWeights(config string) error {
	if r.weights != "" {
		return r.addWeights(r.weights)
	}
	beside := filepath.Join(filepath.Dir(config), "weights")
	if _, err := os.Stat(beside); err != nil {
		return fmt.Errorf("%s names no weights, and there is no file %s: give the file that cdec gets with -w as --weights", config, beside)
	}
	return r.addWeights(beside)
}

// read takes one option. Like cdec, it takes a switch to be on whatever its value.
func (r *cdecReader) read(s setting) (err error) {
	switch key, value := s.keyValue(); key {
	case "formalism":
		if !strings.EqualFold(value, "scfg") {
			return s.unsupported("the formalism "+value, "only scfg is, so "+trainAnew)
		}
	case "grammar":
		value, err = r.files.table(namedFile{path: s.with(value)})
		r.Sources.Tables = append(r.Sources.Tables, compile.Table{Path: value})
	case "weights":
		if r.weights == "" {
			r.weights, err = s.find(value)
		}
	case "feature_function":
		return r.addFeature(s, textio.Fields(value))
	case "add_pass_through_rules":
		r.Config.Copy.Never, r.Config.Copy.Always = false, true
	case "add_extra_pass_through_features":
		const most = 9 // cdec has one digit for it
		classes, err := s.integer(value, 0)
		if classes > most {
			return s.unsupported(key+" above 9", "lower it")
		}
		r.Config.Copy.LengthFeatures = numbered("PassThrough", classes+1)[1:]
		return err
	case "goal":
		r.goal = value
	case "scfg_default_nt":
		r.label = value
	case "scfg_max_span_limit":
		r.maxSpan, err = s.integer(value, 1)
	case "scfg_extra_glue_grammar":
		r.extraGlue, err = r.files.table(namedFile{path: s.with(value), secondary: true})
	case "scfg_no_hiero_glue_grammar":
		r.noGlue = true
	default:
		if !isOneOf(key, cdecIgnored) {
			return s.unsupported("the option "+key, removeSetting)
		}
		r.ignore(key)
	}
	return err
}

func (r *cdecReader) addFeature(s setting, fields []string) (err error) {
	if len(fields) == 0 {
		return s.errorf("the name of a feature is missing")
	}
	switch name, arguments := fields[0], fields[1:]; name {
	case "WordPenalty":
		r.Config.WordPenalty.Feature = name
	case "SourceWordPenalty":
		r.Config.Input.WordFeature, r.Config.Input.WordValue = name, -1/math.Ln10
	case "ArityPenalty":
		most := cdecMaxArity
		if len(arguments) > 0 {
			most, err = s.integer(arguments[0], 0)
		}
		for gaps, feature := range numbered("Arity", min(most, grammar.MaxSymbols)+1) {
			r.Config.RuleCounts = append(r.Config.RuleCounts, model.RuleCount{Feature: feature, Gaps: &gaps})
		}
	case "KLanguageModel":
		return r.addKenLM(s, arguments)
	default:
		return s.unsupported("the feature "+name, removeFeature)
	}
	return err
}

func (r *cdecReader) addKenLM(s setting, arguments []string) error {
	name, file := "LanguageModel", ""
	for i := 0; i < len(arguments); i++ {
		switch argument := arguments[i]; {
		case argument == "-n" && i+1 < len(arguments):
			i++
			name = arguments[i]
		case strings.HasPrefix(argument, "-") || file != "":
			r.fail(s.unsupported("the argument "+argument+" of KLanguageModel", removeAndTune))
			if argument == "-m" { // it has a value
				i++
			}
		default:
			file = argument
		}
	}
	found, err := r.files.languageModel(namedFile{feature: name, path: s.with(file)})
	r.addLM(found.path, model.LM{Feature: name, UnknownFeature: name + "_OOV"})
	r.Sources.Weights[name+"_OOV"] = 0 // so that it is listed, as cdec lists it
	return err
}

func (r *cdecReader) addTables(path string) error {
	r.Config.Copy.Label = r.label
	dialect := grammar.Table{Dialect: grammar.Cdec, Goal: r.goal, Unmarked: true}
	for i := range r.Sources.Tables {
		t := &r.Sources.Tables[i]
		t.Table, t.MaxSpan, t.MaxGoalSpan = dialect, r.maxSpan, r.maxSpan+1
	}
	glue := compile.Table{Path: r.extraGlue, Table: dialect, MaxSpan: r.maxSpan}
	if r.extraGlue != "" {
		isUnary := func(rule *grammar.Rule) bool { return len(rule.Source) == 1 && len(rule.Gaps) == 1 }
		if err := checkGlue(glue, isUnary); err != nil {
			return err
		}
		r.Sources.Tables = append(r.Sources.Tables, glue)
	}
	if !r.noGlue {
		glue.Path = path
		glue.Text = fmt.Sprintf("[%[1]s] ||| [%[2]s] ||| [1]\n[%[1]s] ||| [%[1]s] [%[2]s] ||| [1] [2] ||| Glue=1\n", r.goal, r.label)
		r.Sources.Tables = append(r.Sources.Tables, glue)
	}
	if len(r.Sources.Tables) == 0 {
		return fmt.Errorf("%s names no grammar and turns the glue off", path)
	}
	return nil
}
