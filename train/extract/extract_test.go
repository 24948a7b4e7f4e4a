package extract

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/label"
)

func readCorpus(t testing.TB, source, target, links string) *corpus.Parallel {
	t.Helper()
	text, err := corpus.ReadParallel(source, target)
	if err == nil {
		err = text.ReadLinks(links)
	}
	check.OK(t, err)
	return text
}

// corpusOf takes pairs written as "source / target / links".
func corpusOf(t *testing.T, pairs ...string) *corpus.Parallel {
	t.Helper()
	var files [3]string
	for _, pair := range pairs {
		for i, part := range strings.Split(pair, "/") {
			files[i] += part + "\n"
		}
	}
	return readCorpus(t, testdir.Write(t, "source", files[0]), testdir.Write(t, "target", files[1]), testdir.Write(t, "links", files[2]))
}

func newExtractor(t *testing.T, text *corpus.Parallel, options Options) *Extractor {
	t.Helper()
	e, err := New(text, options)
	check.OK(t, err)
	e.bucketRecords, e.minTargets = 100, 1000 // so that small corpora fill many buckets, and take several scans
	return e
}

func collect(rules *[]*grammar.Rule) func(*grammar.Rule) error {
	return func(rule *grammar.Rule) error {
		*rules = append(*rules, rule.Clone())
		return nil
	}
}

func extractAll(t *testing.T, text *corpus.Parallel, options Options) (rules []*grammar.Rule, stats Stats) {
	t.Helper()
	stats, err := newExtractor(t, text, options).Run(t.Context(), collect(&rules))
	check.OK(t, err)
	return rules, stats
}

// spelled returns the rules by their spelling, as in "a X1 / A X1".
func spelled(t *testing.T, text *corpus.Parallel, options Options) map[string]*grammar.Rule {
	t.Helper()
	spell := func(symbols []grammar.Symbol, vocabulary *grammar.Vocabulary) string {
		var words []string
		for _, s := range symbols {
			if s.IsGap() {
				words = append(words, fmt.Sprint("X", s.GapIndex()+1))
			} else {
				words = append(words, vocabulary.Name(int32(s)))
			}
		}
		return strings.Join(words, " ")
	}
	options.Counts = true
	rules, _ := extractAll(t, text, options)
	bySpelling := map[string]*grammar.Rule{}
	for _, rule := range rules {
		bySpelling[spell(rule.Source, text.Source.Vocabulary)+" / "+spell(rule.Target, text.Target.Vocabulary)] = rule
	}
	return bySpelling
}

func TestChiangsCounts(t *testing.T) {
	text := corpusOf(t, "a b c / A B C / 0-0 1-1 2-2")
	if pairs := spelled(t, text, phraseOptions(10)); len(pairs) != 6 {
		t.Errorf("got %d phrase pairs, want 6", len(pairs))
	}
	rules := spelled(t, text, Chiang())
	if len(rules) != 14 {
		t.Errorf("got %d rules, want 14", len(rules))
	}
	for rule, want := range map[string]float64{"a X1 / A X1": 1.0/3 + 1.0/7, "X1 b X2 / X1 B X2": 1.0 / 7} {
		if got := rules[rule].Counts.Joint; !near(got, want) {
			t.Errorf("count(%s) = %v, want %v", rule, got, want)
		}
	}
}

func TestFeaturesByName(t *testing.T) {
	text := corpusOf(t, "chat noir / black cat / 0-1 1-0", "chat / cat / 0-0", "chat / chat / 0-0", "matou / cat / 0-0", "minet / cat / 0-0")
	options := phraseOptions(2)
	options.GoodTuring = false
	want := map[string]float64{
		LogPSourceGivenTarget: 2.0 / 4, LogPTargetGivenSource: 2.0 / 3, LogLexSourceGivenTarget: 2.0 / 4, LogLexTargetGivenSource: 2.0 / 3,
		RuleCount:           math.E,
		ReorderBackMonotone: 1.5 / 3.5, ReorderBackSwap: 1.5 / 3.5, ReorderBackDiscontinuous: 0.5 / 3.5,
		ReorderNextMonotone: 1.5 / 3.5, ReorderNextSwap: 0.5 / 3.5, ReorderNextDiscontinuous: 1.5 / 3.5,
	}
	names := newExtractor(t, text, options).Names().Features
	if !slices.EqualFunc(spelled(t, text, options)["chat / cat"].Features, names.All(), func(f grammar.Feature, name string) bool {
		return names.Name(f.ID) == name && near(f.Value, math.Log(want[name]))
	}) {
		t.Errorf("want the logarithms of %v", want)
	}
}

func TestCanonicalLabelling(t *testing.T) {
	for want, pairs := range map[string][]string{
		"RM": {"a b / A B / 0-0 1-1", "a c / A C / 0-0 1-1", "b a / B A / 0-0 1-1"},
		"LM": {"a b / A B / 0-0 1-1", "b a / B A / 0-0 1-1"}, // a tie goes by byte order
	} {
		text, options := corpusOf(t, pairs...), Chiang()
		var err error
		if options.Labeler, err = label.New(t.Context(), label.Reorder1, text, label.Options{}); err != nil {
			t.Fatal(err)
		}
		rule := spelled(t, text, options)["a / A"]
		if got := options.Labeler.Names().Name(int32(rule.LHS)); got != want || int(rule.Counts.Joint) != len(pairs) {
			t.Errorf("got %s with count %v, want %s with %d", got, rule.Counts.Joint, want, len(pairs))
		}
	}
}

func TestSkippedPairsAreCounted(t *testing.T) {
	text := corpusOf(t, "/ A /", "a //", strings.Repeat("a ", corpus.MaxWords+1)+"/ A / 0-0", "a / A /", "b / B / 0-0")
	if _, stats := extractAll(t, text, Moses()); stats != (Stats{Tally: corpus.Tally{Pairs: 2, Empty: 2, TooLong: 1}, Occurrences: 1, Rules: 1}) {
		t.Errorf("got %+v", stats)
	}
	if _, stats := extractAll(t, corpusOf(t), Moses()); stats != (Stats{}) {
		t.Errorf("got %+v from no text", stats)
	}
}

func TestProgressRisesToOne(t *testing.T) {
	text, options := randomCase(t, 0, 300, 5)
	var reports []float64
	options.Progress = func(done float64) { reports = append(reports, done) }
	extractAll(t, text, options)
	if len(reports) < 10 || !slices.IsSorted(reports) || reports[0] > 0.2 || reports[len(reports)-1] != 1 {
		t.Errorf("got %v", reports)
	}
}

func TestFailuresEndTheRun(t *testing.T) {
	text, options := randomCase(t, 0, 300, 5)
	refusal := errors.New("refused")
	refuse := func(*grammar.Rule) error { return refusal }
	if _, err := newExtractor(t, text, options).Run(t.Context(), refuse); !errors.Is(err, refusal) {
		t.Errorf("got %v from a failing sink", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	options.Progress = func(float64) { cancel() }
	if _, err := newExtractor(t, text, options).Run(ctx, refuse); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v on cancelling", err)
	}
	options.Memory, options.TempDir = 1, filepath.Join(t.TempDir(), "missing")
	if _, err := newExtractor(t, text, options).Run(t.Context(), refuse); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v with no folder to spill to", err)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	text := corpusOf(t, "a / A / 0-0")
	for want, spoil := range map[string]func(*Options){
		"longest phrase": func(o *Options) { o.MaxSpan = MaxSpan + 1 },
		"longest source": func(o *Options) { o.MaxSourceSymbols = 0 },
		"gaps, not 4":    func(o *Options) { o.MaxGaps = 4 },
		"shortest gap":   func(o *Options) { o.MinGapWords = 0 },
		"reordering":     func(o *Options) { o.Reordering = true },
		"mode":           func(o *Options) { o.Mode = Preference + 1 },
		"memory":         func(o *Options) { o.Memory = -1 },
	} {
		options := Moses()
		spoil(&options)
		if _, err := New(text, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a word on %q", err, want)
		}
	}
	text.Links = nil
	if _, err := New(text, Moses()); err == nil {
		t.Error("accepted a corpus with no links")
	}
}

// phraseOptions returns the settings of Moses's phrase-based training for phrases of
// up to length words (its default is 7), with Good-Turing smoothing and lexicalised reordering.
func phraseOptions(length int) Options {
	return Options{MaxSpan: length, MaxSourceSymbols: length, Loose: true, GoodTuring: true, Reordering: true}
}
