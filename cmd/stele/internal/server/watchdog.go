package server

import (
	"context"
	"runtime"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
	"sync"
	"time"
)

const (
	watchInterval = 10 * time.Millisecond
	// restInterval is how long the server must be idle before it gives its search memory back.
	restInterval = 10 * time.Second
)

// watchdog bounds the memory of searches. What one will need depends on the
// model and the sentence, and cannot be told beforehand, so the watchdog looks
// at the heap while they run. When that passes half of the limit, it takes these
// steps until one has made room:
//
//  1. free the memory of idle workers, and the garbage;
//  2. stop the searches, which are then tried again one at a time;
//  3. stop the search that is being tried again, which refuses its request.
//
// The other half of the limit is for what is allocated before a search has
// stopped, such as the copy of an arena that grows, and for the runtime.
type watchdog struct {
	searches *searches
	limit    int64
	base     int64 // the heap with the models open and no request, which does not count
	floor    int64 // the part of the heap that stopping every search did not free

	freeIdle, countShortage func()
	stop                    func()
}

func startWatchdog(s *searches, limit int64, freeIdle, countShortage func()) *watchdog {
	runtime.GC()
	w := &watchdog{searches: s, limit: limit, base: heapBytes(), freeIdle: freeIdle, countShortage: countShortage}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { w.watch(ctx) })
	w.stop = func() { cancel(); running.Wait() }
	return w
}

// MemoryTarget is the value for debug.SetMemoryLimit that keeps garbage from taking the process past Limits.Memory.
func (s *Server) MemoryTarget() int64 { return s.watchdog.base + s.watchdog.limit/4*3 }

// heapBytes counts the garbage too.
func heapBytes() int64 {
	sample := []runtimemetrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	runtimemetrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

func (w *watchdog) watch(ctx context.Context) {
	var rest <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-rest:
			w.collect()
		case <-w.searches.started:
			for len(w.searches.threads) > 0 {
				w.check()
				time.Sleep(watchInterval)
			}
			rest = time.After(restInterval)
		}
	}
}

// roomy is the heap that leaves room. However much is held elsewhere, searches get an eighth of the limit.
func (w *watchdog) roomy() int64 { return max(w.limit/8*3, w.floor+w.limit/8) }

func (w *watchdog) check() {
	heap := heapBytes() - w.base
	w.floor = min(w.floor, heap)
	if heap <= w.roomy()+w.limit/8 {
		return
	}
	w.searches.starting.Lock()
	defer w.searches.starting.Unlock()
	if w.collect() <= w.roomy() {
		return
	}
	w.countShortage()
	w.searches.stop(false)
	if w.collect() <= w.roomy() {
		return
	}
	w.searches.stop(true)
	w.floor = w.collect()
}

// collect frees all that it can, and returns the heap that is left.
func (w *watchdog) collect() int64 {
	w.freeIdle()
	debug.FreeOSMemory()
	return heapBytes() - w.base
}
