package rules_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/search"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/model"
)

// seen is what a search sees of a rule: its score before and after it is loaded.
type seen struct{ rough, exact float32 }

// listsOf returns the best estimate and the lists of each stored side.
func listsOf(s *rules.Sentence) (bests []float32, lists [][][]seen) {
	all := s.AppendBests(nil, float32(math.Inf(-1)))
	for id, side := range s.Chart.Sides {
		if side.Table < 0 {
			continue
		}
		var own [][]seen
		for _, rule := range s.Heads(int32(id)) {
			var list []seen
			for rule != 0 {
				rough := s.Rules[rule].Score
				r := s.Load(rule)
				list, rule = append(list, seen{rough, r.Score}), r.Next
			}
			own = append(own, list)
		}
		bests, lists = append(bests, all[id]), append(lists, own)
	}
	return bests, lists
}

func TestRoughScoresBoundTheExactOnesWithOrWithoutAStoredRanking(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	var words []string
	var all []*oracle.Rule
	for side := range 60 {
		words = append(words, fmt.Sprint("w", side))
		// Many sides lie outside the range of the byte for their best, on either side.
		centre, spread := r.NormFloat64()*[]float64{3, 20, 2000}[side%3], []float64{0.1, 2, 100}[r.IntN(3)]
		for i := range 1 + r.IntN(2)*r.IntN(30) {
			rule := &oracle.Rule{
				LHS: "X", Source: []oracle.Token{{Word: words[side]}}, Target: []oracle.Token{{Word: fmt.Sprint(i)}},
				Features: map[string]float64{"F": centre + spread*r.NormFloat64()},
			}
			if side%2 == 0 {
				gap := oracle.Token{Gap: 1}
				rule.Gaps, rule.Source, rule.Target = []string{fmt.Sprint("L", r.IntN(3))}, append(rule.Source, gap), append(rule.Target, gap)
			}
			all = append(all, rule)
		}
	}
	slow := oracle.Model{Config: model.NewConfig(), Weights: model.Weights{"F": 1}, Grammars: []oracle.Grammar{{Rules: all}}}
	ranked, unranked := slow.Compile(t), slow.Compile(t)
	for _, path := range check.Must(filepath.Glob(filepath.Join(unranked, "ranking-*"))) {
		check.OK(t, os.Remove(path))
	}
	for _, options := range []search.Options{{}, {Match: model.Soft}, {TableLimit: 2}} {
		bests, lists := listsOf(oracle.Parsed(oracle.Rules(t, ranked), words, options))
		otherBests, otherLists := listsOf(oracle.Parsed(oracle.Rules(t, unranked), words, options))
		if len(lists) != len(words) || !slices.Equal(bests, otherBests) || fmt.Sprint(lists) != fmt.Sprint(otherLists) {
			t.Fatalf("%+v: %d sides, or the stored ranking differs from the computed one", options, len(lists))
		}
		for side, own := range lists {
			if best := own[0][0].exact; math.Abs(float64(bests[side]-best)) > 0.13 {
				t.Errorf("%+v: the best of a side is %v, not about %v", options, best, bests[side])
			}
			for _, list := range own {
				for i, rule := range list {
					if over := rule.rough - rule.exact; over < 0 || over > 0.26 || i > 0 && rule.exact > list[i-1].exact {
						t.Fatalf("%+v: a list has the scores %v", options, list)
					}
				}
			}
		}
	}
}
