// Package align finds which words of a sentence pair translate each other.
//
// It trains the diagonal Model 2 of Dyer, Chahuneau and Smith (2013) and then
// the HMM of Vogel, Ney and Tillmann (1996). The two directions are trained by
// agreement (Liang, Taskar and Klein 2006): a link counts as much as both
// believe in it, so one table of counts serves both.
package align

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/stele-mt/stele/train/corpus"
)

// Options say how to train and align. Start from DefaultOptions.
type Options struct {
	Model2Iterations int
	HMMIterations    int // with 0, Model 2 makes the links
	Symmetrization   Symmetrization
	Threads          int // all cores if not positive; results do not depend on it
	// Memory is the bytes to use beside the text and its links, or 0 for DefaultMemory. What
	// exceeds it goes to TempDir, or to the system's folder. Results depend on neither.
	Memory  int64
	TempDir string
	// Progress, if set, is told now and then how much of a call of Train or
	// Align is done, from 0 to 1.
	Progress func(done float64)
}

// DefaultMemory is what a zero Options.Memory stands for.
const DefaultMemory = 2 << 30

// quarter is the memory for each of the block, the last iteration's table, this
// iteration's table and the collector's slack.
func (o *Options) quarter() int64 { return cmp.Or(o.Memory, DefaultMemory) / 4 }

func (o *Options) blockCells() int { return int(min(max(o.quarter()/4, minBlockCells), maxBlockCells)) }

// DefaultOptions returns the settings that suit most corpora.
func DefaultOptions() Options {
	return Options{Model2Iterations: 4, HMMIterations: 3, Symmetrization: GrowDiagFinalAnd}
}

// Train learns a model from text.
func Train(ctx context.Context, text *corpus.Parallel, options Options) (*Model, error) {
	return train(ctx, text, options, options.blockCells())
}

func train(ctx context.Context, text *corpus.Parallel, options Options, cells int) (*Model, error) {
	if options.Model2Iterations < 1 || options.HMMIterations < 0 {
		return nil, errors.New("alignment needs at least 1 iteration of Model 2, and 0 or more of the HMM")
	}
	model := newModel(text)
	s := newSweeper(model, text, options.Threads, cells)
	if len(s.pairs) == 0 {
		return nil, fmt.Errorf("nothing to learn an alignment from: no pair has 1 to %d tokens on both sides", corpus.MaxWords)
	}
	defer func() { model.counts.close() }()
	iterations := options.Model2Iterations + options.HMMIterations
	for iteration := range iterations {
		if iteration == options.Model2Iterations {
			model.source.jumps, model.target.jumps = initialJumps(), initialJumps()
		}
		counts := newTable(model.source.classes.Len(), options.quarter(), cmp.Or(options.TempDir, os.TempDir()))
		err := s.reestimate(ctx, counts, func(done float64) {
			options.report((float64(iteration) + done) / float64(iterations))
		})
		if err != nil {
			return nil, err
		}
	}
	// By now most word pairs have lost their counts.
	loaded, err := model.counts.load()
	if err != nil {
		return nil, err
	}
	return &Model{source: model.source, target: model.target, counts: loaded}, nil
}

// Align returns the links of every pair of text, which may be new to the model.
// It ignores the numbers of iterations in options.
func (m *Model) Align(ctx context.Context, text *corpus.Parallel, options Options) ([][]corpus.Link, error) {
	if err := options.Symmetrization.Check(); err != nil {
		return nil, err
	}
	links := make([][]corpus.Link, text.Len())
	s := newSweeper(m, text, options.Threads, options.blockCells())
	err := s.sweep(ctx, nil, options.report, func(w *worker, pair int) {
		forward, reverse := w.bestLinks()
		links[pair] = w.grid.symmetrize(options.Symmetrization, forward, reverse)
	})
	if err != nil {
		return nil, err
	}
	return links, nil
}

func (o Options) report(done float64) {
	if o.Progress != nil {
		o.Progress(done)
	}
}
