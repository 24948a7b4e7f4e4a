package stele_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/model"
)

// randomHRSCFG draws a grammar over the labels X, P and Q+P, for the words a and b.
func randomHRSCFG(seed uint64) *oracle.Model {
	r := rand.New(rand.NewPCG(seed, 0))
	var rules []*oracle.Rule
	add := func(always bool, lhs string, source, target []oracle.Token, gaps ...string) {
		if always || r.IntN(3) == 0 {
			rules = append(rules, &oracle.Rule{LHS: lhs, Gaps: gaps, Source: source, Target: target, Features: map[string]float64{"P": -2 * r.Float64()}})
		}
	}
	labels, first, second := []string{"X", "P", "Q+P"}, oracle.Token{Gap: 1}, oracle.Token{Gap: 2}
	for _, label := range labels {
		whole := []oracle.Token{{Word: oracle.Begin}, first, {Word: oracle.End}}
		add(true, oracle.Goal, whole, whole, label)
		for _, lhs := range []string{label, label + "^L", label + "^R"} {
			for _, word := range []string{"a", "b"} {
				add(lhs == "X", lhs, []oracle.Token{{Word: word}}, []oracle.Token{{Word: "A"}})
				add(false, lhs, []oracle.Token{{Word: word}}, []oracle.Token{{Word: "B"}})
			}
			add(false, lhs, []oracle.Token{{Word: "a"}, {Word: "b"}}, []oracle.Token{{Word: "C"}})
			for _, left := range labels {
				for _, right := range labels {
					add(lhs+left+right == "XXX", lhs, []oracle.Token{first, second}, []oracle.Token{first, second}, left, right)
					add(false, lhs, []oracle.Token{first, second}, []oracle.Token{second, first}, left+"^L", right+"^R")
				}
			}
		}
	}
	m := &oracle.Model{
		Grammars: []oracle.Grammar{{Rules: rules}}, LMs: []*oracle.LM{oracle.RandomLM(r, 2, [][]string{{"A", "B", "C", "A", "A"}})},
		Weights: model.Weights{"P": 1, "LanguageModel": 1.5}, Config: model.NewConfig(),
	}
	m.Config.MakeHRSCFG()
	return m
}

// The labels, beside X, that the grammar has and that the tree gives to each span.
const smallTree = "(P (Q a) (Q (P b) (P a)))"

func withinSmallTree(t *stele.Tree) bool {
	label, _, _ := strings.Cut(t.Label, "^")
	allowed := map[[2]int][]string{{0, 3}: {"P", oracle.Goal}, {0, 2}: {"Q+P"}, {1, 2}: {"P"}, {2, 3}: {"P"}}
	return (label == "X" || slices.Contains(allowed[[2]int{t.Start, t.End}], label)) &&
		!slices.ContainsFunc(t.Children, func(child *stele.Tree) bool { return !withinSmallTree(child) })
}

func TestHRSCFGAgreesWithBruteForceWithinTheLabelChart(t *testing.T) {
	words, trees, compared := strings.Fields("a b a"), &stele.Trees{Lines: []string{smallTree}}, 0
	for seed := range uint64(12) {
		slow := randomHRSCFG(seed)
		all, ok := slow.Translate(words, model.Strict)
		if !ok {
			continue
		}
		compared++
		fast, want := open(t, slow.Compile(t)), slices.DeleteFunc(all, func(d oracle.Derivation) bool { return !withinSmallTree(d.Tree) })
		everything := stele.Options{SourceTrees: trees, NBest: oracle.MaxDerivations + 1, AllDerivations: true}
		check.OK(t, oracle.CheckBest(derivations(t, fast, words, unpruned(everything)), want, everything.NBest, false))
		for _, search := range []stele.Search{stele.Guided, stele.Cube} {
			found := derivations(t, fast, words, stele.Options{SourceTrees: trees, Search: search, PopLimit: 1, TableLimit: 1})
			if check.OK(t, oracle.CheckSound(found, want)); len(found) == 0 {
				t.Errorf("seed %d: the %s search prunes away every parse", seed, search)
			}
		}

		unit, sums := slow.Weights["LanguageModel"]/math.Ln10, map[string]float64{}
		for _, d := range want {
			sums[d.Text] += math.Exp(d.Score / unit)
		}
		summed := translate(t, fast, "a b a", unpruned(stele.Options{SourceTrees: trees, NBest: 100, SumDerivations: everything.NBest})).Hypotheses
		for _, h := range summed {
			if !oracle.Near(h.Score, unit*math.Log(sums[h.Text])) {
				t.Errorf("seed %d: %q sums to %v, want %v", seed, h.Text, h.Score, unit*math.Log(sums[h.Text]))
			}
		}
		if len(summed) != len(sums) || !slices.IsSortedFunc(summed, func(a, b stele.Hypothesis) int { return cmp.Compare(b.Score, a.Score) }) {
			t.Errorf("seed %d: %d summed translations, want %d in order", seed, len(summed), len(sums))
		}
	}
	if compared < 6 {
		t.Errorf("only %d grammars were small enough to compare", compared)
	}
}
