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
// at the heap while they run. When that nears a third of the limit, it takes these
// steps until one has made room:
//
//  1. free the memory of idle workers, and the garbage;
//  2. stop the searches, which are then tried again one at a time;
//  3. stop the search that is being tried again, which refuses its request.
//
// The rest of the limit is not waste. A search allocates until it has stopped,
// an arena is there twice while it grows, and its smaller copies leave holes
// that the next cannot use, which count where the system limits the address space.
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
func (s *Server) MemoryTarget() int64 { return s.watchdog.base + s.watchdog.limit/5*3 }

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

// roomy is the heap that leaves room. However much is held elsewhere, searches get a tenth of the limit.
func (w *watchdog) roomy() int64 { return max(w.limit/4, w.floor+w.limit/10) }

func (w *watchdog) check() {
	heap := heapBytes() - w.base
	w.floor = min(w.floor, heap)
	if heap <= w.roomy()+w.limit/20 {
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

// collect frees all that it can, and returns the heap that is left. That takes
// long enough for searches to fill the rest of the memory, so it watches them meanwhile.
func (w *watchdog) collect() int64 {
	w.freeIdle()
	done := make(chan struct{})
	go func() {
		defer close(done)
		debug.FreeOSMemory()
	}()
	for {
		select {
		case <-done:
			return heapBytes() - w.base
		case <-time.After(watchInterval):
			if heapBytes()-w.base > w.roomy()+w.limit/7 {
				w.searches.stop(true)
			}
		}
	}
}
