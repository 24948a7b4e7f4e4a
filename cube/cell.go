package cube

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/lm"
)

// A cube is one match of a source side. Its axes are the side's ranked rules and
// the items of each gap, all of which are linked lists, so a candidate needs
// nothing but its rule and its fillers to find its neighbours.

type candidate struct {
	fragment lm.Fragment
	score    float32
	label    grammar.Label
	rule     int32
	fillers  int32 // where they start in cell.fillers
	chain    int32 // along which its fillers advance
	rival    int32 // the next candidate that recombines with it
}

// cell is the storage for filling one cell.
type cell struct {
	queue      chart.Queue
	candidates []candidate
	fillers    []int32
	visited    flat.Table
	winnerOf   flat.Table // by state and label: 1 + a place in winners
	winners    []int32    // the best candidate of each
	order      []uint64
	matches    []int32
	labels     []grammar.Label
	shuffler   rand.PCG

	beam, floor float32 // floor is beam below the best candidate so far
	final       bool    // the cell covers the whole sentence
}

func (s *Search) begin(beam float32) {
	s.queue, s.candidates, s.fillers, s.winners = s.queue[:0], append(s.candidates[:0], candidate{}), s.fillers[:0], s.winners[:0]
	s.visited.Clear()
	s.winnerOf.Clear()
	s.beam, s.floor = beam, float32(math.Inf(-1))
}

func (s *Search) fill(ctx context.Context, id int32, b budget) error {
	c := &s.sentence.Chart
	span := c.Cells[id]
	s.final = int(id) == len(c.Cells)-1
	s.begin(b.beam)
	for _, match := range s.matchesOf(id, b.reach) {
		m := c.Matches[match]
		s.seed(m.Side, c.GapsOf(m))
	}
	if _, err := s.drain(ctx, b.pops); err != nil {
		return err
	}
	first := int32(len(s.items))
	s.keep(span)
	if len(c.Unary) > 0 && !span.IsGoal() {
		if err := s.applyUnary(ctx, span, first, b); err != nil {
			return err
		}
	}
	s.chain(id, first)
	return nil
}

// matchesOf returns the matches of a cell that are within reach, in the order in which to queue them.
func (s *Search) matchesOf(id int32, reach float32) []int32 {
	span := s.sentence.Chart.Cells[id]
	matches := s.matches[:0]
	for match := span.FirstMatch; match < span.LastMatch; match++ {
		if reach > math.MaxFloat32 || s.lags[match] <= reach {
			matches = append(matches, match)
		}
	}
	if s.options.Shuffle != 0 {
		s.shuffler.Seed(s.options.Shuffle, flat.Pair(span.Start, span.End))
		for i := len(matches) - 1; i > 0; i-- {
			j := s.shuffler.Uint64() % uint64(i+1)
			matches[i], matches[j] = matches[j], matches[i]
		}
	}
	s.matches = matches
	return matches
}

// applyUnary applies the unary rules in rounds, each to the items of the round
// before, so that no node comes to depend on itself. The rounds share one budget.
func (s *Search) applyUnary(ctx context.Context, span chart.Cell, first int32, b budget) error {
	for round := 0; round < s.sentence.UnaryDepth && b.pops > 0 && int(first) < len(s.items); round++ {
		s.piles = append(s.piles, pile{})
		previous := [1]int32{int32(len(s.piles) - 1)}
		s.chain(previous[0], first)
		s.begin(b.beam)
		for _, side := range s.sentence.Chart.Unary {
			s.seed(side, previous[:])
		}
		pops, err := s.drain(ctx, b.pops)
		if err != nil {
			return err
		}
		b.pops -= pops
		first = int32(len(s.items))
		s.keep(span)
	}
	return nil
}

// seed queues the best corner of each cube that a side has over the given piles.
func (s *Search) seed(side int32, piles []int32) {
	var ceiling float32 // the sum of the best fillers, whatever their labels
	for _, id := range piles {
		if s.piles[id].best == 0 {
			return
		}
		ceiling += s.items[s.piles[id].best].score
	}
	chain := int32(anyLabel)
	if s.strict && s.sentence.Chart.Sides[side].Table >= 0 {
		chain = sameLabel
	}
heads:
	for _, head := range s.sentence.Heads(side) {
		r := &s.sentence.Rules[head]
		if r.Score+ceiling+s.optimism(r.Arity) < s.floor {
			return
		}
		at := len(s.fillers)
		for k, id := range piles {
			filler := s.piles[id].best
			if chain == sameLabel {
				if filler = s.bestWith(id, s.sentence.GapsOf(r)[k]); filler == 0 {
					s.fillers = s.fillers[:at]
					continue heads
				}
			}
			s.fillers = append(s.fillers, filler)
		}
		s.Seeds++
		if len(piles) == 0 && s.options.Textbook {
			s.admitAll(head)
		} else {
			s.offer(head, at, chain)
		}
	}
}

// optimism is the most that joining a rule to its fillers is expected to add.
func (s *Search) optimism(arity int32) float32 { return K.Optimism * float32(arity) }

func (s *Search) bestWith(pile int32, label grammar.Label) int32 {
	if best := s.byLabel.Get(flat.Pair(pile, label)); best != 0 {
		return best
	}
	return s.piles[pile].wildcard
}

// admitAll puts a list of rules without gaps straight into the cell.
func (s *Search) admitAll(rule int32) {
	for ; rule != 0; rule = s.sentence.Rules[rule].Next {
		s.admit(s.newCandidate(s.apply(s.sentence.Load(rule), nil, nil), rule, len(s.fillers), anyLabel))
	}
}

func (s *Search) newCandidate(made item, rule int32, fillers int, chain int32) int32 {
	s.candidates = append(s.candidates, candidate{
		fragment: made.fragment, score: made.score, label: made.label, rule: rule, fillers: int32(fillers), chain: chain,
	})
	return int32(len(s.candidates) - 1)
}

// offer scores a rule on the fillers from at onwards, and queues it if it is within the beam.
func (s *Search) offer(rule int32, at int, chain int32) {
	s.Pushes++
	made := s.apply(s.sentence.Load(rule), s.fillers[at:], s.items)
	if made.score < s.floor {
		s.fillers = s.fillers[:at]
		return
	}
	s.floor = max(s.floor, made.score-s.beam)
	s.queue.Push(made.score, s.newCandidate(made, rule, at, chain))
}

// drain pops candidates into the cell, and returns how many.
func (s *Search) drain(ctx context.Context, limit int) (int, error) {
	pops := 0
	for pops < limit && len(s.queue) > 0 {
		if pops%4096 == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		id := s.queue.Pop()
		if s.candidates[id].score < s.floor {
			break
		}
		s.admit(id)
		if pops++; pops < limit {
			s.offerNeighbors(id)
		}
	}
	s.Pops += int64(pops)
	return pops, nil
}

func (s *Search) offerNeighbors(id int32) {
	c := s.candidates[id]
	r := &s.sentence.Rules[c.rule]
	arity, nextRule := int(r.Arity), r.Next
	slack := c.score + K.Step*float32(min(arity, 1)) - s.floor
	if nextRule != 0 && r.Score-s.sentence.Rules[nextRule].Score <= slack {
		s.offerMoved(&c, nextRule, arity, -1, 0)
	}
	for k := range arity {
		filler := &s.items[s.fillers[int(c.fillers)+k]]
		if next := filler.next[c.chain&1]; next != 0 && filler.score-s.items[next].score <= slack {
			s.offerMoved(&c, c.rule, arity, k, next)
		}
	}
}

// offerMoved offers c with the given rule and with filler in gap k, unless that was done before.
func (s *Search) offerMoved(c *candidate, rule int32, arity, moved int, filler int32) {
	at, key := len(s.fillers), uint64(rule)
	for k := range arity {
		id := s.fillers[int(c.fillers)+k]
		if k == moved {
			id = filler
		}
		s.fillers, key = append(s.fillers, id), flat.Mix(key, uint64(id))
	}
	if visited := s.visited.At(key); *visited == 0 {
		*visited = 1
		s.offer(rule, at, c.chain)
	} else {
		s.fillers = s.fillers[:at]
	}
}

// admit recombines a candidate with those that have its state and label.
func (s *Search) admit(id int32) {
	c := &s.candidates[id]
	var key uint64
	if !s.final {
		key = flat.Pair(c.fragment.Left, c.fragment.Right)
	}
	// A distribution keeps items apart only when the search is to be exact.
	if s.sentence.Labeled && (!s.sentence.Preferring() || s.options.PopLimit == 0) {
		key = flat.Mix(key, uint64(c.label))
	}
	place := s.winnerOf.At(key)
	if *place == 0 {
		s.winners = append(s.winners, id)
		*place = int32(len(s.winners))
		return
	}
	winner := &s.winners[*place-1]
	if best := &s.candidates[*winner]; c.score > best.score {
		c.rival, *winner = *winner, id
	} else {
		c.rival, best.rival = best.rival, id
	}
}

