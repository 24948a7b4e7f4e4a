package tune

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/stele-mt/stele/internal/parallel"
)

// leastGain is the rise in the metric, in points, that earns another sweep.
const leastGain = 1e-3

// mert climbs from the current weights and from random ones by exact line
// searches (Och 2003), and returns the highest point reached.
func (p *problem) mert(ctx context.Context, stream uint64) ([]float64, error) {
	surface := newSurface(p)
	type summit struct {
		point   []float64
		quality float64
	}
	summits := make([]summit, 1+p.options.Restarts)
	size := cmp.Or(p.size(p.start), 1)
	err := parallel.For(ctx, p.options.Threads, len(summits), func(_, restart int) error {
		random := rand.New(rand.NewPCG(p.options.Seed, stream<<32|uint64(restart)))
		// randomPoint has about the size of the current weights.
		randomPoint := func() []float64 {
			point := make([]float64, len(p.dense))
			for axis, id := range p.dense {
				point[axis] = random.NormFloat64() * p.units[id] * size / float64(len(point))
			}
			return point
		}
		point := randomPoint()
		if restart == 0 {
			for axis, id := range p.dense {
				point[axis] = p.start[id]
			}
		}
		c := newClimber(surface, point)
		for before := -1.0; c.quality > before+leastGain; {
			before = c.quality
			for _, axis := range random.Perm(len(point)) {
				direction := make([]float64, len(point))
				direction[axis] = size / float64(len(point))
				c.improve(direction)
			}
			for range p.options.Directions {
				c.improve(randomPoint())
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		summits[restart] = summit{c.point, c.quality}
		return nil
	})
	if err != nil {
		return nil, err
	}
	best := slices.MaxFunc(summits, func(a, b summit) int { return cmp.Compare(a.quality, b.quality) })
	weights := slices.Clone(p.start)
	for axis, id := range p.dense {
		weights[id] = best.point[axis]
	}
	return weights, nil
}
