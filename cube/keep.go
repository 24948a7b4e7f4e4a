package cube

import (
	"slices"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/search"
	"github.com/stele-mt/stele/lm"
)

// candidate is a rule on particular fillers, scored in full.
type candidate struct {
	fragment lm.Fragment
	score    float32
	state    feature.State
	rule     int32
	fillers  int32 // where they start in candidateSet.fillers
	chain    int32 // along which its fillers advance
}

// candidateSet holds the candidates of a cell. Those with the same states and, under
// strict matching, the same label become one item, with the score of the best.
type candidateSet struct {
	candidates []candidate
	fillers    []int32
	recombiner search.Recombiner
	leaders    flat.Table // by keyOf: a search.Place
	crowded    int        // the number of winners at which to look at the limit again
	order      []uint64
}

func (c *candidateSet) reset(limit int, keepLosers bool) {
	c.candidates, c.fillers = append(c.candidates[:0], candidate{}), c.fillers[:0]
	c.recombiner.Reset(keepLosers)
	c.leaders.Clear()
	c.crowded = limit + limit/2
}

func (c *candidateSet) newCandidate(fragment lm.Fragment, total float32, state feature.State, rule int32, fillers int, chain int32) int32 {
	id := len(c.candidates)
	c.candidates = slices.Grow(c.candidates, 1)[:id+1]
	// Field by field: a literal would be built on the stack and copied, which stalls the processor.
	n := &c.candidates[id]
	n.fragment, n.score, n.state, n.rule, n.fillers, n.chain = fragment, total, state, rule, int32(fillers), chain
	return int32(id)
}

// appendFew is append for one or two ids, for which a loop beats a call of copy.
func appendFew(list, few []int32) []int32 {
	for _, id := range few { //nolint:staticcheck // the loop is the point
		list = append(list, id)
	}
	return list
}

// keyOf returns what candidates must have in common to recombine, but for the stateful features' state.
func (s *Search) keyOf(fragment lm.Fragment, rule int32) uint64 {
	switch {
	case s.final:
		return 0
	case s.strict:
		return flat.Mix(flat.Pair(fragment.Left, fragment.Right), uint64(s.sentence.Rules[rule].LHS))
	}
	return flat.Pair(fragment.Left, fragment.Right)
}

// placeOf returns where the cell notes its winner among the candidates that end like the given one.
func (s *Search) placeOf(fragment lm.Fragment, state feature.State, rule int32) search.Place {
	key := s.keyOf(fragment, rule)
	if s.stateful && !s.final {
		key = flat.Mix(key, uint64(s.features.Key(state)))
	}
	return s.recombiner.PlaceOf(key)
}

// admit enters a candidate into the cell.
func (s *Search) admit(id int32) {
	c := &s.candidates[id]
	s.recombiner.Admit(s.placeOf(c.fragment, c.state, c.rule), id, c.score)
}

// standings returns the winners that reach the floor, best first, as complemented priorities.
func (s *Search) standings() []uint64 {
	order := s.order[:0]
	for _, winner := range s.recombiner.Winners {
		if winner.Score >= s.floor {
			order = append(order, ^chart.Priority(winner.Score, winner.ID))
		}
	}
	slices.Sort(order)
	s.order = order
	return order
}

// keep turns the winners of the cell into items, nodes and edges, best first.
func (s *Search) keep(span chart.Cell) {
	f, order := &s.Forest, s.standings()
	if s.guided {
		order = order[:min(len(order), s.limit)]
	}
	for _, priority := range order {
		id := chart.IDOf(^priority)
		best, firstEdge := &s.candidates[id], int32(len(f.Edges))
		for ; id != 0; id = s.recombiner.Rival(id) {
			c := &s.candidates[id]
			if c.score >= s.floor {
				arity := s.sentence.Rules[c.rule].Arity
				f.Edges = append(f.Edges, chart.Edge{Rule: c.rule, Tails: int32(len(f.Tails)), Arity: arity, Score: c.score})
				f.Tails = appendFew(f.Tails, s.fillers[c.fillers:c.fillers+arity])
			}
		}
		f.Nodes = append(f.Nodes, chart.Node{Start: span.Start, End: span.End, FirstEdge: firstEdge, LastEdge: int32(len(f.Edges)), Score: best.score})
		s.items = append(s.items, item{
			fragment: best.fragment, score: best.score, label: s.sentence.Rules[best.rule].LHS,
			Filler: feature.Filler{State: best.state, Span: s.span},
		})
	}
}

// chain links the items from first onwards, best first, as the given bin.
func (s *Search) chain(id, first int32) {
	p := &s.bins[id]
	order := s.order[:0]
	for i := int32(len(s.items)) - 1; i >= first; i-- {
		order = append(order, chart.Priority(s.items[i].score, i))
		if s.strict && s.items[i].label == grammar.Unknown && (p.wildcard == 0 || s.items[i].score >= s.items[p.wildcard].score) {
			p.wildcard = i
		}
	}
	if s.strict {
		s.resetLabelBits(id)
	}
	if len(s.sentence.Chart.Unary) > 0 { // otherwise they come from one round, in order
		slices.Sort(order)
	}
	for _, priority := range order {
		i := chart.IDOf(priority)
		it := &s.items[i]
		it.next[anyLabel], it.next[sameLabel], p.best = p.best, 0, i
		if s.strict {
			best := s.byLabel.At(flat.Pair(id, it.label))
			it.next[sameLabel] = *best
			if *best == 0 && it.label != grammar.Unknown {
				it.next[sameLabel] = p.wildcard
			}
			*best = i
			s.labelBits[id].add(it.label)
		}
	}
	s.order = order
}
