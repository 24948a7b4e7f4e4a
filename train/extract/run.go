package extract

import (
	"context"
	"math/bits"
	"sync"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/cluster"
	"github.com/stele-mt/stele/internal/parallel"
)

// Options.Memory is divided by these. What is left is the collector's slack.
const (
	spoolShare = 16
	// While collecting:
	sketchShare     = 4
	blockShare      = 6
	openBlocksShare = 16 // every worker has a block open for every bucket
	sorterShare     = 16
	// While scoring:
	targetsShare = 2
)

const (
	pairsPerJob = 64
	// batchesPerThread may wait for their turn.
	batchesPerThread = 2

	minBlockSize = 256
	maxBlockSize = 16 << 10

	// A round of collecting takes at most maxRoundOccurrences, which bounds the scratch
	// disk, and at most occurrencesPerByte for each byte of its sketch. Past maxRounds,
	// a full sketch costs less than more scans would.
	maxRoundOccurrences = 1 << 30
	occurrencesPerByte  = 2
	maxRounds           = 16

	// The shares of the time, for Options.Progress.
	sketchTime, recordTime, mergeTime, totalsTime, scoreTime = 0.15, 0.3, 0.25, 0.15, 0.15
)

// run is the state of one Extractor.Run.
type run struct {
	*Extractor
	plan   plan
	totals totals
	stats  Stats

	progressMutex sync.Mutex
	done          float64
}

func (r *run) extract(ctx context.Context, sink func(*grammar.Rule) error) (err error) {
	if r.plan, err = r.newPlan(ctx); err != nil {
		return err
	}
	merged := r.newSpool()
	defer merged.close()
	if err := r.collect(ctx, 0, r.plan.buckets(), merged); err != nil {
		return err
	}
	if err := r.score(ctx, 0, r.plan.buckets(), merged.read, sink); err != nil {
		return err
	}
	r.advance(1)
	return nil
}

func (r *run) advance(work float64) {
	if r.options.Progress == nil {
		return
	}
	r.progressMutex.Lock()
	defer r.progressMutex.Unlock()
	r.done = min(r.done+work, 1)
	r.options.Progress(r.done)
}

// portion returns the share of all buckets that a range has.
func (r *run) portion(first, end int) float64 { return float64(end-first) / float64(r.plan.buckets()) }

// scan calls visit for each sentence pair. It is the given share of the whole work.
func (r *run) scan(ctx context.Context, work float64, visit func(worker, n int) error) error {
	jobs := (r.text.Len() + pairsPerJob - 1) / pairsPerJob
	return parallel.For(ctx, r.options.Threads, jobs, func(worker, job int) error {
		for n := job * pairsPerJob; n < min((job+1)*pairsPerJob, r.text.Len()); n++ {
			if err := visit(worker, n); err != nil {
				return err
			}
		}
		r.advance(work / float64(jobs))
		return nil
	})
}

// rounds returns into how many ranges collecting cuts the given number of occurrences.
func (e *Extractor) rounds(occurrences int64) int {
	rounds := occurrences/maxRoundOccurrences + 1
	if e.options.needsSketch() {
		rounds = max(rounds, min(occurrences/(e.options.Memory/sketchShare*occurrencesPerByte+1)+1, maxRounds))
	}
	return int(rounds)
}

// collect puts the merged rules of a range of buckets in out.
func (r *run) collect(ctx context.Context, first, end int, out *spool) (err error) {
	var shortest *shortestSides
	if r.options.Pruning.MinPairs > 1 {
		if shortest, err = r.findShortestSides(ctx); err != nil {
			return err
		}
	}
	rounds := min(r.rounds(r.plan.occurrencesIn(first, end)), end-first)
	if rounds == 0 {
		return nil
	}
	c := collection{run: r, shortest: shortest, out: out}
	if r.options.needsSketch() {
		c.sketch = newSketch(min(r.plan.occurrencesIn(first, end)/int64(rounds), r.options.Memory/sketchShare))
	}
	// A power of two keeps writes to disk on page boundaries.
	fitting := r.options.Memory / openBlocksShare * int64(rounds) / int64(r.options.Threads*(end-first))
	blockSize := 1 << (bits.Len64(uint64(min(max(fitting, minBlockSize), maxBlockSize))) - 1)
	store := &blockStore{blockSize: blockSize, dir: r.options.TempDir, allowance: r.options.Memory / blockShare}
	defer func() { r.stats.DiskBytes = store.close() + out.diskBytes() }()
	c.buckets = newBuckets(store, r.options.Threads, r.plan.buckets())
	for round := range rounds {
		from, to := cluster.Part{Index: round, Count: rounds}.Range(end - first)
		if err := c.record(ctx, first+from, first+to); err != nil {
			return err
		}
		if err := c.merge(ctx, first+from, first+to); err != nil {
			return err
		}
	}
	return nil
}

// collection is what the rounds of collecting share.
type collection struct {
	*run
	shortest *shortestSides
	sketch   sketch
	buckets  buckets
	out      *spool
}

// record fills a range of the buckets.
func (c *collection) record(ctx context.Context, first, end int) error {
	keys := c.plan.keysOf(first, end)
	collectors, combiners := make([]*collector, c.options.Threads), make([]combiner, c.options.Threads)
	for i := range collectors {
		collectors[i] = c.newCollector(c.shortest)
		combiners[i].writer, combiners[i].plan = c.buckets[i], &c.plan
	}
	work := (sketchTime + recordTime) * c.portion(first, end)
	if c.sketch != nil {
		clear(c.sketch)
		work = recordTime * c.portion(first, end)
		err := c.scan(ctx, sketchTime*c.portion(first, end), func(worker, n int) error {
			collectors[worker].load(n, keys)
			collectors[worker].fill(c.sketch)
			return nil
		})
		if err != nil {
			return err
		}
	}
	err := c.scan(ctx, work, func(worker, n int) error {
		collectors[worker].load(n, keys)
		collectors[worker].collect(c.sketch, combiners[worker].add)
		return c.buckets[worker].err
	})
	for i := 0; i < len(collectors) && err == nil; i++ {
		c.totals.add(&collectors[i].totals)
		err = combiners[i].flush()
	}
	return err
}

// merge empties a range of the buckets into the spool.
func (c *collection) merge(ctx context.Context, first, end int) error {
	threads := c.options.Threads
	mergers, buffers := make([]*merger, threads), make([][]byte, threads)
	for i := range mergers {
		mergers[i] = c.newMerger(c.shortest, c.options.Memory/sorterShare/int64(threads))
		defer mergers[i].sorter.Close()
	}
	var mutex sync.Mutex
	err := parallel.For(ctx, threads, end-first, func(worker, i int) (err error) {
		if err := c.buckets.take(first+i, mergers[worker].sorter.Add); err != nil {
			return err
		}
		if buffers[worker], err = mergers[worker].merge(buffers[worker][:0]); err != nil {
			return err
		}
		c.advance(mergeTime * c.portion(0, 1))
		mutex.Lock()
		defer mutex.Unlock()
		return c.out.write(first+i, buffers[worker])
	})
	for _, m := range mergers {
		c.totals.add(&m.totals)
	}
	return err
}

// score passes sink the rules of a range of buckets.
func (r *run) score(ctx context.Context, first, end int, read bucketReader, sink func(*grammar.Rule) error) error {
	var targets targetTotals
	for first < end {
		next, err := r.sumTargets(ctx, &targets, first, end, read)
		if err != nil {
			return err
		}
		if err := r.scoreBuckets(ctx, &targets, first, next, read, sink); err != nil {
			return err
		}
		first = next
	}
	return nil
}

// sumTargets finds the totals for as many buckets as memory allows, and returns the first of the others.
func (r *run) sumTargets(ctx context.Context, targets *targetTotals, first, end int, read bucketReader) (next int, err error) {
	// The table doubles when it is three quarters full, and a slot takes 16 bytes.
	slots := 1 << bits.Len64(uint64(r.options.Memory/targetsShare/16)) >> 1
	room := max(slots/3*2, r.minTargets)
	targets.reset(targets.used / 2)
	var merged []byte
	for next = first; next < end && targets.used < room; next++ {
		if merged, err = read(merged[:0], next); err != nil {
			return 0, err
		}
		targets.want(merged, &r.options)
	}
	scanners := make([]scanner, r.options.Threads)
	for i := range scanners {
		scanners[i] = r.newScanner()
	}
	return next, r.scan(ctx, totalsTime*r.portion(first, next), func(worker, n int) error {
		scanners[worker].load(n, allKeys())
		targets.add(&scanners[worker])
		return nil
	})
}

func (r *run) scoreBuckets(ctx context.Context, targets *targetTotals, first, end int, read bucketReader, sink func(*grammar.Rule) error) error {
	threads := r.options.Threads
	scorers, buffers := make([]*scorer, threads), make([][]byte, threads)
	var discounts smoothing
	if r.options.GoodTuring {
		discounts = smoothing{r.totals.Plain.discounts(), r.totals.Labelled.discounts()}
	}
	for i := range scorers {
		scorers[i] = r.newScorer(discounts, targets)
	}
	batches := sync.Pool{New: func() any { return new(batch) }}
	var rule grammar.Rule
	return parallel.OrderedFor(ctx, threads, batchesPerThread, end-first,
		func(worker, i int) (out *batch, err error) {
			if buffers[worker], err = read(buffers[worker][:0], first+i); err != nil {
				return nil, err
			}
			out = batches.Get().(*batch)
			scorers[worker].score(buffers[worker], out)
			return out, nil
		},
		func(scored *batch) error {
			defer batches.Put(scored)
			r.stats.Rules += int64(len(scored.rules))
			r.advance(scoreTime * r.portion(0, 1))
			return scored.each(&rule, sink)
		})
}
