package extract

import (
	"math/bits"
	"sync/atomic"
)

// sketch tells the hashes that were added more than once. It may take another
// for such a hash, but never misses one, so it saves work and decides nothing.
// Any number of goroutines may add at once.
//
// It is two Bloom filters, in the halves of the same words: a hash has three
// bits in the low half when it is added, and in the high half when it is added again.
type sketch []atomic.Uint64

func newSketch(bytes int64) sketch { return makeLarge[atomic.Uint64](int(bytes/8 + 1)) }

func (s sketch) word(hash uint64) *atomic.Uint64 {
	index, _ := bits.Mul64(hash, uint64(len(s)))
	return &s[index]
}

func lowBits(hash uint64) uint64 { return 1<<(hash>>1&31) | 1<<(hash>>6&31) | 1<<(hash>>11&31) }

// add reports whether the hash has just become a repeated one, or was one already.
func (s sketch) add(hash uint64) (repeated bool) {
	low := lowBits(hash)
	if s.set(hash, low)&low != low {
		return false
	}
	s.mark(hash)
	return true
}

// mark makes a hash count as repeated.
func (s sketch) mark(hash uint64) { s.set(hash, lowBits(hash)<<32) }

// set returns the word as it was. Most calls for common hashes write nothing.
func (s sketch) set(hash, mask uint64) uint64 {
	word := s.word(hash)
	for {
		old := word.Load()
		if old&mask == mask || word.CompareAndSwap(old, old|mask) {
			return old
		}
	}
}

func (s sketch) repeated(hash uint64) bool {
	high := lowBits(hash) << 32
	return s.word(hash).Load()&high == high
}

// fetch loads the words of hashes. With no branch between the loads, their cache misses overlap.
func (s sketch) fetch(hashes []uint64) (sum uint64) {
	for _, hash := range hashes {
		sum += s.word(hash).Load()
	}
	return sum
}
