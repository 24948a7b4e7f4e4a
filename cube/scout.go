package cube

import "math"

// scout is what the guided search learns before it starts, from an inside and
// an outside pass over the matches. Each counts as its best rule's score out of
// context, so the passes read no rule and probe no LM.
type scout struct {
	bests     []float32 // by cell
	lags      []float32 // by match: how far below its cell's best it is
	deficits  []float32 // by cell: how far below the best translation the best one through it is
	estimates []float32 // by side
	sides     []scoutedSide
	effort    effort
}

type scoutedSide struct {
	score float32
	arity int32
}

// hopeless is the score of a side with no rules. Many of them still sum to a finite number.
const hopeless = -1e30

func (s *Search) explore() {
	c := &s.sentence.Chart
	s.sides = s.sides[:0]
	added := s.features.Range()
	s.effort = newEffort(s.options.PopLimit, added.High)
	if !s.sentence.HasRules(fewRules) {
		s.effort.widen(boundless)
	} else {
		s.effort.widen(max(added.Spread-usualSpread, 0))
	}
	s.estimates = s.sentence.AppendBests(s.estimates[:0], hopeless)
	for id, side := range c.Sides {
		estimate := s.estimates[id]
		if side.Table >= 0 {
			estimate += (joinGain + added.Typical) * float32(side.Arity)
		} else if side.Arity > 0 {
			estimate += glueGain + joinGain*float32(side.Arity)
		}
		s.sides = append(s.sides, scoutedSide{estimate, side.Arity})
	}
	s.bests, s.deficits = s.bests[:0], s.deficits[:0]
	s.lags = append(s.lags[:0], make([]float32, len(c.Matches))...)
	for _, span := range c.Cells {
		best, lags := float32(lowest), s.lags[span.FirstMatch:span.LastMatch]
		for i, m := range c.Matches[span.FirstMatch:span.LastMatch] {
			side := s.sides[m.Side]
			for _, gap := range c.Gaps[m.Gaps : m.Gaps+side.arity] {
				side.score += s.bests[gap]
			}
			lags[i], best = side.score, max(best, side.score)
		}
		for i := range lags {
			lags[i] = best - lags[i]
		}
		s.bests, s.deficits = append(s.bests, best), append(s.deficits, math.MaxFloat32)
	}
	s.spreadDeficits()
}

func (s *Search) spreadDeficits() {
	c, reach := &s.sentence.Chart, s.effort.goal.reach
	s.deficits[len(c.Cells)-1] = 0
	for id := len(c.Cells) - 1; id >= 0; id-- {
		span := c.Cells[id]
		for match := span.FirstMatch; match < span.LastMatch; match++ {
			if deficit, m := s.deficits[id]+s.lags[match], c.Matches[match]; deficit <= reach {
				for _, gap := range c.Gaps[m.Gaps : m.Gaps+s.sides[m.Side].arity] {
					s.deficits[gap] = min(s.deficits[gap], deficit)
				}
			}
		}
	}
}
