package extract

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/label"
)

func randomSentence(random *rand.Rand, length, words int) []string {
	sentence := make([]string, length)
	for i := range sentence {
		sentence[i] = fmt.Sprint("w", random.IntN(words))
	}
	return sentence
}

// randomTree brackets words, with unary chains that give a span several labels.
func randomTree(random *rand.Rand, words []string) string {
	inside := words[0]
	if len(words) > 1 {
		cut := 1 + random.IntN(len(words)-1)
		inside = randomTree(random, words[:cut]) + " " + randomTree(random, words[cut:])
	}
	for range 1 + random.IntN(2) {
		inside = fmt.Sprintf("(%c %s)", 'A'+random.IntN(3), inside)
	}
	return inside
}

// randomCase returns a corpus with near-diagonal links, and options for it.
func randomCase(t *testing.T, seed uint64, pairs, words int) (*corpus.Parallel, Options) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	text := &corpus.Parallel{Source: corpus.NewText(), Target: corpus.NewText()}
	var trees strings.Builder
	for range pairs {
		length := random.IntN(9)
		source, target := randomSentence(random, length, words), randomSentence(random, max(length+random.IntN(3)-1, 0), words)
		var links []corpus.Link
		for i := range source {
			for range []int{0, 1, 1, 1, 1, 1, 1, 2}[random.IntN(8)] {
				if j := i + []int{-2, -1, 0, 0, 0, 0, 1, 2}[random.IntN(8)]; j >= 0 && j < len(target) {
					links = append(links, corpus.Link{Source: uint16(i), Target: uint16(j)})
				}
			}
		}
		slices.SortFunc(links, corpus.Link.Compare)
		text.Source.Add(source)
		text.Target.Add(target)
		text.Links = append(text.Links, slices.Compact(links))
		if len(target) > 0 {
			trees.WriteString(randomTree(random, target))
		}
		trees.WriteString("\n")
	}
	options := []Options{Chiang(), Moses(), phraseOptions(4), {
		MaxSpan: 3 + random.IntN(6), MaxSourceSymbols: 1 + random.IntN(7), MaxGaps: random.IntN(MaxGaps + 1), MinGapWords: 1 + random.IntN(2),
		Loose: random.IntN(2) == 0, GoodTuring: true, MeanLexical: random.IntN(2) == 0,
	}, {MaxSpan: 8, MaxSourceSymbols: 6, MaxGaps: MaxGaps, MinGapWords: 1}}[seed%5]
	specs := []string{label.None, label.Reorder1, label.Reorder0 + "+" + label.Reorder1, label.Syntax}
	var err error
	options.Labeler, err = label.New(t.Context(), specs[seed%4], text, label.Options{TargetTrees: testdir.Write(t, "trees", trees.String())})
	check.OK(t, err)
	options.Mode, options.Counts, options.TempDir = Mode(seed%3), true, t.TempDir()
	return text, options
}

func near(got float32, want float64) bool {
	return math.Abs(float64(got)-want) <= 1e-5*max(1, math.Abs(want))
}

func same(a, b *grammar.Rule) bool {
	return a.LHS == b.LHS && a.Counts == b.Counts && slices.Equal(a.Source, b.Source) && slices.Equal(a.Target, b.Target) &&
		slices.Equal(a.Gaps, b.Gaps) && slices.Equal(a.Features, b.Features) && slices.Equal(a.Links, b.Links) &&
		fmt.Sprint(a.Labelings) == fmt.Sprint(b.Labelings)
}

func labelsOf(lhs grammar.Label, gaps []grammar.Label) labeling {
	labels := labeling{lhs}
	copy(labels[1:], gaps)
	return labels
}

func (tw *twin) check(t *testing.T, rules []*grammar.Rule) {
	t.Helper()
	expected := map[string]bool{}
	for key, r := range tw.rules {
		for i, labels := range r.rankedLabelings() {
			if i == 0 || tw.options.Mode == Strict {
				expected[fmt.Sprint(key, labels)] = true
			}
		}
	}
	for _, rule := range rules {
		key, labels := fmt.Sprint(rule.Source, rule.Target), labelsOf(rule.LHS, rule.Gaps)
		if !expected[fmt.Sprint(key, labels)] {
			t.Fatalf("unexpected or repeated rule %+v", rule)
		}
		delete(expected, fmt.Sprint(key, labels))
		tw.checkRule(t, rule, tw.rules[key])
	}
	if len(expected) > 0 {
		t.Fatalf("missing rules: %v", expected)
	}
}

func (tw *twin) checkRule(t *testing.T, rule *grammar.Rule, want *twinRule) {
	t.Helper()
	if want.alignments[fmt.Sprint(rule.Links)] < slices.Max(slices.Collect(maps.Values(want.alignments)))-1e-8 {
		t.Fatalf("%+v: links are not the most frequent of %v", rule, want.alignments)
	}
	values := tw.features(want, labelsOf(rule.LHS, rule.Gaps), rule.Links)
	if !slices.EqualFunc(rule.Features, values, func(f grammar.Feature, v float64) bool { return near(f.Value, v) }) {
		t.Fatalf("%+v: want features %v", rule, values)
	}
	source, target := want.sideKeys(nil)
	if c := rule.Counts; !near(c.Joint, want.count) || !near(c.Source, tw.totals[source]) || !near(c.Target, tw.totals[target]) {
		t.Fatalf("%+v: want counts %v %v %v", rule, want.count, tw.totals[source], tw.totals[target])
	}
	var ranked []labeling
	if tw.options.Mode == Preference && tw.options.labelled() {
		ranked = want.rankedLabelings()
		ranked = ranked[:min(len(ranked), []int{5, 100}[min(len(rule.Gaps), 1)])]
	}
	if !slices.EqualFunc(rule.Labelings, ranked, func(got grammar.Labeling, labels labeling) bool {
		return labelsOf(got.LHS, got.Gaps) == labels && near(got.Probability, want.labelings[labels]/want.count)
	}) {
		t.Fatalf("%+v: want the first of %v", rule, want.labelings)
	}
}

// checkOrder demands what the grammar writer needs.
func checkOrder(t *testing.T, rules []*grammar.Rule) {
	t.Helper()
	lastIn := map[string]int{}
	for i, rule := range rules {
		groups := []string{fmt.Sprint("whole", rule.Source), fmt.Sprint("labelled", rule.Source, rule.Gaps)}
		for end := range rule.Source {
			groups = append(groups, fmt.Sprint(rule.Source[:end+1]))
		}
		_, prefixSeen := lastIn[fmt.Sprint(rule.Source)]
		if _, seen := lastIn[groups[0]]; prefixSeen && !seen {
			t.Fatalf("%v comes after an extension", rule.Source)
		}
		for _, group := range groups {
			if last, seen := lastIn[group]; seen && last != i-1 {
				t.Fatalf("the rules of %s are not adjacent", group)
			}
			lastIn[group] = i
		}
	}
}

func TestAgreesWithTheTwin(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			text, options := randomCase(t, seed, 30, 2+int(seed%7)/2)
			rules, _ := extractAll(t, text, options)
			newTwin(text, options, func(int) bool { return true }).check(t, rules)
			checkOrder(t, rules)
		})
	}
}

func TestWordsThatTakeSeveralBytes(t *testing.T) {
	text, options := randomCase(t, 16, 100, 1000)
	rules, _ := extractAll(t, text, options)
	newTwin(text, options, func(int) bool { return true }).check(t, rules)
	checkOrder(t, rules)
}

func TestOnePairAgreesWithTheTwin(t *testing.T) {
	for seed := range uint64(20) {
		text, options := randomCase(t, seed, 8, 3)
		options.Counts, options.Filter = false, grammar.NewFilter(nil, text.Source.Vocabulary, 0)
		single := newExtractor(t, text, options).NewPairExtractor()
		options.GoodTuring = false
		for n := range text.Len() {
			var rules []*grammar.Rule
			check.OK(t, single.Rules(n, collect(&rules)))
			newTwin(text, options, func(m int) bool { return m == n }).check(t, rules)
		}
	}
}

func TestFilteringOnlyDropsRules(t *testing.T) {
	for seed := range uint64(30) {
		text, options := randomCase(t, seed, 80, 6)
		all, _ := extractAll(t, text, options)
		random := rand.New(rand.NewPCG(seed, 1))
		input := [][]string{randomSentence(random, 12, 7), randomSentence(random, 5, 7), nil, randomSentence(random, 2, 7)}
		options.Filter = grammar.NewFilter(input, text.Source.Vocabulary, int(seed%7))
		got, _ := extractAll(t, text, options)
		want := slices.DeleteFunc(all, func(r *grammar.Rule) bool { return !options.Filter.Keeps(r.Source) })
		if len(want) == 0 || !slices.EqualFunc(got, want, same) {
			t.Fatalf("seed %d: the %d rules differ from the %d that the filter keeps", seed, len(got), len(want))
		}
	}
}

func TestThreadsAndMemoryChangeNothing(t *testing.T) {
	for seed := range uint64(12) {
		text, options := randomCase(t, seed, 400, 5)
		options.Threads = 1
		want, _ := extractAll(t, text, options)
		for _, memory := range []int64{1, 100 << 10} {
			options.Threads, options.Memory = options.Threads+2, memory
			got, stats := extractAll(t, text, options)
			if !slices.EqualFunc(got, want, same) {
				t.Fatalf("seed %d: other rules with %d threads and %d bytes", seed, options.Threads, memory)
			}
			if left, _ := os.ReadDir(options.TempDir); len(left) > 0 || memory == 1 && stats.DiskBytes == 0 {
				t.Fatalf("seed %d: %d bytes went to disk, and %v stayed", seed, stats.DiskBytes, left)
			}
		}
	}
}
