package tune

import (
	"math"
	"slices"
)

// problem is one optimisation over the pool. Its slices are by feature id.
type problem struct {
	pool          *pool
	options       Options
	start         []float64
	units         []float64
	dense, sparse []int32 // the features to tune
	scaled        []int32 // the features that define the size of a weight vector
	anchored      bool    // a fixed weight sets the scale
}

func newProblem(pool *pool, weights map[string]float64, options Options) *problem {
	p := &problem{pool: pool, options: options}
	support := pool.support()
	for index, name := range pool.features.All() {
		id := int32(index)
		p.start, p.units = append(p.start, weights[name]), append(p.units, options.Unit(name))
		switch {
		case slices.Contains(options.Fixed, name):
			p.anchored = p.anchored || weights[name] != 0
		case !options.Sparse(name):
			p.scaled = append(p.scaled, id)
			if support[id] > 0 {
				p.dense = append(p.dense, id)
			}
		case options.Method == MIRA && support[id] >= options.MinSentences:
			p.sparse = append(p.sparse, id)
		}
	}
	p.normalize(p.start)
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

// limitStep draws weights back until they are within radius of the start, and
// reports whether it had to. A distance is the share of the sentences' scores
// that changes, so the weights of rare features move freely.
func (p *problem) limitStep(weights []float64, radius float64) bool {
	var moved, allowed float64
	for id, magnitude := range p.pool.magnitudes() {
		moved += magnitude * math.Abs(weights[id]-p.start[id])
		allowed += radius * magnitude * math.Abs(p.start[id])
	}
	if allowed == 0 || moved <= allowed {
		return false
	}
	for id, start := range p.start {
		weights[id] = start + (weights[id]-start)*allowed/moved
	}
	p.normalize(weights)
	return true
}
