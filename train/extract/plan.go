package extract

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"
)

const (
	// About a hundredth of the corpus, within these bounds, is sampled.
	minSamplePairs = 200
	maxSamplePairs = 4000

	maxBuckets = 1 << 13
)

// plan lays out the buckets, which are ranges of source sides with about equally
// many occurrences. It depends on no resource, and never affects the rules.
type plan struct {
	// splitters holds the smallest sourceKey of each bucket but the first.
	splitters   []uint64
	occurrences int64 // an estimate
}

// sample passes visit some of the sentence pairs, and estimates the occurrences in all.
func (e *Extractor) sample(ctx context.Context, visit func(*scanner)) (occurrences int64, err error) {
	pairs := e.text.Len()
	stride := max(pairs/min(max(pairs/100, minSamplePairs), maxSamplePairs), 1)
	s, random := e.newScanner(), rand.New(rand.NewPCG(1, 2))
	for start := 0; start < pairs && ctx.Err() == nil; start += stride {
		// A fixed step could fall in with a pattern in the corpus.
		s.load(start+random.IntN(min(stride, pairs-start)), allKeys())
		occurrences += int64(len(s.sightings)) * int64(stride)
		visit(&s)
	}
	return occurrences, ctx.Err()
}

// newPlan learns from a sample how many occurrences there are and how their source sides spread.
func (e *Extractor) newPlan(ctx context.Context) (p plan, err error) {
	var keys []uint64
	p.occurrences, err = e.sample(ctx, func(s *scanner) {
		for i := range s.sightings {
			seen := &s.sightings[i]
			keys = append(keys, s.source.key(s.sentence.pairs[seen.whole].source, s.placeGaps(&seen.gaps).inSource()))
		}
	})
	if err != nil {
		return p, err
	}
	slices.Sort(keys)
	for i, n := int64(1), min(p.occurrences/int64(e.bucketRecords)+1, maxBuckets); i < n; i++ {
		p.splitters = append(p.splitters, keys[i*int64(len(keys))/n])
	}
	p.splitters = slices.Compact(p.splitters)
	return p, nil
}

func (p *plan) buckets() int { return len(p.splitters) + 1 }

// occurrencesIn estimates the occurrences in a range of buckets.
func (p *plan) occurrencesIn(first, end int) int64 {
	return p.occurrences * int64(end-first) / int64(p.buckets())
}

// keysOf returns the source keys of a range of buckets.
func (p *plan) keysOf(first, end int) keyRange {
	keys := allKeys()
	if first > 0 {
		keys.first = p.splitters[first-1]
	}
	if end < p.buckets() {
		keys.last = p.splitters[end-1] - 1
	}
	return keys
}

// bucket counts the splitters up to key, with no branch for the processor to mispredict.
func (p *plan) bucket(key uint64) int {
	bucket := 0
	for candidates := p.buckets(); candidates > 1; {
		half := candidates / 2
		_, below := bits.Sub64(key, p.splitters[bucket+half-1], 0)
		bucket += half & (int(below) - 1)
		candidates -= half
	}
	return bucket
}
