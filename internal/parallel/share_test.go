package parallel

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
)

// idleThreads holds one token for each.
type idleThreads chan struct{}

func newIdleThreads(n int) idleThreads {
	threads := make(idleThreads, n)
	for range n {
		threads.GiveBack()
	}
	return threads
}

func (t idleThreads) GiveBack() { t <- struct{}{} }

func (t idleThreads) TryTake() bool {
	select {
	case <-t:
		return true
	default:
		return false
	}
}

func TestShareGivesTheSameOnAnyNumberOfThreads(t *testing.T) {
	for idle := range 5 {
		threads, visits := newIdleThreads(idle), make([]int, 100)
		err := Share(WithLender(t.Context(), threads), len(visits), func(i int) error {
			visits[i]++
			if i >= 60 {
				return fmt.Errorf("at %d", i)
			}
			return nil
		})
		if fmt.Sprint(err) != "at 60" || slices.Min(visits[:61]) != 1 || slices.Max(visits) != 1 || len(threads) != idle {
			t.Errorf("%d idle threads: got %v and %v, with %d given back", idle, err, visits, len(threads))
		}
	}
}

func TestShareUsesIdleThreadsAndPassesOnTheirPanics(t *testing.T) {
	threads := newIdleThreads(2)
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "all three ran at once") || len(threads) != 2 {
			t.Errorf("got %s, with %d threads given back", cause, len(threads))
		}
	}()
	var started sync.WaitGroup
	started.Add(3)
	_ = Share(WithLender(t.Context(), threads), 3, func(int) error {
		started.Done()
		started.Wait()
		panic("all three ran at once")
	})
}
