package chart

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestTheClimberProposesRealDerivationsWithTheirScores(t *testing.T) {
	var c Climber
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 3))
		forest, _, all := randomForest(r)
		scores := map[string]float32{}
		for _, d := range all {
			scores[d.tree] = d.score
		}
		c.Reset(forest)
		for try := 0; ; try++ {
			steps, score, ok := c.Next(nil)
			if !ok && try > 0 {
				break
			}
			tree := ""
			for _, step := range steps {
				tree += fmt.Sprint(step.Rule, " ")
			}
			want, exists := scores[tree]
			if !exists || score != want || int(steps[0].Size) != len(steps) || try == 0 && score != forest.Nodes[forest.Root].Score {
				t.Fatalf("seed %d: proposal %d is %s with the score %v, want %v", seed, try, tree, score, want)
			}
			if try == 0 || r.IntN(3) == 0 {
				c.Accept()
			}
		}
	}
}

// The forest is a row of independent choices, so the best derivation under any score of the rules takes the best of each.
func TestTheClimberAddsUpIndependentGains(t *testing.T) {
	const width, choices = 20, 4
	r, forest := rand.New(rand.NewPCG(1, 1)), new(Forest)
	forest.Reset()
	var bonuses []float32 // by rule
	var want float32
	for node := range int32(width) {
		var best float32
		for choice := range choices {
			forest.Edges = append(forest.Edges, Edge{Rule: int32(len(bonuses)), Score: -float32(choice)})
			bonuses = append(bonuses, float32(r.IntN(8)))
			best = max(best, bonuses[len(bonuses)-1]-float32(choice))
		}
		forest.Nodes = append(forest.Nodes, Node{FirstEdge: node * choices, LastEdge: (node + 1) * choices})
		forest.Tails, want = append(forest.Tails, node+1), want+best
	}
	forest.Edges, bonuses = append(forest.Edges, Edge{Rule: width * choices, Arity: width}), append(bonuses, 0)
	forest.Nodes, forest.Root = append(forest.Nodes, Node{FirstEdge: width * choices, LastEdge: width*choices + 1}), width+1

	var c Climber
	c.Reset(forest)
	best, tries := float32(-1), 0
	for steps, score, ok := c.Next(nil); ok; steps, score, ok = c.Next(nil) {
		for _, step := range steps {
			score += bonuses[step.Rule]
		}
		if tries++; score > best {
			best = score
			c.Accept()
		}
	}
	if best != want || tries != 1+width*(choices-1) {
		t.Errorf("it reached %v in %d tries, want %v", best, tries, want)
	}
}
