package estimate

import (
	"math"
	"slices"
)

const (
	// DefaultTarget is the Target of a trained model: about 60 MB once quantised.
	DefaultTarget = 10_000_000

	// bytesPerNGram covers a kept n-gram here and in lm.Builder, with room for the garbage collector.
	bytesPerNGram = 64
	// leastRoom is the number of n-grams that no limit on memory cuts into.
	leastRoom = 1 << 21
)

// pruner collects the parts, and raises the thresholds whenever they hold too many n-grams.
// The thresholds rise in fixed steps, and end at the first step under which the whole
// text fits. So they do not depend on how the text was divided.
type pruner struct {
	thresholds   []int // by order from 1; replaced, never changed in place
	target, room int64
	prunedToFit  bool

	parts []*counts
}

func newPruner(o Options) *pruner {
	p := &pruner{target: math.MaxInt64, room: math.MaxInt64}
	for order := 1; order <= o.Order; order++ {
		p.thresholds = append(p.thresholds, o.threshold(order))
	}
	if o.Target > 0 {
		p.target = int64(o.Target)
	}
	if o.Memory > 0 {
		p.room = max(o.Memory/bytesPerNGram, leastRoom)
	}
	return p
}

func (p *pruner) add(part *counts) {
	p.apply(part)
	p.parts = append(p.parts, part)
	for p.size() > p.target && p.raise(3, 1) {
	}
	for p.size() > p.room && p.raise(2, manyTimes-1) {
		p.prunedToFit = true
	}
}

func (p *pruner) size() (ngrams int64) {
	for _, part := range p.parts {
		for i := range part.levels {
			ngrams += int64(len(part.levels[i].last))
		}
	}
	return ngrams
}

// raise takes one step, unless it would touch an order below lowestOrder or pass
// highest. A step raises the lowest threshold, in the highest order that has it.
func (p *pruner) raise(lowestOrder, highest int) bool {
	if lowestOrder > len(p.thresholds) || p.thresholds[lowestOrder-1] >= highest {
		return false
	}
	above, _ := slices.BinarySearch(p.thresholds, p.thresholds[lowestOrder-1]+1)
	p.thresholds = slices.Clone(p.thresholds)
	p.thresholds[above-1]++
	for _, part := range p.parts {
		p.apply(part)
	}
	return true
}

func (p *pruner) apply(part *counts) {
	for order := len(part.levels); order > 1; order-- {
		part.levels[order-1].prune(&part.levels[order-2], p.thresholds[order-1])
	}
}
