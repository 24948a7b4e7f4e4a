package force

import (
	"math"
	"slices"
	"sync"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/trie"
)

// A frequent source side has up to a hundred thousand rules, of which a handful
// fit a given target sentence. So a long list is read once and indexed by two
// grams of each rule, the rarest in the list, which the sentence must both hold.

// gram is a short hash of a target word, or of two in a row.
type gram uint16

const (
	// anyGram stands in for a rule without words. Every sentence holds it.
	anyGram gram = 0
	// indexedBits is the size from which a list of rules is worth an index.
	indexedBits = 768
	// rulesPerSearch is how many rules a scan checks in the time of one binary search.
	rulesPerSearch = 32
)

func gramOf(first, second grammar.Symbol) gram {
	return gram(flat.Pair(first, second) * 0x9e3779b97f4a7c15 >> 48)
}

// appendGrams appends the pairs of adjacent words, and the words that stand alone.
func appendGrams(grams []gram, target []grammar.Symbol) []gram {
	for i, word := range target {
		switch {
		case word < 0:
		case i+1 < len(target) && target[i+1] >= 0:
			grams = append(grams, gramOf(word, target[i+1]))
		case i == 0 || target[i-1] < 0:
			grams = append(grams, gramOf(word, word))
		}
	}
	return grams
}

// gramSet holds the grams of a sentence.
type gramSet struct {
	list []gram
	bits [1 << 16 / 64]uint64
}

func (s *gramSet) has(g gram) bool { return s.bits[g/64]>>(g%64)&1 != 0 }

func (s *gramSet) add(g gram) {
	if !s.has(g) {
		s.list = append(s.list, g)
		s.bits[g/64] |= 1 << (g % 64)
	}
}

func (s *gramSet) reset() {
	for _, g := range s.list {
		s.bits[g/64] = 0
	}
	s.list = s.list[:0]
	s.add(anyGram)
}

// sideIndex lists the rules of one source side by their two rarest grams.
type sideIndex struct {
	keys    []uint32 // the rarest in the upper half; in order
	offsets []grammar.Offset
}

// appendLikely appends the rules whose two grams are in the set.
func (x *sideIndex) appendLikely(offsets []grammar.Offset, set *gramSet) []grammar.Offset {
	if len(x.keys) < rulesPerSearch*len(set.list) {
		for i, key := range x.keys {
			if set.has(gram(key>>16)) && set.has(gram(key)) {
				offsets = append(offsets, x.offsets[i])
			}
		}
		return offsets
	}
	for _, g := range set.list {
		i, _ := slices.BinarySearch(x.keys, uint32(g)<<16)
		for ; i < len(x.keys) && gram(x.keys[i]>>16) == g; i++ {
			if set.has(gram(x.keys[i])) {
				offsets = append(offsets, x.offsets[i])
			}
		}
	}
	return offsets
}

// indexes holds the indexes built so far for one grammar, for all goroutines.
type indexes struct {
	mutex  sync.RWMutex
	bySide map[grammar.Side]sideIndex
}

func (x *indexes) get(side grammar.Side) (sideIndex, bool) {
	x.mutex.RLock()
	defer x.mutex.RUnlock()
	index, ok := x.bySide[side]
	return index, ok
}

func (x *indexes) put(side grammar.Side, index sideIndex) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.bySide == nil {
		x.bySide = map[grammar.Side]sideIndex{}
	}
	x.bySide[side] = index
}

// indexer builds indexes on one goroutine.
type indexer struct {
	frequency [1 << 16]int32
	grams     []gram
	ends      []int // of each rule's grams
	offsets   []grammar.Offset
	order     []uint64
}

func (b *indexer) build(reader *grammar.Reader, key []trie.Symbol, first, end grammar.Offset) sideIndex {
	b.grams, b.ends, b.offsets, b.order = b.grams[:0], b.ends[:0], b.offsets[:0], b.order[:0]
	for at := first; at < end; {
		rule, next := reader.Next(at, key)
		if rule == nil {
			break
		}
		b.grams = appendGrams(b.grams, rule.Target)
		b.ends, b.offsets, at = append(b.ends, len(b.grams)), append(b.offsets, at), next
	}
	for _, g := range b.grams {
		b.frequency[g]++
	}
	start := 0
	for rule, end := range b.ends {
		b.order, start = append(b.order, uint64(b.keyOf(b.grams[start:end]))<<32|uint64(rule)), end
	}
	for _, g := range b.grams {
		b.frequency[g] = 0
	}
	slices.Sort(b.order)
	index := sideIndex{make([]uint32, len(b.order)), make([]grammar.Offset, len(b.order))}
	for i, entry := range b.order {
		index.keys[i], index.offsets[i] = uint32(entry>>32), b.offsets[uint32(entry)]
	}
	return index
}

func (b *indexer) keyOf(grams []gram) uint32 {
	rarest, second := anyGram, anyGram
	var least, nextLeast int32 = math.MaxInt32, math.MaxInt32
	for _, g := range grams {
		if n := b.frequency[g]; n < least {
			rarest, second, least, nextLeast = g, rarest, n, least
		} else if n < nextLeast {
			second, nextLeast = g, n
		}
	}
	return uint32(rarest)<<16 | uint32(second)
}
