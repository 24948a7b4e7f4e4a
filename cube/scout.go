package cube

import (
	"math"

	"github.com/stele-mt/stele/lm"
)

// Knobs are for experiments.
type Knobs struct {
	Beam, GoalBeam, Reach, GoalReach, Alpha, GoalAlpha, Optimism, Step, Pops, GoalPops, ScoutOptimism, RAlpha float32
}

// K is for experiments.
var K = Knobs{Beam: 6, GoalBeam: 8, Reach: 8, GoalReach: 9, Alpha: .5, GoalAlpha: .5, Optimism: 1.5, Step: 1, Pops: 200, GoalPops: 1000, ScoutOptimism: 100, RAlpha: 1}

// scout is what a first pass over the chart learns. It keeps one item a cell
// and tries one rule a match, but scores them in full.
type scout struct {
	bests    []item    // by cell
	lags     []float32 // by match: how far below its cell's best it is
	deficits []float32 // by cell: how far below the best translation the best one through it is
}

func (s *Search) explore() {
	c := &s.sentence.Chart
	s.bests = append(s.bests[:0], make([]item, len(c.Cells))...)
	s.lags = append(s.lags[:0], make([]float32, len(c.Matches))...)
	for id, span := range c.Cells {
		best := item{score: -math.MaxFloat32 / 4, fragment: lm.Sealed()}
		lags := s.lags[span.FirstMatch:span.LastMatch]
		for i, m := range c.Matches[span.FirstMatch:span.LastMatch] {
			lags[i] = best.score - 1e30
			if heads := s.sentence.Heads(m.Side); len(heads) > 0 {
				made := s.apply(s.sentence.Load(heads[0]), c.GapsOf(m), s.bests)
				if lags[i] = made.score; made.score > best.score {
					best = made
				}
			}
		}
		for i := range lags {
			lags[i] = best.score - lags[i]
		}
		s.bests[id] = best
	}
	s.deficits = s.deficits[:0]
	for range c.Cells {
		s.deficits = append(s.deficits, float32(math.Inf(1)))
	}
	s.deficits[len(c.Cells)-1] = 0
	for id := len(c.Cells) - 1; id >= 0; id-- {
		span := c.Cells[id]
		for match := span.FirstMatch; match < span.LastMatch; match++ {
			deficit := s.deficits[id] + s.lags[match]
			for _, gap := range c.GapsOf(c.Matches[match]) {
				s.deficits[gap] = min(s.deficits[gap], deficit)
			}
		}
	}
}

func (s *Search) guidedBudget(id int32) budget {
	d := s.deficits[id]
	b := budget{int(K.Pops), K.Beam - K.Alpha*d, K.Reach - K.RAlpha*d}
	if s.sentence.Chart.Cells[id].IsGoal() {
		b = budget{int(K.GoalPops), K.GoalBeam - K.GoalAlpha*d, K.GoalReach - K.RAlpha*d}
	}
	if b.reach < 0 {
		return budget{}
	}
	b.beam = max(b.beam, 0)
	return b
}
