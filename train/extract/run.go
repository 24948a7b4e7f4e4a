package extract

import (
	"context"
	"sync"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/cluster"
	"github.com/stele-mt/stele/internal/parallel"
)

const (
	pairsPerJob = 64
	// batchesPerThread may wait for the sink.
	batchesPerThread = 2
	// scoringCost is the time of the last step over that of each other one, when nothing is filtered.
	scoringCost = 4
)

// run is the state of one Extractor.Run.
type run struct {
	*Extractor
	plan               plan
	byTarget, bySource buckets
	totals             totals
	stats              Stats

	progressMutex sync.Mutex
	done          float64 // in units of the first step
}

// prepare makes the plan and its empty buckets, and returns the store to close.
func (r *run) prepare(ctx context.Context) (store *blockStore, err error) {
	if r.plan, err = r.newPlan(ctx); err != nil {
		return nil, err
	}
	// The collector lets the heap grow to twice what is live, and the buckets being worked on need room too.
	store = &blockStore{blockSize: r.plan.blockSize, dir: r.options.TempDir, allowance: r.options.Memory / 3}
	r.byTarget = newBuckets(store, r.options.Threads, r.plan.targetBuckets)
	r.bySource = newBuckets(store, r.options.Threads, r.plan.sourceBuckets())
	return store, nil
}

func (r *run) extract(ctx context.Context, sink func(*grammar.Rule) error) error {
	store, err := r.prepare(ctx)
	if err != nil {
		return err
	}
	defer func() { r.stats.DiskBytes = store.close() }()
	if err := r.enumerate(ctx, cluster.Part{Count: 1}); err != nil {
		return err
	}
	if err := r.countTargets(ctx); err != nil {
		return err
	}
	store.drain()
	if err := r.score(ctx, sink); err != nil {
		return err
	}
	if r.options.Progress != nil {
		r.options.Progress(1)
	}
	return nil
}

func (r *run) advance(work float64) {
	if r.options.Progress == nil {
		return
	}
	r.progressMutex.Lock()
	defer r.progressMutex.Unlock()
	r.done += work
	r.options.Progress(min(r.done/(2+scoringCost*r.plan.kept), 1))
}

func (r *run) enumerate(ctx context.Context, part cluster.Part) error {
	encoders, combiners := make([]*encoder, r.options.Threads), make([]combiner, r.options.Threads)
	for i := range encoders {
		encoders[i], combiners[i].writer = r.newEncoder(r.options.Filter), r.byTarget[i]
	}
	first, end := part.Range((r.text.Len() + pairsPerJob - 1) / pairsPerJob)
	jobs := end - first
	err := parallel.For(ctx, r.options.Threads, jobs, func(worker, job int) error {
		job += first
		out := &combiners[worker]
		emit := func(targetHash uint64, record []byte, share count) {
			out.add(r.plan.targetBucket(targetHash), record, share)
		}
		for n := job * pairsPerJob; n < min((job+1)*pairsPerJob, r.text.Len()); n++ {
			encoders[worker].encode(n, emit)
		}
		r.advance(1 / float64(jobs))
		return out.flush()
	})
	for i := range combiners {
		r.totals.Occurrences += combiners[i].occurrences
	}
	return err
}

func (r *run) countTargets(ctx context.Context) error {
	counters, buffers := make([]*targetCounter, r.options.Threads), make([][]byte, r.options.Threads)
	for i := range counters {
		counters[i] = newTargetCounter(&r.options, r.options.GoodTuring)
	}
	err := parallel.For(ctx, r.options.Threads, r.plan.targetBuckets, func(worker, bucket int) error {
		records, n, err := r.byTarget.take(buffers[worker], bucket)
		if err != nil {
			return err
		}
		buffers[worker] = records
		writer := r.bySource[worker]
		counters[worker].count(records, n, func(record []byte) { writer.add(r.plan.sourceBucket(sourceKey(record)), record) })
		r.advance(1 / float64(r.plan.targetBuckets))
		return writer.err
	})
	for _, counter := range counters {
		r.totals.Plain.merge(&counter.plain.countOfCounts)
		r.totals.Labelled.merge(&counter.labelled.countOfCounts)
	}
	return err
}

func (r *run) score(ctx context.Context, sink func(*grammar.Rule) error) error {
	threads, buckets := r.options.Threads, r.plan.sourceBuckets()
	scorers, buffers := make([]*scorer, threads), make([][]byte, threads)
	var discounts smoothing
	if r.options.GoodTuring {
		discounts = smoothing{r.totals.Plain.discounts(), r.totals.Labelled.discounts()}
	}
	for i := range scorers {
		scorers[i] = r.newScorer(discounts, r.options.Memory/8/int64(threads), r.options.Counts)
	}
	batches := sync.Pool{New: func() any { return new(batch) }}
	var rule grammar.Rule
	return parallel.OrderedFor(ctx, threads, batchesPerThread, buckets,
		func(worker, bucket int) (*batch, error) {
			records, _, err := r.bySource.take(buffers[worker], bucket)
			if err != nil {
				return nil, err
			}
			buffers[worker] = records
			out := batches.Get().(*batch)
			return out, scorers[worker].score(records, out)
		},
		func(scored *batch) error {
			defer batches.Put(scored)
			r.stats.Rules += int64(len(scored.rules))
			r.advance(scoringCost * r.plan.kept / float64(buckets))
			return scored.each(&rule, sink)
		})
}
