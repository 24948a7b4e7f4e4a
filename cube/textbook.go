package cube

import (
	"context"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/internal/flat"
)

// frontier is the queue of textbook cube pruning (Chiang 2007). A cube's axes
// are linked lists, so a candidate's rule and fillers lead to its neighbours.
type frontier struct {
	queue     chart.Queue
	visited   flat.Table
	postponed []cubes // the queue holds -1 for the first, -2 for the second, ...
}

// Under strict matching a side can have thousands of cubes, one for each tuple
// of gap labels. They are started in batches, each when the queue has come down
// to the best score that it can be expected to hold.
const firstBatch = 32

func (s *Search) postpone(c cubes, ceiling float32) {
	s.postponed = append(s.postponed, c)
	s.queue.Push(ceiling, -int32(len(s.postponed)))
}

// queueCube queues the best corner of a cube. Rules without gaps enter the cell
// at once, outside the pop limit.
func (s *Search) queueCube(head, chain int32) {
	if len(s.corner) > 0 {
		s.fillers = appendFew(s.fillers, s.corner)
		s.offer(head, len(s.fillers)-len(s.corner), chain)
		return
	}
	for rule := head; rule != 0; rule = s.sentence.Rules[rule].Next {
		fragment, total, state := s.apply(rule, nil)
		s.admit(s.newCandidate(fragment, total, state, rule, len(s.fillers), chain))
	}
}

// offer scores a rule on the fillers from at onwards, and queues it.
func (s *Search) offer(rule int32, at int, chain int32) {
	fragment, total, state := s.apply(rule, s.fillers[at:])
	s.queue.Push(total, s.newCandidate(fragment, total, state, rule, at, chain))
}

// drain pops candidates into the cell, and returns how many.
func (s *Search) drain(ctx context.Context) (int, error) {
	for pops := 0; ; {
		if pops%4096 == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		if pops == s.limit || len(s.queue) == 0 {
			return pops, nil
		}
		id := s.queue.Pop()
		if id < 0 {
			s.seed(s.postponed[-1-id])
			continue
		}
		pops++
		c := &s.candidates[id]
		s.admit(id)
		s.offerNeighbors(c.rule, int(c.fillers), c.chain)
	}
}

func (s *Search) offerNeighbors(rule int32, fillers int, chain int32) {
	r := &s.sentence.Rules[rule]
	arity := int(r.Arity)
	if r.Next != 0 {
		s.offerMoved(r.Next, s.fillers[fillers:fillers+arity], -1, 0, chain)
	}
	for k := range arity {
		if next := s.items[s.fillers[fillers+k]].next[chain&1]; next != 0 {
			s.offerMoved(rule, s.fillers[fillers:fillers+arity], k, next, chain)
		}
	}
}

// offerMoved offers a rule on the given fillers, with another in the gap moved, unless that was done before.
func (s *Search) offerMoved(rule int32, fillers []int32, moved int, other, chain int32) {
	at, key := len(s.fillers), uint64(rule)
	for k, id := range fillers {
		if k == moved {
			id = other
		}
		s.fillers, key = append(s.fillers, id), flat.Mix(key, uint64(id))
	}
	if visited := s.visited.At(key); *visited == 0 {
		*visited = 1
		s.offer(rule, at, chain)
	} else {
		s.fillers = s.fillers[:at]
	}
}
