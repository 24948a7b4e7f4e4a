package cube

import (
	"math"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/search"
	"github.com/stele-mt/stele/lm"
)

// The guided search needs no queue. It knows, nearly from the start, how low a
// cell's candidates may score, so it sweeps each cube in nested loops: over the
// rules, then over the items of each gap in target order. An outer loop does
// its share of the LM's work once for all the inner ones.
//
// Each loop tracks its gain: the most that the rest of a candidate has added to a
// member's own score. A few members say little about the next, so the loop mixes
// that gain with a prior. It stops when the mixture would not lift the next member to the floor.

const lowest = -math.MaxFloat32

// sweep is the cube being swept.
type sweep struct {
	rule      int32
	parts     []lm.Fragment
	applied   *feature.Application // of the rule, if the search is stateful
	along     int32                // the chain that the fillers advance along
	chosen    []int32              // the current filler of each gap
	itemSlack float32
	// mostAdded and usuallyAdded stand for the stateful features, which are not run on a hopeless candidate.
	mostAdded, usuallyAdded float32
}

func (s *Search) sweepCube(head, chain int32, lag float32) {
	s.along, s.chosen = chain, appendFew(s.chosen[:0], s.corner)
	s.itemSlack = s.slack - lagShare*lag
	fillers, gaps := s.plusCorner(0), float32(len(s.corner))
	s.mostAdded, s.usuallyAdded = s.beams.features.High*max(gaps, 1), s.beams.features.Typical*gaps
	var prior float32 // a rule without gaps gains nothing
	if len(s.corner) > 0 {
		prior = (1-trust)*fillers + rulePrior*gaps + s.itemSlack + ruleSlack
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
			best = s.sweepGap(0, lm.Fragment{}, r.Score, fillers)
		case len(s.parts) > 1:
			best = s.sweepGap(1, s.parts[0], r.Score, fillers)
		default:
			best = s.finish(s.parts[0], r.Score)
		}
		if best-r.Score > gain {
			gain = best - r.Score
		}
		s.rule = r.Next
		if s.rule == 0 || s.sentence.Rules[s.rule].Score+trust*gain+prior < s.floor {
			return
		}
	}
}

// sweepGap tries the fillers of the gap at the given part, after the parts before it
// have given prefix and base. fillers sums the best scores of this and the later gaps.
// It returns the best whole score.
func (s *Search) sweepGap(at int, prefix lm.Fragment, base, fillers float32) float32 {
	gap, next := s.parts[at].Right, at+1
	var words lm.Fragment
	if next < len(s.parts) && s.parts[next].Left != 0 {
		words = s.parts[next]
		next++
	}
	id, isLast := s.corner[gap], next == len(s.parts)
	filler := &s.items[id]
	later := fillers - filler.score
	prior := (1-trust)*(base+later) + itemPrior*float32(len(s.parts)-max(at, 1)) + s.itemSlack
	best, gain := float32(lowest), float32(lowest)
	for {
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
		switch {
		case !isLast:
			total = s.sweepGap(next, fragment, total, later)
		case total+s.mostAdded >= s.floor:
			total = s.finish(fragment, total)
		default:
			total += s.usuallyAdded
		}
		if total > best {
			best = total
		}
		gain -= fade
		if total-filler.score > gain {
			gain = total - filler.score
		}
		id = filler.next[s.along&1]
		filler = &s.items[id]
		if id == 0 || filler.score+trust*gain+prior < s.floor {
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
	if total-s.beam > s.floor {
		s.floor = total - s.beam
	}
	// The leader is the best candidate that differs from this one in no more than the features' state.
	key := s.keyOf(fragment, s.rule)
	var leader, place search.Place
	if !s.stateful || s.final {
		leader = s.recombiner.PlaceOf(key)
		place = leader
	} else {
		leader = s.leaders.At(key)
		place = leader
		if best := s.recombiner.WinnerAt(leader); best == nil || best.Score-total <= stateShare*s.beams.features.Spread {
			place = s.placeOf(fragment, state, s.rule)
		}
	}
	best, worth := s.recombiner.WinnerAt(leader), total
	leads := best == nil || total > best.Score
	if !leads {
		worth -= lossShare * (best.Score - total)
	}
	if winner := s.recombiner.WinnerAt(place); winner != nil && winner.Score >= total && !s.alternatives {
		return worth
	}
	at := len(s.fillers)
	s.fillers = appendFew(s.fillers, s.chosen)
	s.recombiner.Admit(place, s.newCandidate(fragment, total, state, s.rule, at, s.along), total)
	if leads {
		*leader = *place
	}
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
