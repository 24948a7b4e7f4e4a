package experiment

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/stele-mt/stele/eval"
	"github.com/stele-mt/stele/internal/stage"
	"github.com/stele-mt/stele/internal/textio"
)

// The files that Write puts in its folder, beside the translations.
const (
	TableFile = "table.md"
	PlotFile  = "plot.png"
)

// row is a system with the seeds that have finished.
type row struct {
	System
	number   int // in the recipe, from 1
	outcomes []outcome
	cells    []cell // by metric
}

// cell is one metric of one system.
type cell struct {
	stats []eval.Stats // by run
	eval.Summary
	tests []test
}

// test is the comparison with the system that has the given number.
type test struct {
	number int
	eval.Comparison
}

func (r *row) mean(value func(outcome) float64) (mean float64) {
	for _, o := range r.outcomes {
		mean += value(o) / float64(len(r.outcomes))
	}
	return mean
}

// Write scores the runs that have finished. It puts their translations, a table
// and a plot in the folder out, and returns the table.
func (e *Experiment) Write(ctx context.Context, out string) (string, error) {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return "", err
	}
	var rows []*row
	for i, s := range e.Systems {
		r := &row{System: s, number: i + 1, cells: make([]cell, len(e.scorers))}
		if err := e.collect(ctx, r, out); err != nil {
			return "", err
		}
		if len(r.outcomes) > 0 {
			rows = append(rows, r)
		}
	}
	if len(rows) == 0 {
		return "", errors.New("no run with these settings has finished")
	}
	for _, r := range rows {
		if err := e.compare(ctx, r, rows); err != nil {
			return "", err
		}
	}
	table, err := e.table(rows)
	if err != nil {
		return "", err
	}
	err = textio.WriteFile(filepath.Join(out, TableFile), func(w *bufio.Writer) error {
		_, err := w.WriteString(table)
		return err
	})
	return table, errors.Join(err, textio.WriteFile(filepath.Join(out, PlotFile), func(w *bufio.Writer) error { return e.plot(w, rows) }))
}

// collect adds to r the runs that have finished, and copies their translations to out.
func (e *Experiment) collect(ctx context.Context, r *row, out string) error {
	for _, r.Seed = range e.Seeds {
		key, err := e.key(r.System)
		if errors.Is(err, os.ErrNotExist) {
			return nil // a system whose data is missing has not run
		} else if err != nil {
			return err
		}
		result, _, found := stage.Find[outcome](e.store, key)
		if !found {
			continue
		}
		r.outcomes = append(r.outcomes, result)
		output, err := e.store.ReadLines(result.Output)
		if err != nil {
			return err
		}
		for i, scorer := range e.scorers {
			stats, err := scorer.Stats(ctx, output)
			if err != nil {
				return err
			}
			r.cells[i].stats = append(r.cells[i].stats, stats)
		}
		err = textio.WriteFile(filepath.Join(out, fmt.Sprintf("%s.%d.txt", fileName(r.Name), r.Seed)), func(w *bufio.Writer) error {
			for _, line := range output {
				fmt.Fprintln(w, line)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// compare scores r, and tests it against the baseline and its counterparts.
func (e *Experiment) compare(ctx context.Context, r *row, rows []*row) (err error) {
	// Enough trials to place p against 0.01. The table shows no intervals.
	resampling := eval.Resampling{Trials: 2000, Samples: 2, Seed: 1}
	for i, scorer := range e.scorers {
		c := &r.cells[i]
		if c.Summary, err = scorer.Summarize(ctx, c.stats, resampling); err != nil {
			return err
		}
		for _, other := range rows {
			if other == r || other.number != 1 && !slices.Contains(r.Against, other.Name) {
				continue
			}
			comparison, err := scorer.Compare(ctx, other.cells[i].stats, c.stats, resampling)
			if err != nil {
				return err
			}
			c.tests = append(c.tests, test{other.number, comparison})
		}
	}
	return nil
}

// milliseconds returns the mean CPU time of a test sentence.
func (e *Experiment) milliseconds(r *row) float64 {
	return r.mean(func(o outcome) float64 { return 1000 * o.CPU.Seconds() }) / float64(len(e.test.Source))
}
