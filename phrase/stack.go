package phrase

import (
	"context"
	"slices"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/search"
	"github.com/stele-mt/stele/lm"
)

// candidate is one cell of a move's cube.
type candidate struct {
	fragment               lm.Fragment
	score, estimate        float32 // so far, and of a whole translation
	move, previous, option int32
	state                  feature.State
}

// stack is the storage for filling one stack.
type stack struct {
	incoming   []move
	queue      chart.Queue
	candidates []candidate
	recombiner search.Recombiner
	worst      chart.Queue
	// seen holds the cells queued or 1 + the index of a move's key in placeFloors, and afterwards the places.
	seen        flat.Table
	order       []uint64
	placeFloors []float32

	top, floor float32 // the best estimate, and the least that is admitted
	final      bool
}

// fill makes the stack that covers the given number of words.
func (s *Search) fill(ctx context.Context, done int32) error {
	s.incoming, s.final = s.moves[done], done == s.words
	s.queue, s.worst = s.queue[:0], s.worst[:0]
	s.candidates = append(s.candidates[:0], candidate{})
	s.top, s.floor = impossible, -unlimited
	s.recombiner.Reset(s.options.Alternatives())
	s.seen.Clear()
	s.placeFloors = s.placeFloors[:0]
	run := s.pop
	if s.options.Beamed() || s.options.Exhaustive() {
		run = s.sweep
	}
	if err := run(ctx); err != nil {
		return err
	}
	s.keep()
	return nil
}

// checkEvery is how many moves or pops pass between looks at the context.
const checkEvery = 1024

// sweep takes the cubes best first, and in each all the cells that the LM could
// still lift into the stack. It needs no queue of cells, and most moves are never opened.
func (s *Search) sweep(ctx context.Context) error {
	for id := range s.incoming {
		s.queue.Push(s.promise(&s.incoming[id]), int32(id))
	}
	for opened := 0; len(s.queue) > 0; opened++ {
		if opened%checkEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		id := s.queue.Pop()
		if s.promise(&s.incoming[id])+s.budget.optimism < s.floor {
			break
		}
		s.sweepCube(id)
	}
	return nil
}

func (s *Search) sweepCube(id int32) {
	m := &s.incoming[id]
	at := s.seen.At(m.key)
	if *at == 0 {
		s.placeFloors = append(s.placeFloors, -unlimited)
		*at = int32(len(s.placeFloors))
	}
	sp, placeFloor := &s.spans[m.span], &s.placeFloors[*at-1]
	options, hope, floor := s.optionList[sp.first:sp.last], m.outlook+s.budget.optimism, max(s.floor, *placeFloor)
	for previous := s.placeList[m.place].best; previous != 0; previous = s.hypotheses[previous].next {
		h := &s.hypotheses[previous]
		if h.promise+m.cost+hope+options[0].ceiling < floor {
			return
		}
		base := s.base(m, h) + hope + s.optionList[h.option].lookahead
		for i := range options {
			o := &options[i]
			if base+o.ceiling < floor {
				break
			}
			if base+o.score+o.Backward.At(m.turn.Backward)+o.ahead[m.turn.ahead&1] < floor {
				continue
			}
			if c := s.extend(id, previous, sp.first+int32(i)); c.estimate >= floor {
				s.candidates = append(s.candidates, c)
				s.tighten(c.estimate, s.admit(int32(len(s.candidates)-1)))
				*placeFloor = max(*placeFloor, c.estimate-s.budget.placeBeam)
				floor = max(s.floor, *placeFloor)
			}
		}
	}
}

// tighten raises the floor for a candidate that was admitted.
func (s *Search) tighten(estimate float32, isNew bool) {
	s.floor = max(s.floor, estimate-s.budget.beam)
	if !isNew || s.options.Exhaustive() {
		return
	}
	s.worst.Push(-estimate, int32(len(s.candidates)-1))
	if len(s.worst) > s.budget.size {
		s.floor = max(s.floor, s.candidates[s.worst.Pop()].estimate)
	}
}

// pop is cube pruning as Huang and Chiang (2007) have it.
func (s *Search) pop(ctx context.Context) error {
	for id, m := range s.incoming {
		s.offer(int32(id), s.placeList[m.place].best, s.spans[m.span].first)
	}
	for pops := 0; pops < s.budget.size && len(s.queue) > 0; pops++ {
		if pops%checkEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		id := s.queue.Pop()
		s.admit(id)
		c := s.candidates[id]
		if next := s.hypotheses[c.previous].next; next != 0 {
			s.offer(c.move, next, c.option)
		}
		if c.option+1 < s.spans[s.incoming[c.move].span].last {
			s.offer(c.move, c.previous, c.option+1)
		}
	}
	return nil
}

func (s *Search) offer(move, previous, option int32) {
	if seen := s.seen.At(flat.Mix(uint64(move), flat.Pair(previous, option))); *seen == 0 {
		*seen = 1
		c := s.extend(move, previous, option)
		s.queue.Push(c.estimate, int32(len(s.candidates)))
		s.candidates = append(s.candidates, c)
	}
}

// base returns the score of a hypothesis after a move, but for the option.
func (s *Search) base(m *move, h *hypothesis) float32 {
	return h.score + m.cost + s.optionList[h.option].Forward.At(m.turn.Forward)
}

func (s *Search) extend(move, previous, option int32) candidate {
	m, h, o := &s.incoming[move], &s.hypotheses[previous], &s.optionList[option]
	fragment, change := s.joiner.Join(h.fragment, o.fragment)
	score := s.base(m, h) + o.score + o.Backward.At(m.turn.Backward) + change
	var state feature.State
	if s.stateful {
		state, change = s.applyFeatures(m, h, o)
		score += change
	}
	estimate := score + m.outlook + o.ahead[m.turn.ahead&1]
	if s.final {
		_, change = s.joiner.Join(fragment, s.endFragment)
		score += change
		estimate = score
	}
	return candidate{fragment, score, estimate, move, previous, option, state}
}

// applyFeatures runs the stateful features on the glue rule that adds an option to a hypothesis.
func (s *Search) applyFeatures(m *move, h *hypothesis, o *option) (feature.State, float32) {
	p, features := &s.placeList[m.place], s.sentence.Features
	a := s.sentence.Application(s.glueRules[0], s.spans[m.span].words())
	a.Fillers = append(a.Fillers, feature.Filler{State: h.state, Span: feature.Span{Start: int16(p.start), End: int16(p.end)}}, feature.Filler{State: o.state, Span: a.Span})
	state, score := features.Apply(a)
	if s.final {
		_, ending := features.Apply(s.Ending(feature.Filler{State: state, Span: a.Span}))
		score += ending
	}
	return state, score
}

// admit recombines a candidate with those that have its future, and reports whether there were none.
func (s *Search) admit(id int32) bool {
	c := &s.candidates[id]
	var key uint64
	if !s.final {
		key = flat.Mix(s.incoming[c.move].key+s.optionList[c.option].Signature, uint64(c.fragment.Right))
		if s.stateful {
			key = flat.Mix(key, uint64(s.sentence.Features.Key(c.state)))
		}
	}
	return s.recombiner.Admit(s.recombiner.PlaceOf(key), id, c.score)
}

// keep turns the winners into hypotheses, places and nodes, each best first.
func (s *Search) keep() {
	s.order = s.order[:0]
	for _, winner := range s.recombiner.Winners {
		if estimate := s.candidates[winner.ID].estimate; estimate >= s.floor {
			s.order, s.top = append(s.order, chart.Priority(estimate, winner.ID)), max(s.top, estimate)
		}
	}
	slices.Sort(s.order)
	s.seen.Clear()
	s.firstPlace = int32(len(s.placeList))
	for _, priority := range slices.Backward(s.order) {
		c := &s.candidates[chart.IDOf(priority)]
		m, id := &s.incoming[c.move], int32(len(s.hypotheses))
		promise := c.score + s.optionList[c.option].ahead[m.turn.ahead&1]
		at := s.seen.At(m.key)
		if *at == 0 {
			*at = s.addPlace(m)
			s.placeList[*at].best = id
		} else if p := &s.placeList[*at]; s.hypotheses[p.best].promise-promise <= s.budget.placeBeam {
			s.hypotheses[p.worst].next = id
		} else {
			continue
		}
		s.placeList[*at].worst = id
		s.hypotheses = append(s.hypotheses, hypothesis{fragment: c.fragment, score: c.score, promise: promise, option: c.option, state: c.state})
		s.addNode(chart.IDOf(priority))
	}
}

// addNode adds a node without a span, since its words need not be adjacent.
func (s *Search) addNode(id int32) {
	f := &s.Forest
	node := chart.Node{FirstEdge: int32(len(f.Edges)), Score: s.candidates[id].score}
	for ; id != 0; id = s.recombiner.Rival(id) {
		c, rule := &s.candidates[id], s.glueRules[0]
		if s.incoming[c.move].entry.opens {
			rule = s.glueRules[1]
		}
		f.Edges = append(f.Edges, chart.Edge{Rule: rule, Tails: int32(len(f.Tails)), Arity: 2, Score: c.score})
		f.Tails = append(f.Tails, s.nodeOf(c.previous), c.option)
	}
	node.LastEdge = int32(len(f.Edges))
	f.Nodes = append(f.Nodes, node)
}
