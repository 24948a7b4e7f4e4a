package force

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/extract"
	"github.com/stele-mt/stele/train/label"
)

// trained is a corpus with its extracted model.
type trained struct {
	text      *corpus.Parallel
	extractor *extract.Extractor
	forcer    *Forcer
}

func newExtractor(t *testing.T, text *corpus.Parallel, labels string) *extract.Extractor {
	t.Helper()
	labeler, err := label.New(t.Context(), labels, text, label.Options{})
	check.OK(t, err)
	options := extract.Chiang()
	options.Loose, options.Counts, options.Labeler, options.Mode, options.Threads = true, true, labeler, extract.Strict, 1
	extractor, err := extract.New(text, options)
	check.OK(t, err)
	return extractor
}

func train(t *testing.T, seed uint64, labels string) trained {
	t.Helper()
	return trainOn(t, oracle.RandomCorpus(rand.New(rand.NewPCG(seed, 0)), 12, 4), labels)
}

func trainOn(t *testing.T, text *corpus.Parallel, labels string) trained {
	t.Helper()
	extractor := newExtractor(t, text, labels)
	draft, err := model.Begin(t.TempDir())
	check.OK(t, err)
	file, err := compile.AddSorted(t.Context(), draft, compile.Options{}, func(add func(*grammar.Rule) error) (*grammar.Names, error) {
		_, err := extractor.Run(t.Context(), add)
		return extractor.Names(), err
	})
	check.OK(t, err)
	config := model.NewConfig()
	config.Grammars = []model.Grammar{{File: file}}
	check.OK(t, draft.Commit(config, model.Weights{extract.LogPSourceGivenTarget: 1, extract.LogPTargetGivenSource: 0.7, extract.LogLexTargetGivenSource: 0.3}))
	_, forcer := open(t, draft.Dir)
	return trained{text, extractor, forcer}
}

func (m trained) count(t *testing.T, options CountOptions, pairs ...int) *Counts {
	t.Helper()
	counter, err := NewCounter(m.forcer, m.text, m.extractor, options)
	check.OK(t, err)
	counts, err := counter.Count(t.Context(), pairs, func(int) {})
	check.OK(t, err)
	return counts
}

func (m trained) all() (pairs []int) {
	for n := range m.text.Len() {
		pairs = append(pairs, n)
	}
	return pairs
}

func extractAll(t *testing.T, e *extract.Extractor) (all []*grammar.Rule) {
	t.Helper()
	_, err := e.Run(t.Context(), func(r *grammar.Rule) error { all = append(all, r.Clone()); return nil })
	check.OK(t, err)
	return all
}

func TestLeaveOneOutExample(t *testing.T) {
	rule := &grammar.Rule{Source: []grammar.Symbol{1, grammar.Gap(0), 2}, Target: []grammar.Symbol{1, 2, 3, grammar.Gap(0)}, Gaps: []grammar.Label{grammar.X}}
	if logs, _ := Standard.logFrequencies(rule, grammar.Counts{Joint: 3 - 1, Source: 4, Target: 10 - 2}); logs != [2]float32{float32(math.Log(0.25)), -math.Ln2} {
		t.Errorf("got %v, want the logs of 0.25 and 0.5", logs)
	}
	for kind, want := range map[LeaveOneOut]float32{Standard: -20, LengthBased: -25} {
		if logs, _ := kind.logFrequencies(rule, grammar.Counts{Joint: 1e-7, Source: 4, Target: 8}); logs != [2]float32{want, want} {
			t.Errorf("%s gives a singleton %v, want %v", kind, logs, want)
		}
	}
}

func TestLeaveOneOutCountsAreThoseOfExtractingWithoutThePair(t *testing.T) {
	for _, labels := range []string{label.None, "reorder0"} {
		m := train(t, 1, labels)
		held, all := heldOut{extractor: m.extractor.NewPairExtractor()}, extractAll(t, m.extractor)
		for n := range m.text.Len() {
			rest := *m.text
			rest.Links = slices.Clone(rest.Links)
			rest.Links[n] = nil
			want := map[string]grammar.Counts{}
			for _, r := range extractAll(t, newExtractor(t, &rest, label.None)) {
				want[fmt.Sprint(r.Source, r.Target)] = r.Counts
			}
			check.OK(t, held.load(n))
			for _, r := range all {
				got, want := held.without(keysOf(r), r.Counts), want[fmt.Sprint(r.Source, r.Target)]
				near := func(a, b float32) bool { return oracle.Near(float64(a), float64(b)) }
				if want.Joint == 0 && got.Joint != 0 || want.Joint > 0 && !(near(got.Joint, want.Joint) && near(got.Source, want.Source) && near(got.Target, want.Target)) {
					t.Fatalf("without pair %d, %v / %v has %v, want %v", n, r.Source, r.Target, got, want)
				}
			}
		}
	}
}

func TestEachUseInEachDerivationCountsOne(t *testing.T) {
	m := train(t, 2, label.None)
	const k = 7
	want, parser, names := map[uint64]float64{}, m.forcer.NewParser(), m.extractor.Names()
	symbols := func(side []oracle.Token, vocabulary *grammar.Vocabulary) (symbols []grammar.Symbol) {
		for _, token := range side {
			id, _ := vocabulary.ID(token.Word)
			if symbols = append(symbols, grammar.Symbol(id)); token.Gap > 0 {
				symbols[len(symbols)-1] = grammar.Gap(token.Gap - 1)
			}
		}
		return symbols
	}
	for n := range m.text.Len() {
		result, err := parser.Force(m.text.Source.AppendWords(nil, n), m.text.Target.AppendWords(nil, n), Options{K: k, Tree: true})
		check.OK(t, err)
		for _, h := range result.Hypotheses {
			for _, r := range oracle.RulesOf(h.Tree) {
				if r.LHS == grammar.XName {
					k := keysOf(&grammar.Rule{Source: symbols(r.Source, names.Source), Target: symbols(r.Target, names.Target)})
					want[k.joint]++
					want[k.source]++
					want[k.target]++
				}
			}
		}
	}
	if got := m.count(t, CountOptions{K: k, LeaveOneOut: KeepAll}, m.all()...); len(want) == 0 || !reflect.DeepEqual(got.byKey, want) {
		t.Errorf("got %v, want %v", got.byKey, want)
	}
}

func TestLeaveOneOutPrefersRulesThatOtherPairsHave(t *testing.T) {
	m := train(t, 3, label.None)
	singletons := func(kind LeaveOneOut) (uses int) {
		held, all := heldOut{extractor: m.extractor.NewPairExtractor()}, extractAll(t, m.extractor)
		for n := range m.text.Len() {
			counts := m.count(t, CountOptions{K: 1, LeaveOneOut: kind, Threads: 1}, n)
			check.OK(t, held.load(n))
			for _, r := range all {
				if k := keysOf(r); held.without(k, r.Counts).Joint == 0 {
					uses += int(counts.byKey[k.joint]) * (len(r.Source) + len(r.Target) - 2*len(r.Gaps))
				}
			}
		}
		return uses
	}
	if with, without := singletons(LengthBased), singletons(KeepAll); with >= without {
		t.Errorf("singletons cover %d words with leave-one-out and %d without", with, without)
	}
}

func TestCountsSurviveFilesAndIgnoreThreads(t *testing.T) {
	m := train(t, 4, "reorder0")
	draft := &model.Draft{Dir: t.TempDir()}
	var paths []string
	for batch := range slices.Chunk(m.all(), 5) {
		name, err := draft.Add("counts", func(w io.Writer) error { return m.count(t, CountOptions{Threads: 3}, batch...).Write(w) })
		check.OK(t, err)
		paths = append(paths, filepath.Join(draft.Dir, name))
	}
	got, err := ReadCounts(paths...)
	if check.OK(t, err); !reflect.DeepEqual(got, m.count(t, CountOptions{Threads: 1}, m.all()...)) {
		t.Error("counts in batches on three threads differ from those in one go")
	}
}

func TestReestimation(t *testing.T) {
	for _, labels := range []string{label.None, "reorder0"} {
		m := train(t, 5, labels)
		counts, names := m.count(t, CountOptions{K: 3}, m.all()...), m.extractor.Names()
		features, _ := findFrequencyFeatures(names.Features.ID)
		forward := features.plain[1]
		if features.hasLabeled {
			forward = features.labeled[1]
		}
		name := func(r *grammar.Rule) string { return fmt.Sprint(r.Source, r.Gaps, "/", r.LHS, r.Target) }
		tables := map[Combination]map[string]float64{"": {}}
		isWord := map[string]bool{}
		for _, r := range extractAll(t, m.extractor) {
			tables[""][name(r)], isWord[name(r)] = math.Exp(float64(*valueOf(r, forward))), len(r.Source) == 1
		}
		for _, how := range []Combination{Replace, Interpolate, Union, AddFeatures} {
			tables[how] = map[string]float64{}
			_, err := counts.Reestimate(t.Context(), m.forcer.model.Grammars[0], how, DefaultWeight, func(r *grammar.Rule) error {
				tables[how][name(r)] = math.Exp(float64(*valueOf(r, forward)))
				return nil
			})
			check.OK(t, err)
		}
		totals, usedSources, spared := map[string]float64{}, map[string]bool{}, 0
		for rule, fresh := range tables[Replace] {
			source, _, _ := strings.Cut(rule, "/")
			totals[source], usedSources[source] = totals[source]+fresh, true
		}
		for rule, old := range tables[""] {
			fresh := tables[Replace][rule]
			interpolated := math.Pow(old, 0.4) * math.Pow(fresh, 0.6)
			if source, _, _ := strings.Cut(rule, "/"); isWord[rule] && !usedSources[source] {
				interpolated, spared = old, spared+1
			}
			for how, want := range map[Combination]float64{Interpolate: interpolated, Union: 0.4*old + 0.6*fresh, AddFeatures: old} {
				if got := tables[how][rule]; !oracle.Near(got, want) {
					t.Fatalf("%s gives %s the frequency %v, want %v", how, rule, got, want)
				}
			}
		}
		for source, total := range totals {
			if !oracle.Near(total, 1) {
				t.Errorf("the new frequencies of %s sum to %v", source, total)
			}
		}
		if kept := len(tables[Replace]); kept == 0 || kept >= len(tables[""]) || kept+spared != len(tables[Interpolate]) {
			t.Errorf("%d and %d of %d rules remain", kept, len(tables[Interpolate]), len(tables[""]))
		}
	}
}

func TestHeuristicCountsOfTheWholeCorpusChangeNothing(t *testing.T) {
	m := train(t, 6, label.None)
	counts, err := NewHeuristicCounter(m.extractor, 2).Count(t.Context(), m.all(), func(int) {})
	check.OK(t, err)
	all := extractAll(t, m.extractor)
	_, err = counts.Reestimate(t.Context(), m.forcer.model.Grammars[0], Replace, DefaultWeight, func(r *grammar.Rule) error {
		for _, f := range all[0].Features {
			if got := *valueOf(r, f.ID); !oracle.Near(float64(got), float64(f.Value)) {
				t.Fatalf("%v / %v has %s = %v, want %v", r.Source, r.Target, m.extractor.Names().Features.Name(f.ID), got, f.Value)
			}
		}
		all = all[1:]
		return nil
	})
	if check.OK(t, err); len(all) > 0 {
		t.Errorf("%d rules are lost", len(all))
	}
}
