package parallel

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

func TestForVisitsEachIndexOnceAndWorkersDoNotOverlap(t *testing.T) {
	for _, threads := range []int{0, 1, 5} {
		visits, busy := make([]int, 1000), make([]atomic.Bool, Threads(threads))
		check.OK(t, For(t.Context(), threads, len(visits), func(worker, index int) error {
			if busy[worker].Swap(true) {
				return errors.New("a worker overlaps itself")
			}
			visits[index]++
			runtime.Gosched()
			busy[worker].Store(false)
			return nil
		}))
		if slices.Min(visits) != 1 || slices.Max(visits) != 1 {
			t.Errorf("%d threads: %v", threads, visits)
		}
	}
	check.Fails(t, For(t.Context(), 3, 1<<30, func(_, index int) error { return failAt(index, 50) }), "failed")
}

func TestBlocksAndOrderedForCoverEachIndex(t *testing.T) {
	for n := range 10 {
		indices, emitted := make([]int, n), []int{}
		check.OK(t, Blocks(t.Context(), 3, n, 4, func(_, first, end int) {
			for index := first; index < end; index++ {
				indices[index] += index
			}
		}))
		check.OK(t, OrderedFor(t.Context(), 3, 1, n,
			func(_, index int) (int, error) { return index, nil },
			func(index int) error { emitted = append(emitted, index); return nil }))
		if !slices.Equal(indices, emitted) {
			t.Errorf("of %d indices, Blocks gave %v and OrderedFor %v", n, indices, emitted)
		}
	}
}

func failAt(job, bad int) error {
	if job == bad {
		return errors.New("failed")
	}
	return nil
}

func TestOrderedEmitsInOrderUpToTheFirstError(t *testing.T) {
	const jobs, window, never = 500, 4, -1
	for _, threads := range []int{1, 6} {
		for _, bad := range [][3]int{{never, never, never}, {100, never, never}, {never, 100, never}, {never, never, 100}} {
			var read atomic.Int64
			emitted := 0
			err := Ordered(t.Context(), threads, window,
				func() (int, bool, error) { job := int(read.Add(1)) - 1; return job, job < jobs, failAt(job, bad[0]) },
				func(_, job int) (int, error) {
					for range job % 7 {
						runtime.Gosched()
					}
					return job, failAt(job, bad[1])
				},
				func(job int) error {
					if ahead := int(read.Load()) - job; job != emitted || ahead > threads*window+2 {
						t.Errorf("job %d comes in place %d, with %d in flight", job, emitted, ahead)
					}
					if job != bad[2] {
						emitted++
					}
					return failAt(job, bad[2])
				})
			if failing := slices.Max(bad[:]) != never; failing != (err != nil) || failing && emitted != 100 || !failing && emitted != jobs {
				t.Errorf("%d threads, failures %v: %d results and %v", threads, bad, emitted, err)
			}
		}
	}
}

func TestOrderedDoesNotWaitForABlockedReader(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := Ordered(ctx, 2, 1,
		func() (int, bool, error) { cancel(); <-t.Context().Done(); return 0, false, nil },
		func(_, job int) (int, error) { return job, nil }, func(int) error { return nil })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
