package cube

import (
	"math"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/internal/flat"
)

// Before the guided search starts, it runs a Viterbi inside and outside pass over the
// chart. Each match counts as the score of its best rule out of context, so the passes
// read no rule and probe no LM. They give each match a lag, its distance below the
// best match of its cell, and each cell a deficit, the distance of the best translation
// through it below the best of all. The outside pass also decides what is searched at all.

type estimates struct {
	sideScores []float32
	inside     []float32 // by cell
	deficits   []float32 // by cell; skipped if the search leaves it empty
	isNeeded   []bool    // by cell: the best match of a searched cell has it as a gap
	lags       []float32 // by match; skipped if it is not tried
}

const (
	// hopeless is the score of a side with no rules. Many of them still sum to a finite number.
	hopeless = -1e30
	skipped  = math.MaxFloat32
)

func (s *Search) estimateInside(typicalGain float32) {
	c := &s.sentence.Chart
	s.sideScores = s.sentence.AppendBests(s.sideScores[:0], hopeless)
	for id, side := range c.Sides {
		if side.Table >= 0 {
			s.sideScores[id] += (joinGain + typicalGain) * float32(side.Arity)
		} else if side.Arity > 0 {
			s.sideScores[id] += glueGain + joinGain*float32(side.Arity)
		}
	}
	s.inside, s.lags = flat.Resized(s.inside, len(c.Cells)), flat.Resized(s.lags, len(c.Matches))
	for id, cell := range c.Cells {
		best, lags := float32(lowest), s.lags[cell.FirstMatch:cell.LastMatch]
		for i, m := range c.Matches[cell.FirstMatch:cell.LastMatch] {
			score := s.sideScores[m.Side]
			for _, gap := range c.GapsOf(m) {
				score += s.inside[gap]
			}
			if lags[i] = score; score > best {
				best = score
			}
		}
		for i := range lags {
			lags[i] = best - lags[i]
		}
		s.inside[id] = best
	}
}

func (s *Search) estimateOutside() {
	c := &s.sentence.Chart
	s.deficits, s.isNeeded = flat.Resized(s.deficits, len(c.Cells)), flat.Zeroed(s.isNeeded, len(c.Cells))
	for id := range s.deficits {
		s.deficits[id] = skipped
	}
	s.deficits[len(c.Cells)-1], s.isNeeded[len(c.Cells)-1] = 0, true
	for id := len(c.Cells) - 1; id >= 0; id-- {
		cell, deficit := c.Cells[id], s.deficits[id]
		if deficit == skipped {
			continue
		}
		if beam := s.beams.of(cell, deficit); beam >= 0 || s.isNeeded[id] {
			s.passDown(cell, deficit, beam)
		} else {
			s.deficits[id] = skipped
		}
	}
}

// passDown chooses the matches of a cell to try, and gives their gaps deficits.
func (s *Search) passDown(cell chart.Cell, deficit, beam float32) {
	c, reach := &s.sentence.Chart, beam+matchMargin
	if cell.IsGoal() {
		reach = skipped
	}
	for match := cell.FirstMatch; match < cell.LastMatch; match++ {
		lag, m := s.lags[match], c.Matches[match]
		if lag > 0 && matchShare*lag+gapCost*float32(c.Sides[m.Side].Arity) > reach {
			s.lags[match] = skipped
			continue
		}
		for _, gap := range c.GapsOf(m) {
			if deficit+lag < s.deficits[gap] {
				s.deficits[gap] = deficit + lag
			}
			if lag == 0 {
				s.isNeeded[gap] = true
			}
		}
	}
}
