package stele_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/cube"
	"github.com/stele-mt/stele/internal/decode"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/model"
)

var seeds = flag.Uint64("seeds", 6, "random models of each shape to compare with the brute-force decoder")

func shapes() map[string]oracle.Shape {
	labels, double := []string{"X", "NP", "VP"}, []string{"NP&&MONO", "NP&&INV", "VP&&MONO"}
	return map[string]oracle.Shape{
		"no LM":               {},
		"hiero":               {Orders: []int{3}},
		"several LMs":         {Orders: []int{4, 1, 2}, ExtraGrammars: 1},
		"unary cycle":         {Orders: []int{2}, Unary: true},
		"own glue":            {Orders: []int{3}, OwnGlue: true, Conventions: true},
		"strict":              {Orders: []int{3}, Labels: labels, Conventions: true},
		"strict unary":        {Orders: []int{3}, Labels: labels, Unary: true, ExtraGrammars: 1},
		"strict own glue":     {Orders: []int{2, 5}, Labels: labels, OwnGlue: true, ExtraGrammars: 1},
		"soft":                {Orders: []int{3}, Labels: labels, Match: model.Soft, Conventions: true},
		"soft sparse":         {Orders: []int{2}, Labels: labels, Match: model.Soft, SparseLabels: true, Unary: true, ExtraGrammars: 1},
		"soft double":         {Orders: []int{3}, Labels: double, Match: model.Soft, SparseLabels: true},
		"soft own glue":       {Labels: labels, Match: model.Soft, SparseLabels: true, OwnGlue: true},
		"preference":          {Orders: []int{3}, Labels: labels, Match: model.Preference},
		"preference unary":    {Labels: labels, Match: model.Preference, Unary: true, ExtraGrammars: 1},
		"preference own glue": {Orders: []int{2}, Labels: labels, Match: model.Preference, OwnGlue: true, Conventions: true},
	}
}

func TestAgreesWithBruteForce(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(shapes())) {
		for seed := range *seeds {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) { compareWithOracle(t, seed, shapes()[name]) })
		}
	}
}

func TestAgreesWithBruteForceAtEveryOrder(t *testing.T) {
	for order := 1; order <= 20; order++ {
		for seed := range *seeds/6 + 1 {
			t.Run(fmt.Sprint(order, "/", seed), func(t *testing.T) {
				compareWithOracle(t, 20*seed+uint64(order), oracle.Shape{Orders: []int{order, 21 - order}[:1+seed%2]})
			})
		}
	}
}

func compareWithOracle(t *testing.T, seed uint64, shape oracle.Shape) {
	slow, sentences := oracle.Random(seed, shape)
	fast, match := open(t, slow.Compile(t)), cmp.Or(shape.Match, model.Strict)
	check.OK(t, fast.Check())
	inside := oracle.Rules(t, fast.Dir())
	const everything = oracle.MaxDerivations + 1
	for _, words := range sentences {
		all, _ := slow.Translate(words, match)
		expect := func(options stele.Options, err error) {
			t.Helper()
			if err != nil {
				t.Fatalf("%q with %+v: %v\n%v", words, options, err, &slow.Grammars[0])
			}
		}
		for _, options := range []stele.Options{
			{NBest: 1}, {NBest: 1, Search: stele.Cube}, {NBest: 5}, {NBest: 5, AllDerivations: true, Search: stele.Cube},
			{NBest: 20, ExploreLabelings: true, Shuffle: true, Seed: seed},
			{NBest: everything, Search: stele.Cube}, {NBest: everything, AllDerivations: true},
		} {
			found := derivations(t, fast, words, unpruned(options))
			expect(options, oracle.CheckBest(found, all, options.NBest, !options.AllDerivations))
		}
		for _, options := range []stele.Options{
			{}, {NBest: 10}, {PopLimit: 1}, {NBest: 3, PopLimit: 2, TableLimit: 1, AllDerivations: true},
			{NBest: 10, Search: stele.Cube, PopLimit: 3, ExploreLabelings: true},
		} {
			found := derivations(t, fast, words, options)
			expect(options, oracle.CheckSound(found, all))
			// Only strict labels under a grammar's own glue let pruning lose every parse.
			if len(found) == 0 && len(all) > 0 && (!shape.OwnGlue || match != model.Strict || shape.Labels == nil) {
				expect(options, stele.ErrNoParse)
			}
		}
		checkSearchScores(t, inside, words, match, len(all))
	}
}

// checkSearchScores compares the one number that the search keeps for each derivation with
// the score that is read back. They may differ by a constant, the cost of the markers.
func checkSearchScores(t *testing.T, m *rules.Weighted, words []string, match model.Match, count int) {
	t.Helper()
	sentence := oracle.Parsed(m, words, unpruned(stele.Options{Match: match, NBest: oracle.MaxDerivations}))
	var search cube.Search
	check.OK(t, search.Run(t.Context(), sentence))
	if got := search.Forest.Derivations(); got != float64(count) {
		t.Fatalf("%q: the forest has %v derivations, want %d", words, got, count)
	}
	var list chart.KBest
	list.Reset(&search.Forest, nil)
	var offset float64
	reader := decode.NewReader(sentence)
	for rank := range count {
		steps, scaled, _ := list.Next(nil)
		h := reader.Read(steps, false, false)
		text, read := h.Text, h.Score
		kept := float64(scaled) * m.Weights.Scale
		if rank == 0 {
			offset = read - kept
		}
		penalty := m.Config.WordPenalty
		if markers := 2 * penalty.Value * m.Weights.ByName[penalty.Feature]; !oracle.Near(read, kept) && !oracle.Near(read, kept-markers) || !oracle.Near(read, kept+offset) {
			t.Fatalf("%q, rank %d, %q: the search has %v, but the features give %v", words, rank, text, kept, read)
		}
	}
}

func TestSoftMatchingWithoutWeightsIsUnlabelled(t *testing.T) {
	for seed := range *seeds {
		labeled, sentences := oracle.Random(seed, oracle.Shape{Orders: []int{3}, Labels: []string{"NP", "VP", "S"}, Match: model.Soft, SparseLabels: true})
		maps.DeleteFunc(labeled.Weights, isSubstitution)
		soft := open(t, labeled.Compile(t))
		for _, rule := range labeled.Grammars[0].Rules {
			rule.LHS, rule.Gaps = "X", slices.Repeat([]string{"X"}, len(rule.Gaps))
		}
		plain := open(t, labeled.Compile(t))
		for _, words := range sentences {
			options := unpruned(stele.Options{NBest: 50})
			sameScores(t, derivations(t, soft, words, options), derivations(t, plain, words, options))
		}
	}
}

func TestHugeMismatchPenaltyIsStrict(t *testing.T) {
	const penalty = -4096
	for seed := range *seeds {
		slow, sentences := oracle.Random(seed, oracle.Shape{Orders: []int{3}, Labels: []string{"NP", "VP"}})
		maps.DeleteFunc(slow.Weights, isSubstitution)
		slow.Weights["NOMATCH"] = penalty
		m := open(t, slow.Compile(t))
		for _, words := range sentences {
			strict := derivations(t, m, words, unpruned(stele.Options{NBest: 50, Match: model.Strict}))
			soft := derivations(t, m, words, unpruned(stele.Options{NBest: 50, Match: model.Soft}))
			sameScores(t, slices.DeleteFunc(soft, func(d oracle.Derivation) bool { return d.Features["NOMATCH"] > 0 }), strict)
		}
	}
}

func isSubstitution(name string, _ float64) bool {
	return strings.Contains(name, "MATCH") || strings.Contains(name, "(")
}

func sameScores(t *testing.T, got, want []oracle.Derivation) {
	t.Helper()
	if len(want) == 0 || !slices.EqualFunc(got, want, func(a, b oracle.Derivation) bool { return oracle.Near(a.Score, b.Score) }) {
		t.Fatalf("got\n%v\nwant\n%v", got, want)
	}
}
