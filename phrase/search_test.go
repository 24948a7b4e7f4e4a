package phrase_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/phrase"
)

var seeds = flag.Uint64("seeds", 30, "random models of each system to compare with the brute-force decoder")

func pick[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

// system is a random model, both ways.
type system struct {
	*rand.Rand
	slow *oracle.Model
	fast *stele.Model
	odds cutOdds
}

func randomSystem(t *testing.T, seed uint64, chunks bool) system {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 1))
	value := func() float64 { return float64(r.IntN(257)-128) / 128 }
	slow, _ := oracle.Random(seed, oracle.Shape{NoGaps: true, Orders: pick(r, nil, []int{2}, []int{3}, []int{5}, []int{4, 1, 2}), ExtraGrammars: r.IntN(2)})
	slow.Config = model.NewPhraseConfig()
	slow.Config.Copy.Always, slow.Config.Phrases.DistortionLimit = r.IntN(5) == 0, pick(r, model.AnyDistortion, 0, 1, 2, 3, 3, 4, 4)
	for i := range r.IntN(3) {
		name := pick(r, "wbe", "hier") + pick(r, "-msd", "-mslr", "-monotonicity", "-leftright") +
			pick(r, "-backward", "-forward", "-bidirectional") + pick(r, "-fe", "-fe-allff", "-fe-collapseff")
		reordering, err := model.NewReordering(fmt.Sprint("R", i), name)
		check.OK(t, err)
		slow.Config.Phrases.Reorderings = append(slow.Config.Phrases.Reorderings, reordering)
	}
	for _, column := range slow.Config.Phrases.Columns() {
		for _, g := range slow.Grammars {
			for _, rule := range g.Rules {
				rule.Features[column] = value() - 1
			}
		}
	}
	for _, name := range append(slow.Config.Phrases.Features(), "ChunkBoundary", "ChunkPenalty", "ChunkDistortion") {
		slow.Weights[name] = value()
	}
	dir, odds := slow.Compile(t), cutOdds{}
	if chunks {
		for _, word := range strings.Fields("a b c d") {
			odds[word] = float32(2 * value())
		}
		addChunks(t, slow, dir, odds, pick(r, 1, 2, 3, 100, 100))
	}
	return system{r, slow, open(t, dir), odds}
}

func (s system) sentence(length int) (words []string) {
	for range length {
		words = append(words, pick(s.Rand, "a", "b", "c", "d", "z"))
	}
	return words
}

// longest returns the twin for as many of the words as it can list the derivations of.
func (s system) longest(words []string, allows func(func(int) bool, int, int) bool) twin {
	for ; ; words = words[1:] {
		if w := (twin{Model: s.slow, words: words, cut: s.odds.probabilities(words), allows: allows}); w.translate() {
			return w
		}
	}
}

func eachSystem(t *testing.T, seeds uint64, test func(*testing.T, system)) {
	t.Helper()
	for _, name := range []string{model.Phrase, model.Chunk} {
		for seed := range seeds {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) { test(t, randomSystem(t, seed, name == model.Chunk)) })
		}
	}
}

func TestAgreesWithBruteForce(t *testing.T) {
	eachSystem(t, *seeds, func(t *testing.T, s system) {
		for _, length := range []int{s.IntN(4), 6} {
			w := s.longest(s.sentence(length), nil)
			expect := func(options stele.Options, err error) {
				t.Helper()
				if err != nil {
					t.Fatalf("%q with %+v and %+v: %v", w.words, options, s.slow.Config.Phrases, err)
				}
			}
			const all = stele.Unlimited
			for _, options := range []stele.Options{
				{NBest: 1, PopLimit: all}, {NBest: 20, PopLimit: all}, {NBest: 40, AllDerivations: true, PopLimit: all},
				{NBest: 10, Search: stele.Cube, PopLimit: 1 << 20},
			} {
				options.TableLimit = all
				expect(options, oracle.CheckBest(derivations(t, s.fast, w.words, options), w.all, options.NBest, !options.AllDerivations))
			}
			for _, options := range []stele.Options{{}, {NBest: 10}, {PopLimit: 1, TableLimit: 1}, {NBest: 5, Search: stele.Cube, PopLimit: 2}} {
				expect(options, oracle.CheckSound(derivations(t, s.fast, w.words, options), w.all))
			}
			checkForest(t, oracle.Rules(t, s.fast.Dir()), w, nil)
		}
	})
}

// checkForest compares the unpruned forest with the twin: it has as many derivations,
// and the search's score for each differs from the twin's by one constant.
func checkForest(t *testing.T, m *rules.Weighted, w twin, allows func(phrase.Coverage, int, int) bool) {
	t.Helper()
	sentence := oracle.Parsed(m, w.words, stele.Options{NBest: oracle.MaxDerivations, PopLimit: stele.Unlimited, TableLimit: stele.Unlimited})
	search := phrase.Search{Allows: allows}
	check.OK(t, search.Run(t.Context(), sentence))
	if got := search.Forest.Derivations(); got != float64(len(w.all)) {
		t.Fatalf("%q with %+v: the forest has %v derivations, want %d", w.words, w.Config.Phrases, got, len(w.all))
	}
	var list chart.KBest
	list.Reset(&search.Forest, nil)
	var offset float64
	for rank, want := range w.all {
		_, scaled, _ := list.Next(nil)
		if rank == 0 {
			offset = want.Score - float64(scaled)*m.Weights.Scale
		}
		if got := float64(scaled)*m.Weights.Scale + offset; !oracle.Near(got, want.Score) {
			t.Fatalf("%q with %+v, rank %d: the search has %v, want %v", w.words, w.Config.Phrases, rank, got, want.Score)
		}
	}
}

func TestAllowsRestrictsTheOrder(t *testing.T) {
	const wall = 2
	allows := func(covered func(int) bool, start, end int) bool {
		return end <= wall || start >= wall && covered(0) && covered(1)
	}
	eachSystem(t, 6, func(t *testing.T, s system) {
		checkForest(t, oracle.Rules(t, s.fast.Dir()), s.longest(s.sentence(5), allows), func(c phrase.Coverage, start, end int) bool { return allows(c.Has, start, end) })
	})
}

// Random weights reward jumps as often as not, which is what strands a careless search.
func TestLongLinesAreTranslatedWhole(t *testing.T) {
	eachSystem(t, 6, func(t *testing.T, s system) {
		for _, length := range []int{63, 64, 65, 129, stele.MaxWords + 30} {
			options := stele.Options{Tree: true, PopLimit: 1 + s.IntN(4), Search: pick(s.Rand, stele.Guided, stele.Cube)}
			tree := translate(t, s.fast, s.sentence(length), options)[0].Tree
			if end := tiles(tree, 0); end != length {
				t.Errorf("the phrases of %d words cover %d", length, end)
			}
		}
	})
}

// tiles returns where the phrases of a tree end, if they follow each other from start.
func tiles(tree *stele.Tree, start int) int {
	if len(tree.Children) == 0 && tree.Start == start {
		return tree.End
	}
	for _, child := range tree.Children {
		start = tiles(child, start)
	}
	return start
}

func TestResultsDoNotDependOnThreads(t *testing.T) {
	eachSystem(t, 3, func(t *testing.T, s system) {
		var lines []string
		for range 20 {
			lines = append(lines, strings.Join(s.sentence(s.IntN(15)), " "))
		}
		options := stele.Options{NBest: 5, PopLimit: 20, Links: true, Tree: true}
		one, err := s.fast.TranslateAll(t.Context(), lines, options, 1)
		check.OK(t, err)
		slices.Reverse(lines)
		many, err := s.fast.TranslateAll(t.Context(), lines, options, 4)
		check.OK(t, err)
		for i, result := range one {
			if other := many[len(many)-1-i]; !reflect.DeepEqual(result.Hypotheses, other.Hypotheses) {
				t.Fatalf("%v and %v", result, other)
			}
		}
	})
}

func TestSearchDoesNotAllocate(t *testing.T) {
	eachSystem(t, 3, func(t *testing.T, s system) {
		sentence := oracle.Parsed(oracle.Rules(t, s.fast.Dir()), s.sentence(30), stele.Options{PopLimit: 50})
		var search phrase.Search
		if allocations := testing.AllocsPerRun(3, func() {
			sentence.Parse(sentence.Input, sentence.Options)
			check.OK(t, search.Run(context.Background(), sentence))
		}); allocations > 0 {
			t.Errorf("%v allocations for a sentence", allocations)
		}
	})
}

func TestSearchEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s := randomSystem(t, 0, false)
	if _, err := s.fast.Translate(ctx, strings.Join(s.sentence(100), " "), stele.Options{PopLimit: stele.Unlimited}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func TestAddedFeaturesAgreeWithBruteForce(t *testing.T) {
	eachSystem(t, 6, func(t *testing.T, s system) {
		m := check.Must(s.fast.WithFeatures(oracle.Probes(false)...))
		defer func() { check.OK(t, m.Close()) }()
		w := s.longest(s.sentence(5), nil)
		for _, n := range []int{1, 10} {
			found := derivations(t, m, w.words, stele.Options{NBest: n, PopLimit: stele.Unlimited, TableLimit: stele.Unlimited})
			check.OK(t, oracle.CheckBest(found, oracle.WithProbes(w.all, w.words, false), n, true))
		}
	})
}
