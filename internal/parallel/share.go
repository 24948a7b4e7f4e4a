package parallel

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/stele-mt/stele/internal/fault"
)

// Lender has threads that are sometimes idle.
type Lender interface {
	// TryTake takes a thread if one is idle and nothing waits for it.
	TryTake() bool
	GiveBack()
}

type lenderKey struct{}

// WithLender returns a context under which Share borrows from lender.
func WithLender(ctx context.Context, lender Lender) context.Context {
	return context.WithValue(ctx, lenderKey{}, lender)
}

// Share calls work for every index below n, on the caller's goroutine and on as
// many threads as the context's Lender can spare, if it has one. A thread is
// given back after each call, so borrowing delays other work by one call at most.
// The error is that of the lowest index that fails.
func Share(ctx context.Context, n int, work func(index int) error) error {
	lender, ok := ctx.Value(lenderKey{}).(Lender)
	if !ok || n < 2 {
		for index := range n {
			if err := work(index); err != nil {
				return err
			}
		}
		return nil
	}
	s := &sharing{lender: lender, work: work, errs: make([]error, n)}
	s.run()
	if cause := s.panicked.Load(); cause != nil {
		panic(*cause)
	}
	return cmp.Or(s.errs...)
}

type sharing struct {
	lender   Lender
	work     func(index int) error
	errs     []error
	taken    atomic.Int64 // indices
	failed   atomic.Bool
	panicked atomic.Pointer[string] // on a borrowed thread, where it would end the process
}

func (s *sharing) left() int {
	if s.failed.Load() {
		return 0
	}
	return len(s.errs) - int(s.taken.Load())
}

func (s *sharing) run() {
	var borrowed sync.WaitGroup
	defer borrowed.Wait()
	for s.left() > 0 {
		for spare := s.left() - 1; spare > 0 && s.lender.TryTake(); spare-- {
			borrowed.Go(s.help)
		}
		s.doNext()
	}
}

// help starts with a thread taken.
func (s *sharing) help() {
	defer func() {
		if cause := recover(); cause != nil {
			s.panicked.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
			s.lender.GiveBack()
		}
	}()
	for {
		s.doNext()
		s.lender.GiveBack()
		if s.left() <= 0 || !s.lender.TryTake() {
			return
		}
	}
}

func (s *sharing) doNext() {
	index := int(s.taken.Add(1)) - 1
	if index >= len(s.errs) {
		return
	}
	s.errs[index] = fault.Guard(func() error { return s.work(index) })
	if s.errs[index] != nil {
		s.failed.Store(true)
	}
}
