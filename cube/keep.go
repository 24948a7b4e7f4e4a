package cube

import (
	"slices"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/score"
)

// candidate is a rule on particular fillers, scored in full.
type candidate struct {
	fragment lm.Fragment
	score    float32
	label    grammar.Label
	rule     int32
	fillers  int32 // where they start in contest.fillers
	chain    int32 // along which its fillers advance
	rival    int32 // the next candidate that recombines with it
}

// contest recombines the candidates of a cell: those with the same state and
// label become one item, with the score of the best.
type contest struct {
	candidates []candidate
	fillers    []int32
	winnerOf   flat.Table // by state and label: 1 + a place in winners
	winners    []int32    // the best candidate of each
	crowded    int        // the number of winners at which to look at the limit again
	order      []uint64
}

func (c *contest) reset(limit int) {
	c.candidates, c.fillers, c.winners = append(c.candidates[:0], candidate{}), c.fillers[:0], c.winners[:0]
	c.winnerOf.Clear()
	c.crowded = limit + limit/2
}

func (c *contest) newCandidate(fragment lm.Fragment, total float32, label grammar.Label, rule int32, fillers int, chain int32) int32 {
	id := len(c.candidates)
	c.candidates = slices.Grow(c.candidates, 1)[:id+1]
	// Field by field: a literal would be built on the stack and copied, which stalls the processor.
	n := &c.candidates[id]
	n.fragment, n.score, n.label, n.rule, n.fillers, n.chain, n.rival = fragment, total, label, rule, int32(fillers), chain, 0
	return int32(id)
}

// appendFew is append for one or two ids, for which a loop beats a call of copy.
func appendFew(list, few []int32) []int32 {
	for _, id := range few { //nolint:staticcheck // the loop is the point
		list = append(list, id)
	}
	return list
}

// placeOf returns where the cell notes its winner for a state and label.
func (s *Search) placeOf(fragment lm.Fragment, label grammar.Label) *int32 {
	var key uint64
	if !s.final {
		key = flat.Pair(fragment.Left, fragment.Right)
	}
	if s.divided {
		key = flat.Mix(key, uint64(label))
	}
	return s.winnerOf.At(key)
}

// admit enters a candidate at its place.
func (c *contest) admit(place *int32, id int32) {
	if *place == 0 {
		c.winners = append(c.winners, id)
		*place = int32(len(c.winners))
		return
	}
	entered, winner := &c.candidates[id], &c.winners[*place-1]
	if best := &c.candidates[*winner]; entered.score > best.score {
		entered.rival, *winner = *winner, id
	} else {
		entered.rival, best.rival = best.rival, id
	}
}

// standings returns the winners that reach the floor, best first, as complemented priorities.
func (s *Search) standings() []uint64 {
	order := s.order[:0]
	for _, id := range s.winners {
		if total := s.candidates[id].score; total >= s.floor {
			order = append(order, ^chart.Priority(total, id))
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
		for id != 0 {
			c := &s.candidates[id]
			if c.score >= s.floor {
				arity := s.sentence.Rules[c.rule].Arity
				f.Edges = append(f.Edges, chart.Edge{Rule: c.rule, Tails: int32(len(f.Tails)), Arity: arity, Score: c.score})
				f.Tails = appendFew(f.Tails, s.fillers[c.fillers:c.fillers+arity])
			}
			if id = c.rival; s.options.Alternatives <= 1 {
				break
			}
		}
		f.Nodes = append(f.Nodes, chart.Node{Start: span.Start, End: span.End, FirstEdge: firstEdge, LastEdge: int32(len(f.Edges)), Score: best.score})
		s.items = append(s.items, item{fragment: best.fragment, score: best.score, label: best.label})
	}
}

// chain links the items from first onwards, best first, as the given pile.
func (s *Search) chain(id, first int32) {
	p := &s.piles[id]
	order := s.order[:0]
	for i := int32(len(s.items)) - 1; i >= first; i-- {
		order = append(order, chart.Priority(s.items[i].score, i))
		if s.strict && s.items[i].label == score.OOV && (p.wildcard == 0 || s.items[i].score >= s.items[p.wildcard].score) {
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
			if it.next[sameLabel] = *best; *best == 0 && it.label != score.OOV {
				it.next[sameLabel] = p.wildcard
			}
			*best = i
			s.labelBits[id].add(it.label)
		}
	}
	s.order = order
}
