package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/stele-mt/stele/internal/parallel"
)

// The defaults and the limit of Resampling.
const (
	DefaultTrials  = 10_000
	DefaultSamples = 1_000
	maxResamples   = 10_000_000
)

// Resampling sets the effort and the randomness of the significance tests.
type Resampling struct {
	Trials  int // of approximate randomisation; DefaultTrials if 0
	Samples int // of the bootstrap; DefaultSamples if 0
	Seed    uint64
}

// Interval is a 95% bootstrap interval over the choice of test sentences.
type Interval struct{ Low, High float64 }

// Summary describes a system by the outputs of its tuning runs.
type Summary struct {
	Runs      []float64 // the score of each
	Mean      float64
	Deviation float64  // the standard deviation between runs; 0 for one run
	Interval  Interval // of Mean
}

// Comparison describes how a system differs from a baseline.
type Comparison struct {
	Difference float64  // the system's mean less the baseline's
	Interval   Interval // of Difference
	P          float64  // two-sided, by approximate randomisation
}

// Summarize describes a system, given the statistics of each of its runs.
func (s *Scorer) Summarize(ctx context.Context, runs []Stats, resampling Resampling) (Summary, error) {
	if err := s.check(resampling, runs); err != nil {
		return Summary{}, err
	}
	summary := Summary{Runs: s.totals(runs)}
	summary.Mean = stat.Mean(summary.Runs, nil)
	if len(runs) > 1 {
		summary.Deviation = stat.StdDev(summary.Runs, nil)
	}
	var err error
	summary.Interval, err = s.bootstrap(ctx, runs, resampling, func(scores []float64) float64 { return stat.Mean(scores, nil) })
	return summary, err
}

// Compare tests whether two systems differ, given the statistics of each run of
// each. They need not have equally many runs.
//
// The test is the stratified approximate randomisation of Clark, Dyer, Lavie and
// Smith (2011): each trial deals the translations of each sentence anew among
// all runs of both systems.
func (s *Scorer) Compare(ctx context.Context, baseline, system []Stats, resampling Resampling) (Comparison, error) {
	if err := s.check(resampling, baseline, system); err != nil {
		return Comparison{}, err
	}
	runs := slices.Concat(baseline, system)
	difference := func(scores []float64) float64 {
		return stat.Mean(scores[len(baseline):], nil) - stat.Mean(scores[:len(baseline)], nil)
	}
	comparison := Comparison{Difference: difference(s.totals(runs))}
	trials, err := s.resample(ctx, runs, cmp.Or(resampling.Trials, DefaultTrials), resampling.Seed, difference,
		func(random *rand.Rand, rows, sums []float64) {
			width := len(sums) / len(runs)
			places := make([]int, len(runs))
			for r := range places {
				places[r] = r * width
			}
			for len(rows) > 0 {
				for r := range places {
					pick := r + random.IntN(len(places)-r)
					places[r], places[pick] = places[pick], places[r]
					addRow(sums[places[r]:], rows[:width])
					rows = rows[width:]
				}
			}
		})
	if err != nil {
		return Comparison{}, err
	}
	const rounding = 1e-9
	asLarge := 1 // the observed deal is one of the possible ones
	for _, trial := range trials {
		if math.Abs(trial) >= math.Abs(comparison.Difference)-rounding {
			asLarge++
		}
	}
	comparison.P = float64(asLarge) / float64(len(trials)+1)
	comparison.Interval, err = s.bootstrap(ctx, runs, resampling, difference)
	return comparison, err
}

func (s *Scorer) check(resampling Resampling, systems ...[]Stats) error {
	if min(resampling.Trials, resampling.Samples) < 0 || max(resampling.Trials, resampling.Samples) > maxResamples {
		return fmt.Errorf("the numbers of trials and samples must be from 1 to %d", maxResamples)
	}
	for _, runs := range systems {
		if len(runs) == 0 {
			return errors.New("a system needs at least one run")
		}
		for _, run := range runs {
			if len(run) != s.sentences {
				return fmt.Errorf("a run has %d sentences, but the reference has %d", len(run), s.sentences)
			}
		}
	}
	return nil
}

func (s *Scorer) totals(runs []Stats) []float64 {
	scores := make([]float64, len(runs))
	for r, run := range runs {
		scores[r] = s.Total(run)
	}
	return scores
}

// bootstrap draws test sets with replacement, the same ones for all runs.
func (s *Scorer) bootstrap(ctx context.Context, runs []Stats, resampling Resampling, statistic func(scores []float64) float64) (Interval, error) {
	values, err := s.resample(ctx, runs, cmp.Or(resampling.Samples, DefaultSamples), resampling.Seed, statistic,
		func(random *rand.Rand, rows, sums []float64) {
			for range s.sentences {
				addRow(sums, rows[random.IntN(s.sentences)*len(sums):][:len(sums)])
			}
		})
	if err != nil {
		return Interval{}, err
	}
	slices.Sort(values)
	tail := len(values) / 40
	return Interval{values[tail], values[len(values)-1-tail]}, nil
}

// resample returns count values of statistic, each over the scores of the sums
// that draw fills. sums holds a row for each run, and rows holds as much for each
// sentence in turn. Each draw has its own random stream.
func (s *Scorer) resample(ctx context.Context, runs []Stats, count int, seed uint64,
	statistic func(scores []float64) float64, draw func(random *rand.Rand, rows, sums []float64),
) ([]float64, error) {
	width := len(runs[0][0])
	rows := make([]float64, 0, s.sentences*len(runs)*width)
	for sentence := range s.sentences {
		for _, run := range runs {
			rows = append(rows, run[sentence]...)
		}
	}
	values := make([]float64, count)
	err := parallel.For(ctx, s.threads, count, func(_, index int) error {
		sums, scores := make([]float64, len(runs)*width), make([]float64, len(runs))
		draw(rand.New(rand.NewPCG(seed, uint64(index))), rows, sums)
		for r := range scores {
			scores[r] = s.measure.score(sums[r*width:][:width])
		}
		values[index] = statistic(scores)
		return nil
	})
	return values, err
}
