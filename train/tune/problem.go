package tune

import (
	"math"
	"slices"
)

// problem is one optimisation over the pool. Its slices are by feature id.
type problem struct {
	pool           *pool
	options        Options
	start, initial []float64
	units          []float64
	dense, sparse  []int32 // the features to tune
	scaled         []int32 // the features that define the size of a weight vector
	anchored       bool    // a fixed weight sets the scale
}

func newProblem(pool *pool, weights, initial map[string]float64, options Options) *problem {
	p := &problem{pool: pool, options: options}
	support := pool.support()
	for index, name := range pool.features.All() {
		id := int32(index)
		p.start, p.units = append(p.start, weights[name]), append(p.units, options.Unit(name))
		p.initial = append(p.initial, initial[name])
		switch {
		case slices.Contains(options.Fixed, name):
			p.anchored = p.anchored || weights[name] != 0
		case !options.Sparse(name):
			p.scaled = append(p.scaled, id)
			if support[id] > 0 {
				p.dense = append(p.dense, id)
			}
		case options.Method != MERT && support[id] >= options.MinSentences:
			p.sparse = append(p.sparse, id)
		}
	}
	p.normalize(p.start)
	p.normalize(p.initial)
	return p
}

// size returns the L1 norm of the dense weights, in natural units.
func (p *problem) size(weights []float64) float64 {
	sum := 0.0
	for _, id := range p.scaled {
		sum += math.Abs(weights[id]) / p.units[id]
	}
	return sum
}

// normalize scales weights to size 1, unless that would change a fixed one.
// The ranking stays, and MIRA's steps and margins keep their meaning.
func (p *problem) normalize(weights []float64) {
	if size := p.size(weights); size > 0 && !p.anchored {
		for id := range weights {
			weights[id] /= size
		}
	}
}
