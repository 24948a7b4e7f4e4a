package compat

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

const (
	memoryTable        = "PhraseDictionaryMemory"
	operationModel     = "OpSequenceModel"
	unknownWordPenalty = "UnknownWordPenalty"
	binaryTables       = "PhraseDictionaryBinary PhraseDictionaryOnDisk PhraseDictionaryCompact ProbingPT"
	// statefulKinds come first in an n-best list.
	statefulKinds = "KENLM SRILM Distortion LexicalReordering OpSequenceModel"
	// ignoredArguments say how Moses loads a file or reports on it.
	ignoredArguments = "name verbosity filterable cache-size lazyken load"
	// maxScores is far more than any table has.
	maxScores = 10_000
)

// feature is a line of [feature].
type feature struct {
	setting
	kind, name string
	unread     map[string]setting
}

// argument returns the value of an argument, or preset.
func (f *feature) argument(name, preset string) setting {
	value, ok := f.unread[name]
	if delete(f.unread, name); !ok {
		return f.with(preset)
	}
	return value
}

type reordering struct {
	setting
	compile.ReorderingTable
	sourceFactors model.FactorList
}

func (r *mosesReader) declare(s setting) *feature {
	f := &feature{setting: s, kind: append(textio.Fields(s.text), "")[0], unread: map[string]setting{}}
	r.setArguments(f, s)
	if f.name = f.unread["name"].text; f.name == "" {
		unnamed := slices.DeleteFunc(slices.Clone(r.features), func(other *feature) bool { return other.kind != f.kind || other.unread["name"].text != "" })
		f.name = fmt.Sprint(f.kind, len(unnamed))
	}
	if slices.ContainsFunc(r.features, func(other *feature) bool { return other.name == f.name }) {
		r.fail(s.errorf("there is a second feature with the name %s", f.name))
	}
	r.features = append(r.features, f)
	return f
}

func (r *mosesReader) setArguments(f *feature, s setting) {
	for i, field := range textio.Fields(s.text) {
		if name, value, ok := strings.Cut(field, "="); ok {
			f.unread[name] = s.with(value)
		} else if i > 0 {
			r.fail(s.errorf("expected name=value, not %.60q", field))
		}
	}
}

func (r *mosesReader) refuseUnreadArguments(f *feature) {
	for _, name := range slices.Sorted(maps.Keys(f.unread)) {
		if !isOneOf(name, ignoredArguments) {
			r.fail(f.unread[name].unsupported("the argument "+name+" of "+f.kind, removeAndTune))
		}
	}
}

// addFeature returns the names of the feature's scores, or nil if it is refused.
func (r *mosesReader) addFeature(f *feature) []string {
	preset := "1"
	if f.kind == operationModel {
		preset = fmt.Sprint(model.OperationScores)
	}
	count := r.integer(f.argument("num-features", preset), 0)
	if count > maxScores {
		r.fail(f.errorf("%s has more than the limit of %d scores", f.name, maxScores))
		return nil
	}
	only := func(place *string) {
		if *place != "" {
			r.fail(f.unsupported("a second "+f.kind, "remove it, and add its weight to that of the first"))
		}
		*place = f.name
	}
	switch {
	case f.kind == memoryTable || isOneOf(f.kind, binaryTables):
		return r.addTable(f, count)
	case f.kind == "KENLM" || f.kind == "SRILM":
		return r.addLanguageModel(f)
	case f.kind == "IRSTLM":
		r.fail(f.unsupported("IRSTLM, which has its own score for unknown words,", "change it to KENLM with name="+f.name+", which reads the same model from an ARPA file"))
		r.addLanguageModel(f) // its file may be an obstacle too
		return nil
	case f.kind == operationModel && !r.chart:
		return r.addOperationModel(f, count)
	case f.kind == "Generation":
		r.fail(f.unsupported("a generation step", oneTable))
		return nil
	case f.kind == "WordPenalty":
		only(&r.Config.WordPenalty.Feature)
	case f.kind == unknownWordPenalty:
		only(&r.Config.Copy.Feature)
	case f.kind == "PhrasePenalty" && r.chart:
		r.Config.RuleCounts = append(r.Config.RuleCounts, model.RuleCount{Feature: f.name})
	case f.kind == "PhrasePenalty":
		only(&r.Config.Phrases.CountFeature)
	case f.kind == "Distortion" && !r.chart:
		only(&r.Config.Phrases.DistortionFeature)
	case f.kind == "LexicalReordering" && !r.chart:
		return r.addReordering(f)
	case f.kind == "InputFeature" && !r.chart:
		only(&r.Config.Input.LatticeFeature)
		r.Config.Input.LatticeSkipsCopies = true
		if f.argument("num-input-features", ""); f.argument("real-word-count", "0").text != "0" {
			r.fail(f.unsupported("the real-word-count of InputFeature", removeAndTune))
		}
		return numbered(f.name, count)
	case strings.HasPrefix(f.kind, "PhraseDictionary") || isOneOf(f.kind, "Mmsapt RuleTable"):
		r.fail(f.unsupported("the feature "+f.kind, "change it to "+memoryTable+", with a text table"))
		r.tables = append(r.tables, compile.Table{TableLimit: new(0)}) // [mapping] counts it
		return nil
	default:
		r.fail(f.unsupported("the feature "+f.kind, removeFeature))
		return nil
	}
	return []string{f.name}
}

// factors returns nil for factor 0 alone.
func (r *mosesReader) factors(s setting) (list model.FactorList) {
	for field := range strings.SplitSeq(s.text, ",") {
		list = append(list, r.integer(s.with(field), 0))
	}
	if slices.Equal(list, []int{0}) {
		return nil
	}
	return list
}

// findTable returns the path of a feature's text table. A binary table needs a stand-in.
func (r *mosesReader) findTable(f *feature) (found string) {
	file := namedFile{kind: Rules, feature: f.name, path: f.argument("path", ""), secondary: f.kind == "LexicalReordering"}
	r.fail(r.files.locate(file, func(path setting, isStandIn bool) (err error) {
		if !isStandIn && isOneOf(f.kind, binaryTables) {
			return f.errorf("%s is a binary table, so it needs the text table that %s was built from", f.kind, path.text)
		}
		found, err = path.findTable()
		return err
	}))
	return found
}

func (r *mosesReader) addTable(f *feature, count int) []string {
	names := numbered(f.name, count)
	if len(r.tables) == 0 {
		r.Config.Input.MarkupFeatures = names
	}
	r.tables = append(r.tables, compile.Table{
		Path: r.findTable(f), Table: grammar.Table{Name: f.name, Scores: count},
		TableLimit:    new(r.integer(f.argument("table-limit", fmt.Sprint(model.DefaultTableLimit)), 0)),
		SourceFactors: r.factors(f.argument("input-factor", "0")), TargetFactors: r.factors(f.argument("output-factor", "0")),
	})
	return names
}

func (r *mosesReader) addReordering(f *feature) []string {
	m := reordering{f.setting, compile.ReorderingTable{
		Path: r.findTable(f), Name: f.name, Type: f.argument("type", "").text, TargetFactors: r.factors(f.argument("output-factor", "0")),
	}, r.factors(f.argument("input-factor", "0"))}
	kind, err := model.ParseReorderingType(m.Type)
	if err != nil {
		r.fail(f.errorf("%w", err))
		return nil
	}
	r.reorderings = append(r.reorderings, m)
	return numbered(f.name, kind.Features())
}

func (r *mosesReader) addLanguageModel(f *feature) []string {
	file, err := r.files.languageModel(namedFile{feature: f.name, path: f.argument("path", "")})
	r.fail(err)
	order := f.argument("order", "")
	if err == nil && f.kind == "SRILM" { // KENLM takes its order from the file
		r.fail(order.checkOrder(file, order.text))
		if !file.HasUnknown {
			r.fail(f.unsupported("SRILM with a model that lacks <unk>", "change it to KENLM with name="+f.name+", which reads the same file with a lower score for unknown words"))
		}
	}
	entry, names := model.LM{Feature: f.name, Factor: r.integer(f.argument("factor", "0"), 0)}, []string{f.name}
	if r.truth(f.argument("oov-feature", "0")) {
		entry.UnknownFeature = f.name + "_OOV"
		names = append(names, entry.UnknownFeature)
	}
	r.addLM(file.path, entry)
	return names
}

func (r *mosesReader) addOperationModel(f *feature, count int) []string {
	file, err := r.files.languageModel(namedFile{feature: f.name, path: f.argument("path", ""), secondary: true})
	r.fail(err)
	want := model.OperationScores
	if f.argument("support-features", "yes").text == "no" {
		want = 1
	}
	if count != want {
		r.fail(f.errorf("%s needs num-features=%d, or num-features=1 with support-features=no", f.name, model.OperationScores))
		return nil
	}
	entry := model.OperationModel{
		Features:     numbered(f.name, count),
		SourceFactor: r.integer(f.argument("input-factor", "0"), 0), TargetFactor: r.integer(f.argument("output-factor", "0"), 0),
	}
	r.Sources.Operations, r.Config.Phrases.Operations = append(r.Sources.Operations, file.path), append(r.Config.Phrases.Operations, entry)
	return entry.Features
}
