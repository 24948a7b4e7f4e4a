package extract

import (
	"math"

	"github.com/stele-mt/stele/feature"
)

// The names of the features. All but RuleCount and the indicators are natural logarithms.
const (
	LogPSourceGivenTarget   = "LogPSourceGivenTarget"
	LogPTargetGivenSource   = "LogPTargetGivenSource"
	LogLexSourceGivenTarget = "LogLexSourceGivenTarget"
	LogLexTargetGivenSource = "LogLexTargetGivenSource"
	RuleCount               = "RuleCount"

	// In Strict mode. Gap labels count on both sides, and the left-hand side is part of the target.
	LogPLabelledSourceGivenTarget = "LogPLabelledSourceGivenTarget"
	LogPLabelledTargetGivenSource = "LogPLabelledTargetGivenSource"

	// With Reordering: the orientation towards the previous phrase, and towards the next.
	ReorderBackMonotone      = "ReorderBackMonotone"
	ReorderBackSwap          = "ReorderBackSwap"
	ReorderBackDiscontinuous = "ReorderBackDiscontinuous"
	ReorderNextMonotone      = "ReorderNextMonotone"
	ReorderNextSwap          = "ReorderNextSwap"
	ReorderNextDiscontinuous = "ReorderNextDiscontinuous"

	// With Indicators, each 1 or 0: in how many sentence pairs the rule and its
	// source side were seen, and, if gaps are allowed, how many it has.
	RuleSeenOnce   = "RuleSeenOnce"
	RuleSeenTwice  = "RuleSeenTwice"
	SourceSeenOnce = "SourceSeenOnce"
	OneGap         = "OneGap"
	TwoGaps        = "TwoGaps"
)

// Features returns the names of the features that every rule has, in the order of their ids.
func (o *Options) Features() (names []string) {
	for _, score := range o.declared(o.strict(), o.Reordering) {
		names = append(names, score.Name)
	}
	return names
}

// Scores returns those features with their initial weights, but for the columns
// of the reordering model, which feature.Reordering describes.
func (o *Options) Scores() []feature.Score { return o.declared(o.Mode == Strict, false) }

func (o *Options) declared(strict, reordering bool) []feature.Score {
	var scores []feature.Score
	add := func(initial float64, names ...string) {
		for _, name := range names {
			scores = append(scores, feature.Score{Name: name, Initial: initial})
		}
	}
	add(0.08, LogPSourceGivenTarget)
	add(0.12, LogPTargetGivenSource)
	add(0.06, LogLexSourceGivenTarget)
	add(0.02, LogLexTargetGivenSource)
	add(-0.02, RuleCount)
	if reordering {
		add(0, ReorderBackMonotone, ReorderBackSwap, ReorderBackDiscontinuous, ReorderNextMonotone, ReorderNextSwap, ReorderNextDiscontinuous)
	}
	if strict {
		add(0.01, LogPLabelledSourceGivenTarget)
		add(0.02, LogPLabelledTargetGivenSource)
	}
	if o.Indicators {
		add(0, RuleSeenOnce, RuleSeenTwice, SourceSeenOnce)
	}
	if o.Indicators && o.MaxGaps > 0 {
		add(0, OneGap, TwoGaps)
	}
	return scores
}

// count is a fixed-point number of occurrences. Sums of integers do not depend
// on their order, and so not on threads or memory.
type count uint64

// one is divisible by every number up to 22, so most shares are exact and ties are true ties.
const one count = 232_792_560 * 16

func (c count) float() float64 { return float64(c) / float64(one) }

// ceiling rounds up, but not what only just passes a whole number.
func (c count) ceiling() count { return (c + one - one/100_000) / one }

// Good-Turing discounting is as in Moses: a fractional count is classed by its
// ceiling, and counts up to maxDiscounted are discounted.
const (
	maxDiscounted = 9
	minDiscount   = 0.01
	// countOfCountsPrior keeps the ratio of two empty classes defined.
	countOfCountsPrior = 0.1
)

// countOfCounts holds the number of distinct rules in each class of counts.
type countOfCounts [maxDiscounted + 2]int64

func (n *countOfCounts) add(c count) {
	if class := c.ceiling(); class < count(len(n)) {
		n[class]++
	}
}

func (n *countOfCounts) merge(other *countOfCounts) {
	for class := range n {
		n[class] += other[class]
	}
}

// discounts holds the factor for each class of counts. Nil discounts nothing.
type discounts []float64

func (n *countOfCounts) discounts() discounts {
	d := discounts{minDiscount}
	for r := 1; r <= maxDiscounted; r++ {
		estimate := float64(r+1) / float64(r) * (float64(n[r+1]) + countOfCountsPrior) / (float64(n[r]) + countOfCountsPrior)
		d = append(d, max(min(estimate, 1), d[r-1]))
	}
	return d
}

// logFrequencies returns the smoothed log P(source|target) and log P(target|source).
func (d discounts) logFrequencies(joint, source count, target float32) (float32, float32) {
	// Rounding all three alike makes the only rule of a side score exactly its discount.
	smoothed := float64(float32(joint.float()))
	if class := joint.ceiling(); class < count(len(d)) {
		smoothed *= d[class]
	}
	return log(smoothed / float64(target)), log(smoothed / float64(float32(source.float())))
}

func log(p float64) float32 { return float32(math.Log(max(p, math.SmallestNonzeroFloat64))) }

// orientation is how a phrase pair lies towards a neighbour.
type orientation uint8

const (
	monotone orientation = iota
	swap
	discontinuous
	orientations

	reorderingSmoothing = 0.5
)

// orientationCounts are a rule's counts towards the previous phrase, and towards the next.
type orientationCounts [2][orientations]count

func (o *orientationCounts) appendLogs(values []float32, total count) []float32 {
	for _, direction := range o {
		for _, c := range direction {
			values = append(values, log((c.float()+reorderingSmoothing)/(total.float()+float64(orientations)*reorderingSmoothing)))
		}
	}
	return values
}
