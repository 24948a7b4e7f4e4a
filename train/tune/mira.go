package tune

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stele-mt/stele/eval"
)

// backgroundDecay is the share of the pseudo-corpus that outlives an update.
const backgroundDecay = 0.999

// gainScale brings differences in gain near those in model score within a list.
// Unscaled, hope and fear are the best and the worst hypothesis whatever the
// weights, and MIRA lowers the pool's BLEU where translations vary widely.
const gainScale = 0.1

// By default a small set gets more epochs, so that its weights can go as far.
const (
	leastEpochs = 30
	leastVisits = 10_000
)

// learner is the state of batch k-best MIRA (Cherry and Foster 2012).
type learner struct {
	c       float64
	unit    float64   // of gains, in model score
	rates   []float64 // by feature: its relative step, 0 if it is not tuned
	weights []float64
	// lag sums each change times the number of updates before it, which gives
	// the average weights without touching every feature in every update.
	lag        []float64
	updates    float64
	background eval.BLEUStats // a decaying sum of the model's recent best translations
	direction  vector
}

// mira returns the averaged weights of the epoch with the best BLEU on the pool.
func (p *problem) mira(ctx context.Context, stream uint64) ([]float64, error) {
	size := cmp.Or(p.size(p.start), 1) // 1, unless a fixed weight sets the scale
	l := learner{
		c:       size * p.options.C,
		unit:    size * gainScale,
		rates:   make([]float64, len(p.start)),
		weights: slices.Clone(p.start),
		lag:     make([]float64, len(p.start)),
		background: eval.BLEUStats{
			Matches: [...]float64{1, 1, 1, 1}, Totals: [...]float64{1, 1, 1, 1}, ReferenceLength: 1,
		},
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
	for range cmp.Or(p.options.Epochs, max(leastEpochs, leastVisits/max(len(p.pool.sentences), 1))) {
		for _, s := range random.Perm(len(p.pool.sentences)) {
			l.learn(&p.pool.sentences[s])
		}
		average := l.average()
		bleu, err := p.pool.bleu(ctx, average)
		if err != nil {
			return nil, err
		}
		if bleu > highest {
			best, highest = average, bleu
		}
	}
	return best, nil
}

// gain is the BLEU of the background with a sentence added, times the reference
// length, so that a sentence's effect does not fade as the background grows.
func (l *learner) gain(sentence *eval.BLEUStats) float64 {
	stats := l.background
	stats.Add(sentence, 1)
	return l.unit * stats.Score() / 100 * stats.ReferenceLength
}

// learn moves the weights towards the hope, which is good and scores well, and
// away from the fear, which is bad and scores well.
func (l *learner) learn(c *candidates) {
	best, hope, fear := 0, 0, 0
	bestScore, hopeScore, fearScore := math.Inf(-1), math.Inf(-1), math.Inf(-1)
	for i := range c.Stats {
		score, gain := c.vector(i).dot(l.weights), l.gain(&c.Stats[i])
		if score > bestScore {
			best, bestScore = i, score
		}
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
	l.background.Add(&l.background, backgroundDecay-1)
	l.background.Add(&c.Stats[best], 1) // not the hope, whose length would hide the brevity penalty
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
