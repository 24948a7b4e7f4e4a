package tune

import (
	"fmt"
	"math"

	"github.com/stele-mt/stele/eval"
)

// stats are the sufficient statistics of a metric, for a hypothesis or a corpus.
// The first two are the same in every metric.
type stats [1 + 2*eval.BLEUOrder]float64

const (
	referenceLength = 0
	outputLength    = 1
)

// add adds other to s, the given number of times: -1 takes it away.
func (s *stats) add(other *stats, times float64) {
	for i := range s {
		s[i] += times * other[i]
	}
}

func (s *stats) dot(other *stats) float64 {
	sum := 0.0
	for i := range s {
		sum += s[i] * other[i]
	}
	return sum
}

// lengthRatio is the length of the output, as a percentage of the references'.
func (s *stats) lengthRatio() float64 { return 100 * s[outputLength] / max(s[referenceLength], 1) }

// metric is what tuning raises, bound to the references.
type metric interface {
	// measure returns the statistics of a translation of one sentence.
	measure(sentence int, text string) stats
	// score turns summed statistics into a percentage.
	score(sum *stats) float64
	// smooth returns a differentiable stand-in for the logarithm of the score, and its gradient.
	smooth(sum *stats) (value float64, gradient stats)
}

func newMetric(name eval.Metric, references [][]string) (metric, error) {
	switch name {
	case eval.BLEU:
		indexed, err := eval.NewBLEUReferences(references)
		return bleu(indexed), err
	case eval.Accuracy:
		return newAccuracy(references)
	}
	return nil, fmt.Errorf("tuning raises %s or %s, not %q", eval.BLEU, eval.Accuracy, name)
}

// smoothAt is the smooth metric against references that are aim times as long.
func smoothAt(m metric, sum stats, aim float64) (value float64, gradient stats) {
	sum[referenceLength] *= aim
	value, gradient = m.smooth(&sum)
	gradient[referenceLength] *= aim
	return value, gradient
}

// bleu keeps the n-gram totals from outputLength on, and then the matches.
type bleu []eval.BLEUReference

const firstMatch = outputLength + eval.BLEUOrder

func (b bleu) measure(sentence int, text string) (s stats) {
	measured := b[sentence].Stats(text)
	s[referenceLength] = measured.ReferenceLength
	copy(s[outputLength:], measured.Totals[:])
	copy(s[firstMatch:], measured.Matches[:])
	return s
}

func (bleu) score(sum *stats) float64 {
	type orders = [eval.BLEUOrder]float64
	measured := eval.BLEUStats{Totals: orders(sum[outputLength:]), Matches: orders(sum[firstMatch:]), ReferenceLength: sum[referenceLength]}
	return measured.Score()
}

// brevityWidth is the range of length ratios over which the smooth brevity penalty sets in.
const brevityWidth = 0.004

// lengthPull is a further penalty on a length that is off in either direction.
// BLEU alone is so flat around the right length that noise would set it.
const lengthPull = 0.6

// smooth adds one to each count, and rounds the corner of the brevity penalty with a softplus.
func (bleu) smooth(sum *stats) (value float64, gradient stats) {
	for n := range eval.BLEUOrder {
		matches, total := sum[firstMatch+n]+1, sum[outputLength+n]+1
		value += math.Log(matches/total) / eval.BLEUOrder
		gradient[firstMatch+n] = 1 / (eval.BLEUOrder * matches)
		gradient[outputLength+n] = -1 / (eval.BLEUOrder * total)
	}
	length := sum[outputLength] + 1
	ratio := (sum[referenceLength] + 1) / length
	shortfall := (ratio - 1) / brevityWidth
	brevity := brevityWidth * (max(shortfall, 0) + math.Log1p(math.Exp(-math.Abs(shortfall))))
	onset := 1 / (1 + math.Exp(-shortfall))
	value -= brevity + lengthPull*(2*brevity-(ratio-1)) // the bracket is a rounded |ratio − 1|
	slope := onset + lengthPull*(2*onset-1)
	gradient[outputLength] += slope * ratio / length
	gradient[referenceLength] = -slope / length
	return value, gradient
}
