package eval

import (
	"math"
	"slices"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

// lengthRuns returns a scorer whose score is the mean of a run's values, times 100.
func lengthRuns(t *testing.T, threads int, values ...[]float64) (*Scorer, []Stats) {
	runs := make([]Stats, len(values))
	for r := range values {
		for _, value := range values[r] {
			runs[r] = append(runs[r], []float64{value, 1})
		}
	}
	return newScorer(t, Length, Options{Threads: threads}, make([]string, len(values[0]))), runs
}

func TestRandomisationApproachesTheExactTest(t *testing.T) {
	values := [][]float64{{1, 2, 3, 1, 5, 2}, {2, 2, 1, 0, 4, 4}, {3, 4, 2, 2, 4, 5}}
	// Two baseline runs and one of the system: enumerate which run each sentence gives the system.
	difference := func(deal int) (sum float64) {
		for i := range values[0] {
			own := values[deal%3][i]
			sum += own - (values[0][i]+values[1][i]+values[2][i]-own)/2
			deal /= 3
		}
		return sum
	}
	const deals = 729
	exact := 0.0
	for deal := range deals {
		if math.Abs(difference(deal)) >= math.Abs(difference(deals-1)) {
			exact += 1.0 / deals
		}
	}
	scorer, runs := lengthRuns(t, 0, values...)
	got := check.Must(scorer.Compare(t.Context(), runs[:2], runs[2:], Resampling{Trials: 40_000}))
	if math.Abs(got.P-exact) > 0.004 || !near(got.Difference, 100*difference(deals-1)/6) {
		t.Errorf("got %+v, want p = %.4f", got, exact)
	}
}

func TestASystemDoesNotDifferFromItself(t *testing.T) {
	scorer, runs := lengthRuns(t, 0, []float64{1, 2, 3}, []float64{3, 1, 1})
	if got := check.Must(scorer.Compare(t.Context(), runs, runs, Resampling{})); got != (Comparison{P: 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestBootstrapMatchesTheNormalInterval(t *testing.T) {
	// The mean over both runs is 1 or 2: its standard error is 0.5/√400.
	scorer, runs := lengthRuns(t, 0, slices.Repeat([]float64{0, 1}, 200), slices.Repeat([]float64{2, 3}, 200))
	got := check.Must(scorer.Summarize(t.Context(), runs, Resampling{Samples: 4000}))
	if !near(got.Mean, 150) || !near(got.Deviation, 100*math.Sqrt2) ||
		math.Abs(got.Interval.Low-145.1) > 0.4 || math.Abs(got.Interval.High-154.9) > 0.4 {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyTheSeedChangesAComparison(t *testing.T) {
	compare := func(threads int, seed uint64) Comparison {
		scorer, runs := lengthRuns(t, threads, []float64{1, 2, 3, 4, 5}, []float64{2, 1, 5, 4, 7})
		return check.Must(scorer.Compare(t.Context(), runs[:1], runs[1:], Resampling{Seed: seed}))
	}
	if one := compare(1, 1); one != compare(5, 1) || one == compare(1, 2) {
		t.Errorf("one thread %+v, five %+v, another seed %+v", one, compare(5, 1), compare(1, 2))
	}
}
