package tune

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// The softmax needs a temperature. Too cold, the objective is as rough as the
// metric; too warm, it is mostly about hypotheses that the decoder never chooses.
const (
	mostEntropy  = 0.45
	leastEntropy = 0.03
	// maxBlur bounds how far the expected metric may lie below the real one, m, as a share of m(1 − m).
	maxBlur = 0.1
)

// entropyShare returns the warmest setting of sharpness at which the expected metric stays near the real one.
func (e *expectation) entropyShare(weights []float64) float64 {
	chosen := e.constant
	for _, c := range e.lists {
		chosen.add(&c.Stats[c.best(weights)], 1)
	}
	score := e.metric.score(&chosen)
	share := mostEntropy
	for ; share > leastEntropy; share *= 0.7 {
		expected := e.expect(scaled(e.sharpness(weights, share), weights))
		if score-e.metric.score(&expected) <= maxBlur*score*(1-score/100) {
			break
		}
	}
	return share
}

// maxSpread bounds the mean range of sharpened scores in a list.
const maxSpread = 200

// sharpness returns the factor on the weights that gives the lists a share of the entropy of uniform ones.
func (e *expectation) sharpness(weights []float64, share float64) float64 {
	e.score(weights)
	var wanted, spread float64
	for _, scores := range e.values {
		highest, lowest := slices.Max(scores), slices.Min(scores)
		// No factor takes away the entropy of a tie for the first place.
		tied := floats.Count(func(score float64) bool { return highest-score <= 1e-5*(highest-lowest) }, scores)
		wanted += share*math.Log(float64(len(scores))) + (1-share)*math.Log(float64(tied))
		spread += (highest - lowest) / float64(len(e.values))
	}
	if spread == 0 {
		return 1
	}
	// Entropy falls as the factor rises. Newton's method finds the factor's logarithm.
	var probabilities []float64
	factor := 8 / spread
	for range 20 {
		var entropy, slope float64
		for _, scores := range e.values {
			probabilities = append(probabilities[:0], scores...)
			floats.Scale(factor, probabilities)
			softmax(probabilities)
			mean, variance := stat.PopMeanVariance(scores, probabilities)
			best := floats.MaxIdx(scores)
			entropy += factor*(scores[best]-mean) - math.Log(probabilities[best])
			slope += factor * factor * variance
		}
		step := min(max((entropy-wanted)/slope, -1), 1)
		if factor*spread > maxSpread || math.IsNaN(step) {
			break
		}
		factor *= math.Exp(step)
		if math.Abs(step) < 0.03 {
			break
		}
	}
	return factor
}
