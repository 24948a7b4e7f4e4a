package tune

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// backgroundDecay is the share of the pseudo-corpus that outlives an update.
const backgroundDecay = 0.999

// learner is the state of batch k-best MIRA (Cherry and Foster 2012).
type learner struct {
	c       float64
	unit    float64 // of gains, in model score
	metric  metric
	rates   []float64 // by feature: its relative step, 0 if it is not tuned
	weights []float64
	// lag sums each change times the number of updates before it, which gives
	// the average weights without touching every feature in every update.
	lag        []float64
	updates    float64
	background stats // a decaying sum of the recent hopes
	direction  vector
}

// mira returns the averaged weights of the epoch with the best metric on the pool.
func (p *problem) mira(ctx context.Context, stream uint64) ([]float64, error) {
	size := cmp.Or(p.size(p.start), 1) // 1, unless a fixed weight sets the scale
	l := learner{
		c:          size * p.options.C,
		unit:       size,
		metric:     p.pool.metric,
		rates:      make([]float64, len(p.start)),
		weights:    slices.Clone(p.start),
		lag:        make([]float64, len(p.start)),
		background: stats{1, 1, 1, 1, 1, 1, 1, 1, 1},
	}
	// Multiplying a feature by u is the same as multiplying its step by u².
	for _, id := range p.dense {
		l.rates[id] = p.units[id] * p.units[id]
	}
	for _, id := range p.sparse {
		l.rates[id] = p.units[id] * p.units[id] * p.options.SparseStep
	}

	random := rand.New(rand.NewPCG(p.options.Seed, stream))
	best, highest := p.start, math.Inf(-1)
	for range p.options.Epochs {
		for _, s := range random.Perm(len(p.pool.sentences)) {
			l.learn(&p.pool.sentences[s])
		}
		average := l.average()
		score, err := p.pool.score(ctx, average)
		if err != nil {
			return nil, err
		}
		if score > highest {
			best, highest = average, score
		}
	}
	return best, nil
}

// gain is the metric of the background with a sentence added, times the reference
// length, so that a sentence's effect does not fade as the background grows.
func (l *learner) gain(sentence *stats) float64 {
	sum := l.background
	sum.add(sentence, 1)
	return l.unit * l.metric.score(&sum) / 100 * sum[referenceLength]
}

// learn moves the weights towards the hope, which is good and scores well, and
// away from the fear, which is bad and scores well.
func (l *learner) learn(c *candidates) {
	hope, fear := 0, 0
	hopeScore, fearScore := math.Inf(-1), math.Inf(-1)
	for i := range c.Stats {
		score, gain := c.vector(i).dot(l.weights), l.gain(&c.Stats[i])
		if score+gain > hopeScore {
			hope, hopeScore = i, score+gain
		}
		if score-gain > fearScore {
			fear, fearScore = i, score-gain
		}
	}
	if hope == fear {
		return
	}
	margin := l.gain(&c.Stats[hope]) - l.gain(&c.Stats[fear])
	if margin <= 0 {
		return
	}
	l.direction = appendDifference(l.direction[:0], c.vector(hope), c.vector(fear))
	if loss := margin - l.direction.dot(l.weights); loss > 0 {
		l.step(loss)
	}
	l.background.add(&l.background, backgroundDecay-1)
	l.background.add(&c.Stats[hope], 1)
}

// step goes along direction until the loss is gone, but no further than c.
func (l *learner) step(loss float64) {
	norm := 0.0
	for _, t := range l.direction {
		norm += l.rates[t.ID] * float64(t.Value) * float64(t.Value)
	}
	size := min(l.c, loss/norm)
	for _, t := range l.direction {
		change := size * l.rates[t.ID] * float64(t.Value)
		l.weights[t.ID] += change
		l.lag[t.ID] += l.updates * change
	}
	l.updates++
}

// average returns the mean of the weights after each update.
func (l *learner) average() []float64 {
	average := slices.Clone(l.weights)
	for id, lag := range l.lag {
		average[id] -= lag / max(l.updates, 1)
	}
	return average
}
