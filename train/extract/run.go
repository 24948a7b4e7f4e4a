package extract

import (
	"context"
	"math/bits"
	"sync"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/parallel"
)

// Options.Memory is divided by these. What is left is the collector's slack.
const (
	spoolShare = 16
	// While collecting:
	sketchShare     = 2
	blockShare      = 8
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

	// A round of collecting takes at most maxRoundOccurrences, which bounds the scratch disk.
	maxRoundOccurrences = 1 << 30
	// A sketch takes at most occurrencesPerByte for each of its bytes. Past maxSketches,
	// a full one costs less than more scans would.
	occurrencesPerByte = 4
	maxSketches        = 8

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
