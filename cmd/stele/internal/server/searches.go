package server

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/stele-mt/stele/internal/parallel"
)

// tokens holds one for everything of a kind that is under way.
type tokens chan struct{}

func (t tokens) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t tokens) TryTake() bool {
	select {
	case t <- struct{}{}:
		return true
	default:
		return false
	}
}

func (t tokens) GiveBack() { <-t }

// errOutOfMemory is the error of a search that the watchdog stopped.
var errOutOfMemory = errors.New("the search was stopped for want of memory")

// searches shares the threads among requests, first come first served, and lets
// the watchdog stop what runs on them.
type searches struct {
	threads tokens
	retries tokens        // stopped searches are tried again one at a time
	started chan struct{} // wakes the watchdog

	starting sync.RWMutex // the watchdog locks it to keep new searches waiting
	mutex    sync.Mutex
	running  map[*search]bool // whether each is a second try
}

type search struct {
	stop  context.CancelCauseFunc
	ended chan struct{}
}

func newSearches(threads int) searches {
	return searches{threads: make(tokens, threads), retries: make(tokens, 1), started: make(chan struct{}, 1), running: map[*search]bool{}}
}

// run calls work on a thread, and once more if the watchdog stops it. If that
// stops it again, work needs more memory than there is: the error is errOutOfMemory.
func (s *searches) run(ctx context.Context, work func(context.Context) error) error {
	if err := s.try(ctx, false, work); !errors.Is(err, errOutOfMemory) {
		return err
	}
	if err := s.retries.take(ctx); err != nil {
		return err
	}
	defer s.retries.GiveBack()
	return s.try(ctx, true, work)
}

func (s *searches) try(ctx context.Context, second bool, work func(context.Context) error) (err error) {
	if err := s.threads.take(ctx); err != nil {
		return err
	}
	defer s.threads.GiveBack()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	current := &search{stop, make(chan struct{})}
	s.begin(current, second)
	defer s.end(current)
	// net/http survives a panic only on the handler's own goroutine.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		}
	}()
	err = work(parallel.WithLender(ctx, s.threads)) // for the sentences of a long text
	if errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), errOutOfMemory) {
		return errOutOfMemory
	}
	return err
}

func (s *searches) begin(current *search, second bool) {
	s.starting.RLock()
	defer s.starting.RUnlock()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.running[current] = second
	select {
	case s.started <- struct{}{}:
	default:
	}
}

func (s *searches) end(current *search) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.running, current)
	close(current.ended)
}

// stop stops the first tries, with or without the second, and waits until they have ended.
func (s *searches) stop(withSecond bool) {
	var stopped []*search
	s.mutex.Lock()
	for running, isSecond := range s.running {
		if withSecond || !isSecond {
			running.stop(errOutOfMemory)
			stopped = append(stopped, running)
		}
	}
	s.mutex.Unlock()
	for _, search := range stopped {
		<-search.ended
	}
}
