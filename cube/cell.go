package cube

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/flat"
)

// cell is the storage for filling one cell.
type cell struct {
	budget
	floor float32 // no candidate below it is kept; it rises as better ones turn up
	final bool    // the cell covers the whole sentence
	span  feature.Span

	matches  []int32
	corner   []int32  // the best filler of each gap of a cube
	previous [1]int32 // the bin of the last round of unary rules
	shuffler rand.PCG
	candidateSet
}

func (s *Search) begin(b budget) {
	s.budget, s.floor = b, float32(math.Inf(-1))
	s.reset(b.limit, s.alternatives)
	s.queue, s.postponed = s.queue[:0], s.postponed[:0]
	s.visited.Clear()
}

func (s *Search) fill(ctx context.Context, id int32, b budget) error {
	c := &s.sentence.Chart
	span := c.Cells[id]
	s.final, s.span = int(id) == len(c.Cells)-1, s.sentence.Span(span.Start, span.End)
	s.begin(b)
	for _, match := range s.matchesOf(span) {
		m := c.Matches[match]
		var lag float32
		if s.guided {
			lag = s.lags[match]
		}
		s.seed(cubes{side: m.Side, bins: c.GapsOf(m), lag: lag})
	}
	if _, err := s.drain(ctx); err != nil {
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

// matchesOf returns the matches of a cell that are worth trying, in the order in which to try them.
func (s *Search) matchesOf(span chart.Cell) []int32 {
	matches := s.matches[:0]
	for match := span.FirstMatch; match < span.LastMatch; match++ {
		if !s.guided || s.lags[match] != skipped {
			matches = append(matches, match)
		}
	}
	if s.options.Shuffle {
		s.shuffler.Seed(s.shuffleSeed, flat.Pair(span.Start, span.End))
		for i := len(matches) - 1; i > 0; i-- {
			j := s.shuffler.Uint64() % uint64(i+1)
			matches[i], matches[j] = matches[j], matches[i]
		}
	}
	// The likeliest match goes first, so that the floor is high from the start.
	for i := 0; s.guided && i < len(matches); i++ {
		if s.lags[matches[i]] == 0 {
			matches[0], matches[i] = matches[i], matches[0]
			break
		}
	}
	s.matches = matches
	return matches
}

// applyUnary applies the unary rules in rounds, each to the items of the round
// before, so that no node comes to depend on itself. The rounds share one limit.
func (s *Search) applyUnary(ctx context.Context, span chart.Cell, first int32, b budget) error {
	for round := 0; round < s.sentence.UnaryDepth && b.limit > 0 && int(first) < len(s.items); round++ {
		s.bins = append(s.bins, bin{})
		s.previous[0] = int32(len(s.bins) - 1)
		s.chain(s.previous[0], first)
		s.begin(b)
		for _, side := range s.sentence.Chart.Unary {
			s.seed(cubes{side: side, bins: s.previous[:]})
		}
		pops, err := s.drain(ctx)
		if err != nil {
			return err
		}
		first = int32(len(s.items))
		s.keep(span)
		b.limit -= max(pops, len(s.items)-int(first))
	}
	return nil
}

// cubes are those that a side has over some bins: one for each of its lists of rules.
type cubes struct {
	side  int32
	bins  []int32
	lag   float32
	done  int  // how many have been started
	alone bool // only the next one is meant
}

// seed starts on the cubes, best first, until the next cannot reach the floor.
func (s *Search) seed(c cubes) {
	s.corner = s.corner[:0]
	for _, id := range c.bins {
		best := s.bins[id].best
		if best == 0 {
			return
		}
		s.corner = append(s.corner, best)
	}
	heads, ceiling := s.sentence.Heads(c.side), s.ceiling()
	if s.strict && len(c.bins) > 0 && s.sentence.Chart.Sides[c.side].Table >= 0 {
		s.seedByLabels(c, heads, ceiling)
		return
	}
	for _, head := range heads {
		if s.sentence.Rules[head].Score+ceiling < s.floor {
			return
		}
		s.start(head, anyLabel, c.lag)
	}
}

// ceiling is the most that the fillers in s.corner are expected to add to a rule.
func (s *Search) ceiling() float32 { return s.plusCorner(s.optimism * float32(len(s.corner))) }

// plusCorner adds the scores of the fillers in s.corner to sum.
func (s *Search) plusCorner(sum float32) float32 {
	for _, id := range s.corner {
		sum += s.items[id].score
	}
	return sum
}

// start searches the cube of a list of rules, from s.corner along a chain.
func (s *Search) start(head, chain int32, lag float32) {
	if s.guided {
		s.sweepCube(head, chain, lag)
	} else {
		s.queueCube(head, chain)
	}
}
