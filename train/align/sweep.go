package align

import (
	"context"

	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/train/corpus"
)

// sweeper passes over a text block by block, inferring the links of each pair.
type sweeper struct {
	model          *Model
	source, target *classified
	twins          []int32 // by source class
	pairs          []int   // those that are not skipped
	cellLimit      int
	block          block
	workers        []*worker
}

func newSweeper(m *Model, text *corpus.Parallel, threads, cellLimit int) *sweeper {
	s := &sweeper{
		model:     m,
		source:    classify(text.Source, &m.source),
		target:    classify(text.Target, &m.target),
		cellLimit: cellLimit,
		workers:   make([]*worker, parallel.Threads(threads)),
	}
	s.twins = s.source.twins(s.target)
	for i := range text.Len() {
		if text.IsUsable(i) {
			s.pairs = append(s.pairs, i)
		}
	}
	for i := range s.workers {
		s.workers[i] = &worker{
			weights: make([]float32, s.target.classCount()),
			sums:    make([]int64, s.target.classCount()),
		}
	}
	return s
}

// reestimate runs one iteration of expectation-maximisation. The empty table counts becomes the model's.
func (s *sweeper) reestimate(ctx context.Context, counts *table, progress func(float64)) error {
	for _, w := range s.workers {
		w.forward.hmm.jumps, w.reverse.hmm.jumps = new(jumpCounts), new(jumpCounts)
	}
	if err := s.sweep(ctx, counts, progress, (*worker).agree); err != nil {
		counts.close()
		return err
	}
	if err := s.model.setCounts(counts, s.frequencies(s.source), s.frequencies(s.target)); err != nil {
		return err
	}
	if s.model.source.jumps != nil {
		var alongSource, alongTarget jumpCounts
		for _, w := range s.workers {
			alongSource.add(w.forward.hmm.jumps)
			alongTarget.add(w.reverse.hmm.jumps)
		}
		s.model.source.jumps, s.model.target.jumps = alongSource.weights(), alongTarget.weights()
	}
	return nil
}

func (s *sweeper) frequencies(text *classified) []int {
	frequency := make([]int, text.classCount())
	for _, pair := range s.pairs {
		for _, word := range text.Sentence(pair) {
			frequency[text.class[word]]++
		}
	}
	return frequency
}

// sweep calls visit with a worker that holds the posteriors of each pair in turn.
// Unless counts is nil, it adds to them what visit leaves in the pair's cells.
func (s *sweeper) sweep(ctx context.Context, counts *table, progress func(float64), visit func(w *worker, pair int)) error {
	b, floor := &s.block, s.model.floor()
	for done := 0; done < len(s.pairs); {
		b.load(s.source, s.target, s.pairs[done:], s.cellLimit)
		err := s.eachRow(ctx, s.model.counts, func(w *worker, class int, known row) error {
			b.fill(class, known, s.twins[class], floor, w.weights)
			return nil
		})
		if err != nil {
			return err
		}
		err = parallel.For(ctx, len(s.workers), len(b.pairs), func(index, i int) error {
			w := s.workers[index]
			w.load(b, b.pairs[i], s.source, s.target)
			w.forward.infer(s.model.source.jumps)
			w.reverse.infer(s.model.target.jumps)
			visit(w, b.pairs[i].index)
			return nil
		})
		if err == nil && counts != nil {
			err = s.eachRow(ctx, counts, func(w *worker, class int, soFar row) error {
				w.row = b.collect(class, append(w.row[:0], soFar...), w.sums)
				return counts.put(class, w.row, &w.buffer)
			})
		}
		if err != nil {
			return err
		}
		done += len(b.pairs)
		progress(float64(done) / float64(len(s.pairs)))
	}
	return nil
}

// eachRow calls work with the row of every source class that the block has.
func (s *sweeper) eachRow(ctx context.Context, t *table, work func(w *worker, class int, entries row) error) error {
	return parallel.For(ctx, len(s.workers), s.source.classCount(), func(index, class int) error {
		if !s.block.has(class) {
			return nil
		}
		w := s.workers[index]
		entries, err := t.get(class, &w.buffer)
		if err != nil {
			return err
		}
		return work(w, class, entries)
	})
}
