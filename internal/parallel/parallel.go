// Package parallel spreads work over goroutines so that the result does not
// depend on how many there are. The work may read mapped files: it runs under fault.Guard.
package parallel

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/stele-mt/stele/internal/fault"
)

// Threads returns requested, or the number of cores when that is not positive.
func Threads(requested int) int {
	if requested > 0 {
		return requested
	}
	return runtime.GOMAXPROCS(0)
}

// For calls work for every index below n and stops at the first error. worker
// is below Threads(threads), and no two calls with the same worker overlap.
func For(ctx context.Context, threads, n int, work func(worker, index int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for worker := range min(Threads(threads), n) {
		loop := func() error {
			for {
				index := int(next.Add(1)) - 1
				if index >= n {
					return nil
				}
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := work(worker, index); err != nil {
					return err
				}
			}
		}
		group.Go(func() error { return fault.Guard(loop) })
	}
	return group.Wait()
}

// Blocks is For over runs of at most size indices, for work that is too cheap to hand out singly.
func Blocks(ctx context.Context, threads, n, size int, work func(worker, first, end int)) error {
	return For(ctx, threads, (n+size-1)/size, func(worker, block int) error {
		work(worker, block*size, min((block+1)*size, n))
		return nil
	})
}

// OrderedFor is Ordered with the indices below n as its jobs.
func OrderedFor[Result any](ctx context.Context, threads, window, n int, work func(worker, index int) (Result, error), emit func(Result) error) error {
	taken := 0
	return Ordered(ctx, threads, window, func() (int, bool, error) { taken++; return taken - 1, taken <= n, nil }, work, emit)
}

// Ordered passes each job that next yields through work, on several goroutines,
// and hands the results to emit in the order of the jobs, each as soon as it can.
// At most window jobs for each thread are in flight. An error from next comes
// after the results of the jobs before it.
//
// next may block, as on a terminal: Ordered does not wait for it after an error.
func Ordered[Job, Result any](ctx context.Context, threads, window int,
	next func() (job Job, ok bool, err error),
	work func(worker int, job Job) (Result, error),
	emit func(Result) error,
) error {
	type slot struct {
		job    Job
		result Result
		err    error
		done   chan struct{}
	}
	threads = Threads(threads)
	ctx, cancel := context.WithCancel(ctx)
	var workers errgroup.Group
	defer func() { cancel(); _ = workers.Wait() }()

	pending := make(chan *slot, threads*window)
	jobs := make(chan *slot, threads*window+2) // never full: each is pending too, or being emitted
	var readErr error
	read := func() error {
		for {
			job, ok, err := next()
			if !ok || err != nil {
				return err
			}
			s := &slot{job: job, done: make(chan struct{})}
			select {
			case pending <- s:
				jobs <- s
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	go func() {
		defer close(pending)
		readErr = fault.Guard(read)
	}()
	for worker := range threads {
		workers.Go(func() error {
			for ctx.Err() == nil {
				select {
				case s := <-jobs:
					s.err = fault.Guard(func() (err error) {
						s.result, err = work(worker, s.job)
						return err
					})
					close(s.done)
				case <-ctx.Done():
				}
			}
			return nil
		})
	}
	for {
		var s *slot
		select {
		case s = <-pending:
		case <-ctx.Done():
			return ctx.Err()
		}
		if s == nil {
			return readErr
		}
		select {
		case <-s.done:
		case <-ctx.Done():
			return ctx.Err()
		}
		if s.err != nil {
			return s.err
		}
		if err := emit(s.result); err != nil {
			return err
		}
	}
}
