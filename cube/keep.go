package cube

import (
	"slices"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/score"
)

// keep turns the candidates admitted to the cell into items, nodes and edges.
func (s *Search) keep(span chart.Cell) {
	f := &s.Forest
	for _, id := range s.winners {
		best := &s.candidates[id]
		if best.score < s.floor {
			continue
		}
		node := chart.Node{Start: span.Start, End: span.End, FirstEdge: int32(len(f.Edges)), Score: best.score}
		for id != 0 {
			c := &s.candidates[id]
			arity := s.sentence.Rules[c.rule].Arity
			f.Edges = append(f.Edges, chart.Edge{Rule: c.rule, Tails: int32(len(f.Tails)), Arity: arity, Score: c.score})
			for _, filler := range s.fillers[c.fillers : c.fillers+arity] {
				f.Tails = append(f.Tails, filler)
			}
			if id = c.rival; s.options.Alternatives <= 1 {
				break
			}
		}
		node.LastEdge = int32(len(f.Edges))
		f.Nodes = append(f.Nodes, node)
		s.items = append(s.items, item{fragment: best.fragment, score: best.score, label: best.label})
	}
}

// chain links the items from first onwards, best first, as the given pile.
func (s *Search) chain(id, first int32) {
	p := &s.piles[id]
	order := s.order[:0]
	for i := first; int(i) < len(s.items); i++ {
		order = append(order, chart.Priority(s.items[i].score, i))
		if s.strict && s.items[i].label == score.OOV {
			p.wildcard = i
		}
	}
	// Items arrive nearly best first, so reversed they are nearly sorted.
	slices.Reverse(order)
	slices.Sort(order)
	for _, priority := range order {
		i := chart.IDOf(priority)
		it := &s.items[i]
		it.next, p.best = [2]int32{anyLabel: p.best}, i
		if s.strict && i != p.wildcard {
			best := s.byLabel.At(flat.Pair(id, it.label))
			if it.next[sameLabel] = *best; *best == 0 {
				it.next[sameLabel] = p.wildcard
			}
			*best = i
		}
	}
	s.order = order
}
