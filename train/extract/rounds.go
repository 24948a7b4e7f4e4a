package extract

import (
	"context"
	"iter"
	"math/bits"
	"sync"

	"github.com/stele-mt/stele/internal/cluster"
	"github.com/stele-mt/stele/internal/parallel"
)

// collection is the first step of a run.
type collection struct {
	*run
	shortest *shortestSides // nil if no rule is too rare
	sketch   sketch         // nil if none is needed
	buckets  buckets
	out      *spool
}

// ranges cuts a range of buckets into at most n.
func ranges(first, end, n int) iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		for index := range n {
			from, to := cluster.Part{Index: index, Count: n}.Range(end - first)
			if from < to && !yield(first+from, first+to) {
				return
			}
		}
	}
}

// rounds returns how many sketches some occurrences take, and how many rounds of records each of them.
func (o *Options) rounds(occurrences int64) (sketches, rounds int) {
	n := int64(1)
	if o.needsSketch() {
		n = min(occurrences/(o.Memory/sketchShare*occurrencesPerByte+1)+1, maxSketches)
	}
	return int(n), int(occurrences/n/maxRoundOccurrences + 1)
}

// collect puts the merged rules of a range of buckets in out.
func (r *run) collect(ctx context.Context, first, end int, out *spool) (err error) {
	c := collection{run: r, out: out}
	if r.options.Pruning.MinPairs > 1 {
		if c.shortest, err = r.findShortestSides(ctx); err != nil {
			return err
		}
	}
	sketches, rounds := r.options.rounds(r.plan.occurrencesIn(first, end))
	if r.options.needsSketch() {
		c.sketch = newSketch(min(r.plan.occurrencesIn(first, end)/int64(sketches), r.options.Memory/sketchShare))
	}
	// A power of two keeps writes to disk on page boundaries.
	fitting := r.options.Memory / openBlocksShare / int64(r.options.Threads*((end-first)/(sketches*rounds)+1))
	blockSize := 1 << (bits.Len64(uint64(min(max(fitting, minBlockSize), maxBlockSize))) - 1)
	store := &blockStore{blockSize: blockSize, dir: r.options.TempDir, allowance: r.options.Memory / blockShare}
	defer func() { r.stats.DiskBytes = store.close() + out.diskBytes() }()
	c.buckets = newBuckets(store, r.options.Threads, r.plan.buckets())
	for first, end := range ranges(first, end, sketches) {
		if err := c.fillSketch(ctx, first, end); err != nil {
			return err
		}
		for first, end := range ranges(first, end, rounds) {
			if err := c.record(ctx, first, end); err != nil {
				return err
			}
			if err := c.merge(ctx, first, end); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *collection) newCollectors() []*collector {
	collectors := make([]*collector, c.options.Threads)
	for i := range collectors {
		collectors[i] = c.newCollector(c.shortest)
	}
	return collectors
}

// fillSketch makes the sketch that of a range of the buckets.
func (c *collection) fillSketch(ctx context.Context, first, end int) error {
	work := sketchTime * c.portion(first, end)
	if c.sketch == nil {
		c.advance(work)
		return nil
	}
	clear(c.sketch)
	keys, collectors := c.plan.keysOf(first, end), c.newCollectors()
	return c.scan(ctx, work, func(worker, n int) error {
		collectors[worker].load(n, keys)
		collectors[worker].fill(c.sketch, n)
		return nil
	})
}

// record fills a range of the buckets.
func (c *collection) record(ctx context.Context, first, end int) error {
	keys, collectors, combiners := c.plan.keysOf(first, end), c.newCollectors(), make([]combiner, c.options.Threads)
	for i := range combiners {
		combiners[i].writer, combiners[i].plan = c.buckets[i], &c.plan
	}
	err := c.scan(ctx, recordTime*c.portion(first, end), func(worker, n int) error {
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
