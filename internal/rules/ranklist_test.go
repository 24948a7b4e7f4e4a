package rules_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/model"
)

func TestTableLimitKeepsWhatAFullSortWould(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var all []*oracle.Rule
	for i := range 500 {
		all = append(all, &oracle.Rule{
			LHS: "X", Gaps: []string{fmt.Sprint("L", r.IntN(3))}, Features: map[string]float64{"F": float64(r.IntN(60))},
			Source: []oracle.Token{{Word: "a"}, {Gap: 1}}, Target: []oracle.Token{{Word: fmt.Sprint(1000 + i*7%500)}, {Gap: 1}},
		})
	}
	slow := oracle.Model{Config: model.NewConfig(), Weights: model.Weights{"F": -1}, Grammars: []oracle.Grammar{{Rules: all}}}
	m := oracle.Rules(t, slow.Compile(t))
	slices.SortFunc(all, func(a, b *oracle.Rule) int {
		return cmp.Or(cmp.Compare(a.Features["F"], b.Features["F"]), cmp.Compare(a.Target[0].Word, b.Target[0].Word))
	})
	g := m.Grammars[0]
	key, _ := g.Key([]string{"a", "[X]"})
	for _, selection := range []rules.Selection{{}, {Limit: 1}, {Limit: 20}, {Limit: 499}, {ByLabels: true}, {Limit: 7, ByLabels: true}} {
		got, want := map[string][]string{}, map[string][]string{}
		listOf := func(label string) string { return map[bool]string{true: label}[selection.ByLabels] }
		for _, rule := range all {
			if list := listOf(rule.Gaps[0]); selection.Limit == 0 || len(want[list]) < selection.Limit {
				want[list] = append(want[list], rule.Target[0].Word)
			}
		}
		check.OK(t, m.NewLister().Each(0, 0, key, selection, func(rule *grammar.Rule) error {
			list := listOf(g.Labels.Name(int32(rule.Gaps[0])))
			got[list] = append(got[list], g.Target.Name(int32(rule.Target[0])))
			return nil
		}))
		if !maps.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%+v: got %v, want %v", selection, got, want)
		}
	}
}

func TestUnusedWeights(t *testing.T) {
	for _, labels := range [][]string{{"X"}, {"NP", "VP"}} {
		slow, _ := oracle.Random(1, oracle.Shape{Orders: []int{2}, Labels: labels})
		slow.Weights = model.Weights{"F": 1, "Typo": 1, "LanguageModel_OOV": 1, "LanguageModel2": 1, "Glue": 1, "MATCH": 1, "Preference": 1}
		want := []string{"LanguageModel2", "MATCH", "Preference", "Typo"}
		if len(labels) > 1 {
			want = slices.Delete(want, 1, 2)
		}
		if got := oracle.Rules(t, slow.Compile(t)).UnusedWeights(); !slices.Equal(got, want) {
			t.Errorf("labels %v: got %v, want %v", labels, got, want)
		}
	}
}
