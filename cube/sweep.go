package cube

import (
	"math"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/lm"
)

// The guided search needs no queue. It knows, nearly from the start, how low a
// cell's candidates may score, so it sweeps each cube in nested loops: over the
// rules, then over the items of each gap in target order. An outer loop does
// its share of the LM's work once for all the inner ones.
//
// Each loop tracks its gain: the most that the rest of a candidate has added to
// a member's own score, fading a little with each member. It stops when that
// would not lift the next member to the floor.

const lowest = -math.MaxFloat32

// sweep is the cube being swept.
type sweep struct {
	rule      int32
	parts     []lm.Fragment
	applied   *feature.Application // of the rule, if the search is stateful
	along     int32                // the chain that the fillers advance along
	chosen    []int32              // the current filler of each gap
	itemSlack float32
}

func (s *Search) sweepCube(head, chain int32, lag float32) {
	s.along, s.chosen = chain, appendFew(s.chosen[:0], s.corner)
	handicap := lagShare * s.effort.boldness * lag
	s.itemSlack = s.slack - handicap
	slack := s.ruleSlack - handicap
	if len(s.corner) == 0 {
		slack = 0 // a rule without gaps gains nothing
	}
	gain := float32(lowest)
	for s.rule = head; ; {
		r := s.sentence.Load(s.rule)
		s.parts = s.sentence.Parts[r.Parts:r.EndParts]
		if s.stateful {
			s.applied = s.sentence.Application(s.rule, s.span)
		}
		var best float32
		switch {
		case s.parts[0].Left == 0:
			best = s.sweepGap(0, lm.Fragment{}, r.Score)
		case len(s.parts) > 1:
			best = s.sweepGap(1, s.parts[0], r.Score)
		default:
			best = s.finish(s.parts[0], r.Score)
		}
		gain = max(gain-ruleFade, best-r.Score)
		s.rule = r.Next
		if s.rule == 0 || s.sentence.Rules[s.rule].Score+gain+slack < s.floor {
			return
		}
	}
}

// sweepGap tries the fillers of the gap at the given part, after the parts
// before it have given prefix and base. It returns the best whole score.
func (s *Search) sweepGap(at int, prefix lm.Fragment, base float32) float32 {
	gap, next := s.parts[at].Right, at+1
	var words lm.Fragment
	if next < len(s.parts) && s.parts[next].Left != 0 {
		words = s.parts[next]
		next++
	}
	best, gain := float32(lowest), float32(lowest)
	id := s.corner[gap]
	for filler := &s.items[id]; ; {
		fragment, total := filler.fragment, base+filler.score
		var change float32
		if at > 0 {
			fragment, change = s.joiner.Join(prefix, fragment)
			total += change
		}
		if words.Left != 0 {
			fragment, change = s.joiner.Join(fragment, words)
			total += change
		}
		s.chosen[gap] = id
		if next < len(s.parts) {
			total = s.sweepGap(next, fragment, total)
		} else if total >= s.floor || s.stateful {
			total = s.finish(fragment, total)
		}
		best, gain = max(best, total), max(gain-itemFade, total-filler.score)
		id = filler.next[s.along&1]
		filler = &s.items[id]
		if id == 0 || filler.score+gain+s.itemSlack < s.floor {
			return best
		}
	}
}

// finish adds the stateful features' share to a candidate's score, and admits it if it
// reaches the floor. It returns what the candidate is worth to the loops.
func (s *Search) finish(fragment lm.Fragment, total float32) float32 {
	var state feature.State
	if s.stateful {
		var change float32
		state, change = s.applyFeatures(s.applied, s.chosen)
		total += change
	}
	if total < s.floor {
		return total
	}
	s.floor = max(s.floor, total-s.beam)
	place := s.placeOf(fragment, state, s.rule)
	worth := total
	if winner := s.recombiner.WinnerAt(place); winner != nil && winner.Score >= total {
		worth -= lossShare * s.effort.boldness * (winner.Score - total)
		if !s.alternatives {
			return worth
		}
	}
	at := len(s.fillers)
	s.fillers = appendFew(s.fillers, s.chosen)
	s.recombiner.Admit(place, s.newCandidate(fragment, total, state, s.rule, at, s.along), total)
	if len(s.recombiner.Winners) > s.crowded {
		s.raiseFloor()
	}
	return worth
}

// raiseFloor keeps a crowded cell to its limit.
func (s *Search) raiseFloor() {
	if order := s.standings(); len(order) >= s.limit {
		s.floor = s.candidates[chart.IDOf(^order[s.limit-1])].score
	}
	s.crowded = len(s.recombiner.Winners) + s.limit/2
}
