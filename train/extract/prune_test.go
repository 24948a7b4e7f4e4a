package extract

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/train/corpus"
)

func sourceOf(r *grammar.Rule) string { return fmt.Sprint(r.Source) }
func sidesOf(r *grammar.Rule) string  { return fmt.Sprint(r.Source, r.Target) }

// pairsWith counts the sentence pairs that have each rule and each source side, one pair at a time.
// A short pair counts as many.
func pairsWith(t *testing.T, text *corpus.Parallel, options Options) map[string]int {
	single, pairs := newExtractor(t, text, options).NewPairExtractor(), map[string]int{}
	for n := range text.Len() {
		seen := map[string]bool{}
		check.OK(t, single.Rules(n, func(r *grammar.Rule) error {
			seen[sourceOf(r)], seen[sidesOf(r)] = true, true
			return nil
		}))
		for key := range seen {
			pairs[key]++
			if len(text.Source.Sentence(n)) <= options.Pruning.ShortPair {
				pairs[key] += options.Pruning.MinPairs
			}
		}
	}
	return pairs
}

// fewestSymbols returns, for each source word, the length of the shortest source side that has it.
func fewestSymbols(rules []*grammar.Rule) map[grammar.Symbol]int {
	fewest := map[grammar.Symbol]int{}
	for _, r := range rules {
		for _, word := range r.Source {
			if n, seen := fewest[word]; !word.IsGap() && (!seen || len(r.Source) < n) {
				fewest[word] = len(r.Source)
			}
		}
	}
	return fewest
}

func TestIndicatorsCountSentencePairs(t *testing.T) {
	for seed := range uint64(10) {
		text, options := randomCase(t, seed, 60, 4)
		options.Indicators = true
		pairs := pairsWith(t, text, options)
		rules, _ := extractAll(t, text, options)
		for _, r := range rules {
			want := map[string]bool{
				RuleSeenOnce: pairs[sidesOf(r)] == 1, RuleSeenTwice: pairs[sidesOf(r)] == 2, SourceSeenOnce: pairs[sourceOf(r)] == 1,
				OneGap: len(r.Gaps) == 1, TwoGaps: len(r.Gaps) == 2,
			}
			for id, name := range options.Features() {
				if holds, isIndicator := want[name]; isIndicator && r.Features[id].Value != indicator(holds) {
					t.Fatalf("seed %d: %s is wrong in %+v", seed, name, r)
				}
			}
		}
	}
}

func TestPruningOnlyDropsRareRules(t *testing.T) {
	for seed := range uint64(30) {
		text, options := randomCase(t, seed, 100, []int{4, 12, 150, 6, 3, 40, 5}[seed%7])
		options.Indicators = true
		all, _ := extractAll(t, text, options)
		options.Pruning = Pruning{MinPairs: 2 + int(seed/15), ShortPhrase: 1 + int(seed%2), ShortPair: int(seed % 6)}
		pairs, fewest := pairsWith(t, text, options), fewestSymbols(all)
		options.Threads, options.Memory = 1+int(seed%3), []int64{0, 20_000}[seed/2%2]
		got, _ := extractAll(t, text, options)

		spared := map[string]bool{}
		for _, r := range got {
			rare := pairs[sidesOf(r)] < options.Pruning.MinPairs && (len(r.Gaps) > 0 || len(r.Source) > options.Pruning.ShortPhrase)
			if rare && !slices.ContainsFunc(r.Source, func(word grammar.Symbol) bool { return fewest[word] == len(r.Source) }) {
				t.Fatalf("seed %d: %+v is rare, and no word needs it", seed, r)
			}
			spared[sourceOf(r)] = spared[sourceOf(r)] || rare
		}
		want := slices.DeleteFunc(slices.Clone(all), func(r *grammar.Rule) bool {
			short := len(r.Gaps) == 0 && len(r.Source) <= options.Pruning.ShortPhrase
			return pairs[sidesOf(r)] < options.Pruning.MinPairs && !short && !spared[sourceOf(r)]
		})
		if len(want) == len(all) || !slices.EqualFunc(got, want, same) {
			t.Fatalf("seed %d: got %d of %d rules, which differ from the %d wanted", seed, len(got), len(all), len(want))
		}
		if fmt.Sprint(fewestSymbols(got)) != fmt.Sprint(fewest) {
			t.Fatalf("seed %d: a word lost its shortest rule", seed)
		}

		input := [][]string{randomSentence(rand.New(rand.NewPCG(seed, 1)), 40, 4)}
		options.Filter = grammar.NewFilter(input, text.Source.Vocabulary, 0)
		filtered, _ := extractAll(t, text, options)
		if !slices.EqualFunc(filtered, slices.DeleteFunc(want, func(r *grammar.Rule) bool { return !options.Filter.Keeps(r.Source) }), same) {
			t.Fatalf("seed %d: filtering changes what pruning keeps", seed)
		}
	}
}

func TestAWordThatOnlyAGapRuleHasKeepsIt(t *testing.T) {
	text := corpusOf(t, "hat a b c d gemacht / made A B C D / 0-0 5-0 1-1 2-2 3-3 4-4")
	options := Moses()
	options.Pruning = Pruning{MinPairs: 2, ShortPhrase: 1}
	if rules := spelled(t, text, options); len(rules) != 5 || rules["hat X1 gemacht / made X1"] == nil {
		t.Errorf("got %v", rules)
	}
}

func TestTheLimitKeepsTheBestRules(t *testing.T) {
	for seed := range uint64(12) {
		text, options := randomCase(t, seed, 100, 3)
		all, _ := extractAll(t, text, options)
		options.Pruning.Limit = 2
		got, _ := extractAll(t, text, options)
		group := func(r *grammar.Rule) string {
			if options.strict() {
				return fmt.Sprint(r.Source, r.LHS, r.Gaps)
			}
			return sourceOf(r)
		}
		groups := map[string][]int{}
		merits := make([]float32, len(all))
		for i, r := range all {
			groups[group(r)] = append(groups[group(r)], i)
			merits[i] = meritOf([]float32{r.Features[0].Value, r.Features[1].Value, r.Features[2].Value, r.Features[3].Value})
		}
		var want []*grammar.Rule
		for i, r := range all {
			better := 0
			for _, j := range groups[group(r)] {
				if merits[j] > merits[i] || merits[j] == merits[i] && j < i {
					better++
				}
			}
			if better < options.Pruning.Limit {
				want = append(want, r)
			}
		}
		if len(want) == len(all) || !slices.EqualFunc(got, want, same) {
			t.Fatalf("seed %d: got %d of %d rules, which differ from the %d best", seed, len(got), len(all), len(want))
		}
	}
}

func TestTheSketchMissesNoRepeatAndFindsMostSingles(t *testing.T) {
	const n = 20_000
	s, random := newSketch(2*n), rand.New(rand.NewPCG(1, 2))
	hashes := make([]uint64, n)
	for i := range hashes {
		hashes[i] = random.Uint64()
		s.add(hashes[i])
	}
	for _, hash := range hashes[:n/10] {
		s.add(hash)
	}
	mistaken := 0
	for i, hash := range hashes {
		if i < n/10 && !s.repeated(hash) {
			t.Fatalf("missed repeat %d", i)
		}
		if i >= n/10 && s.repeated(hash) {
			mistaken++
		}
	}
	if mistaken > n/20 {
		t.Errorf("took %d of %d single hashes for repeats", mistaken, n)
	}
}
