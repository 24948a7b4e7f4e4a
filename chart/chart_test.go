package chart

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stele-mt/stele/grammar"
)

func TestQueuePopsAsASortWould(t *testing.T) {
	type entry struct {
		score float32
		id    int32
	}
	r, infinity := rand.New(rand.NewPCG(1, 1)), float32(math.Inf(1))
	scores := []float32{-infinity, -1e30, -2.5, -1e-40, float32(math.Copysign(0, -1)), 0, 1e-40, 1, 1.5, infinity}
	var queue Queue
	var want []entry
	for id := range int32(5000) {
		if len(want) == 0 || r.IntN(100) < 70-int(id/100) {
			want = append(want, entry{scores[r.IntN(len(scores))], id})
			queue.Push(want[len(want)-1].score, id)
			continue
		}
		slices.SortStableFunc(want, func(a, b entry) int { return cmp.Compare(b.score, a.score) })
		if got := queue.Pop(); got != want[0].id {
			t.Fatalf("popped %d, want %v", got, want[0])
		}
		want = want[1:]
	}
}

func TestEqualScoresPopInTheOrderOfTheirPushes(t *testing.T) {
	for pushes, want := range map[string]string{"ABCD": "ABCD", "DACB": "ADCB"} {
		var queue Queue
		for id, name := range pushes {
			queue.Push(map[bool]float32{true: -4, false: -5}[name == 'A'], int32(id))
		}
		var got []byte
		for len(queue) > 0 {
			got = append(got, pushes[queue.Pop()])
		}
		if string(got) != want {
			t.Errorf("pushing %s pops %s", pushes, got)
		}
	}
}

func TestCoverageFindsTheNextBit(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	var c Coverage
	for _, columns := range []int{200, 1, 63, 64, 65, 128} {
		c.Reset(3, columns)
		for row := range 3 {
			set := make([]bool, columns)
			for range row * 3 {
				column := r.IntN(columns)
				set[column] = true
				c.Set(row, column)
			}
			for from := range columns + 1 {
				if got, want := c.Next(row, from), slices.Index(set[from:], true); want >= 0 && got != from+want || want < 0 && got < columns {
					t.Fatalf("%v from %d: got %d", set, from, got)
				}
			}
		}
	}
}

type targets [][]grammar.Symbol

func (t targets) Target(rule int32) []grammar.Symbol { return t[rule] }

type listed struct {
	score       float32
	yield, tree string
}

// randomForest also lists the derivations of the root. Scores are whole numbers, so sums are exact and ties are many.
func randomForest(r *rand.Rand) (*Forest, targets, []listed) {
	f, rules, all := &Forest{}, targets{}, [][]listed{nil}
	f.Reset()
	for node := 1; node <= 6 && len(all[node-1]) < 100; node++ {
		first := len(f.Edges)
		all = append(all, nil)
		for range 1 + r.IntN(3) {
			edge := Edge{Rule: int32(len(rules)), Tails: int32(len(f.Tails)), Score: float32(r.IntN(9) - 6)}
			var target []grammar.Symbol
			partial := []listed{{score: edge.Score, tree: fmt.Sprint(edge.Rule, " ")}}
			for range r.IntN(4) {
				symbol := grammar.Symbol(r.IntN(2))
				fillers := []listed{{yield: fmt.Sprint(symbol)}}
				if node > 1 && r.IntN(3) > 0 && len(partial) < 30 {
					tail := 1 + r.IntN(node-1)
					symbol, fillers, f.Tails = grammar.Gap(int(edge.Arity)), all[tail], append(f.Tails, int32(tail))
					edge.Arity, edge.Score = edge.Arity+1, edge.Score+f.Nodes[tail].Score
				}
				var longer []listed
				for _, p := range partial {
					for _, filler := range fillers {
						longer = append(longer, listed{p.score + filler.score, p.yield + filler.yield, p.tree + filler.tree})
					}
				}
				target, partial = append(target, symbol), longer
			}
			f.Edges, rules, all[node] = append(f.Edges, edge), append(rules, target), append(all[node], partial...)
		}
		slices.SortFunc(f.Edges[first:], func(a, b Edge) int { return cmp.Compare(b.Score, a.Score) })
		f.Nodes = append(f.Nodes, Node{FirstEdge: int32(first), LastEdge: int32(len(f.Edges)), Score: f.Edges[first].Score})
		f.Root = int32(node)
	}
	return f, rules, all[f.Root]
}

func TestKBestAgreesWithFullEnumeration(t *testing.T) {
	var k KBest
	for seed := range uint64(300) {
		forest, rules, all := randomForest(rand.New(rand.NewPCG(seed, 3)))
		if got := forest.Derivations(); got != float64(len(all)) {
			t.Fatalf("seed %d: %v derivations, want %d", seed, got, len(all))
		}
		for _, yields := range []Yields{nil, rules} {
			key := func(d listed) string { return map[bool]string{true: d.tree, false: d.yield}[yields == nil] }
			byTree, best := map[string]listed{}, map[string]float32{}
			for _, d := range all {
				if earlier, seen := best[key(d)]; !seen || d.score > earlier {
					best[key(d)] = d.score
				}
				byTree[d.tree] = d
			}
			k.Reset(forest, yields)
			for last := float32(math.Inf(1)); ; {
				steps, score, ok := k.Next(nil)
				if !ok {
					break
				}
				tree := ""
				for _, step := range steps {
					tree += fmt.Sprint(step.Rule, " ")
				}
				d, exists := byTree[tree]
				if want, isNew := best[key(d)]; !exists || !isNew || score != want || score != d.score || score > last || int(steps[0].Size) != len(steps) {
					t.Fatalf("seed %d: %s scores %v after %v; it is %+v", seed, tree, score, last, d)
				}
				delete(best, key(d))
				last = score
			}
			if len(best) > 0 {
				t.Fatalf("seed %d: %v are missing", seed, best)
			}
		}
	}
}
