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

	maxBuckets   = 1 << 13
	minBlockSize = 256
	maxBlockSize = 16 << 10
)

// plan lays out the buckets. It affects speed and memory, never the rules.
type plan struct {
	targetBuckets int
	// splitters holds the smallest sourceKey of each source bucket but the first.
	splitters []uint64
	blockSize int
	kept      float64 // the share of occurrences that pass the filter
}

// newPlan extracts from a sample, to learn how many records there are and how their source sides spread.
func (e *Extractor) newPlan(ctx context.Context) (plan, error) {
	pairs := e.text.Len()
	stride := max(pairs/min(max(pairs/100, minSamplePairs), maxSamplePairs), 1)
	encoder, random := e.newEncoder(e.options.Filter), rand.New(rand.NewPCG(1, 2))
	var keys []uint64
	sampled := 0
	for start := 0; start < pairs; start += stride {
		if err := ctx.Err(); err != nil {
			return plan{}, err
		}
		// A fixed step could fall in with a pattern in the corpus.
		encoder.encode(start+random.IntN(min(stride, pairs-start)), func(_ uint64, record []byte, _ count) {
			if sampled++; record[0] != terminator {
				keys = append(keys, sourceKey(record))
			}
		})
	}
	bucketsFor := func(records int) int { return min(records*stride/e.bucketRecords+1, maxBuckets) }
	p := plan{targetBuckets: bucketsFor(sampled), kept: float64(len(keys)) / float64(max(sampled, 1))}
	slices.Sort(keys)
	for i, n := 1, bucketsFor(len(keys)); i < n; i++ {
		p.splitters = append(p.splitters, keys[int64(i)*int64(len(keys))/int64(n)])
	}
	p.splitters = slices.Compact(p.splitters)
	// Every worker has a block open for every bucket. Those get a sixteenth of the memory.
	// A power of two keeps writes to disk on page boundaries.
	fitting := e.options.Memory / 16 / int64(e.options.Threads*p.targetBuckets)
	p.blockSize = 1 << (bits.Len64(uint64(min(max(fitting, minBlockSize), maxBlockSize))) - 1)
	return p, nil
}

func (p *plan) sourceBuckets() int { return len(p.splitters) + 1 }

func (p *plan) targetBucket(hash uint64) int { return int(hash >> 32 * uint64(p.targetBuckets) >> 32) }

// sourceBucket counts the splitters up to key, with no branch for the processor to mispredict.
func (p *plan) sourceBucket(key uint64) int {
	bucket := 0
	for candidates := p.sourceBuckets(); candidates > 1; {
		half := candidates / 2
		_, below := bits.Sub64(key, p.splitters[bucket+half-1], 0)
		bucket += half & (int(below) - 1)
		candidates -= half
	}
	return bucket
}
