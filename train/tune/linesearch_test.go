package tune

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stele-mt/stele/eval"
	"github.com/stele-mt/stele/internal/testkit/check"
)

// Small integers make many lines parallel, equal, or meet in one point.
func TestLineSearchEqualsTryingEveryInterval(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		number := func() float64 { return float64(rapid.IntRange(-4, 4).Draw(t, "number")) }
		text := func() string {
			return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 3, 8).Draw(t, "text"), " ")
		}
		lists := make([][]Hypothesis, rapid.IntRange(1, 4).Draw(t, "sentences"))
		var references []string
		for s := range lists {
			references = append(references, text())
			for range rapid.IntRange(0, 14).Draw(t, "hypotheses") {
				lists[s] = append(lists[s], Hypothesis{text(), []Feature{{"A", number()}, {"B", number()}, {"Held", number()}}})
			}
		}
		pool := check.Must(newPool(eval.BLEU, [][]string{references}, 1))
		pool.name([]string{"A", "B", "Held"})
		pool.add(check.Must(pool.sift(ctx, lists)))
		point, direction := []float64{number(), number()}, []float64{number(), number()}
		weightsAt := func(step float64) []float64 {
			return []float64{point[0] + step*direction[0], point[1] + step*direction[1], 1}
		}

		steps := []float64{-1000, 1000}
		for _, c := range pool.sentences {
			for i := range c.Ends {
				for j := range i {
					gap := appendDifference(nil, c.vector(i), c.vector(j))
					if slope := gap.dot(append(direction, 0)); slope != 0 {
						steps = append(steps, -gap.dot(weightsAt(0))/slope)
					}
				}
			}
		}
		// On this grid sums are exact, so ties stay ties.
		bleuAt := func(step float64) float64 {
			return check.Must(pool.score(ctx, weightsAt(math.Round(step*(1<<20))/(1<<20))))
		}
		slices.Sort(steps)
		steps = slices.Compact(steps)
		want := 0.0
		for k := range steps[1:] {
			want = max(want, bleuAt((steps[k]+steps[k+1])/2))
		}

		surface := newSurface(&problem{pool: pool, start: weightsAt(0), dense: []int32{0, 1}})
		if step, got := newClimber(surface, point).search(direction); got != want || bleuAt(step) != want {
			t.Fatalf("step %v claims BLEU %v and gives %v; the best is %v", step, got, bleuAt(step), want)
		}
	})
}
