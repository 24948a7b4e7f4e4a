package estimate

import (
	"math"
	"slices"
)

// countedSize is the bytes that an n-gram takes between counting and smoothing.
const countedSize = 17

// level holds the kept n-grams of one order, sorted by their words. Those that
// share a context are thus adjacent, and in the order of the contexts in the level below.
type level struct {
	last []uint32 // word

	// Counting sets these, and smoothing drops them. The top order has no followers.
	adjusted  []uint32 // the count that Kneser-Ney smoothing uses
	seen      []uint8  // the plain count, up to manyTimes
	followers []uint32 // how many kept n-grams have this one as their context
	pruned    []uint32 // the sum of the adjusted counts of its pruned followers

	// Smoothing sets these.
	suffix      []uint32 // all words but the first, in the level below
	starts      []uint32 // for each n-gram, and the end: its first follower in the level above
	probability []float32
	backoff     []float32 // 0 if nothing follows the n-gram
}

const manyTimes = math.MaxUint8

func (l *level) add(last, adjusted uint32, seen int, hasFollowers bool) {
	l.last, l.adjusted, l.seen = append(l.last, last), append(l.adjusted, adjusted), append(l.seen, uint8(min(seen, manyTimes)))
	if hasFollowers {
		l.followers, l.pruned = append(l.followers, 0), append(l.pruned, 0)
	}
}

// truncate keeps the first n counted n-grams.
func (l *level) truncate(n int) {
	l.last, l.adjusted, l.seen = l.last[:n], l.adjusted[:n], l.seen[:n]
	if l.followers != nil {
		l.followers, l.pruned = l.followers[:n], l.pruned[:n]
	}
}

// take returns a copy of the counted n-grams with no spare capacity, and empties the level.
func (l *level) take() level {
	taken := level{
		last: slices.Clone(l.last), adjusted: slices.Clone(l.adjusted), seen: slices.Clone(l.seen),
		followers: slices.Clone(l.followers), pruned: slices.Clone(l.pruned),
	}
	l.truncate(0)
	return taken
}

// prune drops the n-grams seen at most threshold times. Their own followers must be gone already.
func (l *level) prune(contexts *level, threshold int) {
	rare := func(seen uint8) bool { return int(seen) <= threshold && seen < manyTimes }
	if !slices.ContainsFunc(l.seen, rare) {
		return
	}
	from, to := 0, 0
	for context, followers := range contexts.followers {
		for range followers {
			if rare(l.seen[from]) {
				contexts.followers[context]--
				contexts.pruned[context] += l.adjusted[from]
			} else {
				l.last[to], l.adjusted[to], l.seen[to] = l.last[from], l.adjusted[from], l.seen[from]
				if l.followers != nil {
					l.followers[to], l.pruned[to] = l.followers[from], l.pruned[from]
				}
				to++
			}
			from++
		}
	}
	l.truncate(to)
	*l = l.take()
}
