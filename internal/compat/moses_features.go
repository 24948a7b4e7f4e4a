package compat

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

const (
	memoryTable        = "PhraseDictionaryMemory"
	unknownWordPenalty = "UnknownWordPenalty"
	binaryTables       = "PhraseDictionaryBinary PhraseDictionaryOnDisk PhraseDictionaryCompact ProbingPT"
	// statefulKinds come first in an n-best list.
	statefulKinds = "KENLM SRILM Distortion LexicalReordering"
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
			r.fail(f.unread[name].unsupported("the argument " + name + " of " + f.kind))
		}
	}
}

// addFeature returns the names of the feature's scores.
func (r *mosesReader) addFeature(f *feature) []string {
	count := r.integer(f.argument("num-features", "1"), 0)
	if count > maxScores {
		r.fail(f.errorf("%s has more than the limit of %d scores", f.name, maxScores))
		return nil
	}
	only := func(place *string) {
		if *place != "" {
			r.fail(f.unsupported("a second " + f.kind))
		}
		*place = f.name
	}
	switch {
	case f.kind == memoryTable:
		return r.addTable(f, count)
	case isOneOf(f.kind, binaryTables):
		r.fail(f.errorf("%s is a binary table; change it to %s, with the path of the text table that %s was built from", f.kind, memoryTable, f.argument("path", "it").text))
	case f.kind == "KENLM" || f.kind == "SRILM":
		return r.addLanguageModel(f)
	case f.kind == "IRSTLM":
		r.fail(f.errorf("IRSTLM, which has its own score for unknown words, is not supported; KENLM reads the same model from an ARPA file"))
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
		if f.argument("num-input-features", ""); f.argument("real-word-count", "0").text != "0" {
			r.fail(f.unsupported("the real-word-count of InputFeature"))
		}
		return numbered(f.name, count)
	default:
		r.fail(f.unsupported("the feature " + f.kind))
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

func (r *mosesReader) findText(f *feature) string {
	name := f.argument("path", "")
	path, err := name.findTable(name.text, ".gz")
	if binary, missing := name.find(name.text, ".minlexr", ".binlexr.idx", ".minphr", ".binphr.idx"); missing == nil && (err != nil || isOneOf(filepath.Ext(path), ".minlexr .minphr")) {
		err = name.errorf("%s is a binary table; give the text table that it was built from", binary)
	}
	r.fail(err)
	return path
}

func (r *mosesReader) addTable(f *feature, count int) []string {
	names := numbered(f.name, count)
	if len(r.tables) == 0 {
		r.Config.Input.MarkupFeatures = names
	}
	r.tables = append(r.tables, compile.Table{
		Path: r.findText(f), Table: grammar.Table{Name: f.name, Scores: count},
		TableLimit:    new(r.integer(f.argument("table-limit", fmt.Sprint(model.DefaultTableLimit)), 0)),
		SourceFactors: r.factors(f.argument("input-factor", "0")), TargetFactors: r.factors(f.argument("output-factor", "0")),
	})
	return names
}

func (r *mosesReader) addReordering(f *feature) []string {
	m := reordering{f.setting, compile.ReorderingTable{
		Path: r.findText(f), Name: f.name, Type: f.argument("type", "").text, TargetFactors: r.factors(f.argument("output-factor", "0")),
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
	name, order := f.argument("path", ""), f.argument("order", "")
	arpa, err := name.findARPA(name.text)
	if r.fail(err); f.kind == "SRILM" { // KENLM takes its order from the file
		if r.fail(order.checkOrder(arpa, order.text)); !arpa.hasUnknown {
			r.fail(f.errorf("SRILM with a model that lacks <unk> is not supported; KENLM reads the same file, with a lower score for unknown words"))
		}
	}
	entry, names := model.LM{Feature: f.name, Factor: r.integer(f.argument("factor", "0"), 0)}, []string{f.name}
	if r.truth(f.argument("oov-feature", "0")) {
		entry.UnknownFeature = f.name + "_OOV"
		names = append(names, entry.UnknownFeature)
	}
	r.addLM(arpa.path, entry)
	return names
}
