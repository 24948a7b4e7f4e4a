package lm

import (
	"iter"
	"math"
	"math/bits"

	"github.com/stele-mt/stele/binfmt"
)

// While a model is built, its tables already have their final slots, but plain
// floats for scores. This file fills such tables, and moves one to a larger size.

// The share of slots in use, in percent.
const (
	plannedLoad = 85
	highestLoad = 92 // leaves room for the n-grams that a pruned model lacks
)

// newDraft returns an empty table in memory, with room for count n-grams.
func newDraft(s shape, count int) table {
	s.groups = max(uint64(count)*100/(plannedLoad*groupSize)+1, 1<<max(s.keyBits()-maxField, 0))
	var backoffs []float32
	if s.top {
		backoffs = []float32{0}
	}
	t := newTable(s, nil, backoffs)
	t.tags.data, t.entries.data = binfmt.HugeBytes(t.groups*8), binfmt.HugeBytes(t.entryBytes())
	return t
}

func (t *table) holds(count int) bool { return uint64(count)*100 <= t.slots()*highestLoad }

// insert adds an n-gram that the table lacks, and returns its id. It fails if all the groups that it may try are full.
func (t *table) insert(context uint32, word Word, n ngram) (id uint32, ok bool) {
	group, fraction := t.locate(context, word)
	for moves := range uint64(maxMoves + 1) {
		group = t.move(group, moves)
		free := matchingTags(t.tags.uint64(group*8), 0)
		if free == 0 {
			t.tags.data[group*8+groupSize] |= byte(movedBit(fraction) >> 56)
			continue
		}
		slot := uint64(bits.TrailingZeros64(free) >> 3)
		t.tags.data[group*8+slot] = byte(tagOf(fraction))
		id := group*groupSize + slot
		entry := id * t.width
		head := t.headOf(fraction) | moves | uint64(n.flags)&t.flagMask<<t.headBits
		scores := uint64(math.Float32bits(n.logProb)) | uint64(math.Float32bits(n.backoff))&t.backoffs.mask<<32
		t.setEntry(entry, head, scores)
		return uint32(id), true
	}
	return 0, false
}

// setEntry fills the empty entry at a bit. head includes the flags, and scores holds both columns.
func (t *table) setEntry(entry, head, scores uint64) {
	t.entries.setBits(entry, head|scores<<t.logProbs.at, scores>>(64-t.logProbs.at))
}

func (t *table) flagByte(id uint32) *byte { return &t.entries.data[(uint64(id)*t.width+t.headBits)>>3] }

func (t *table) mark(id, flag uint32) {
	at := uint64(id)*t.width + t.headBits + uint64(bits.TrailingZeros32(flag))
	t.entries.data[at>>3] |= 1 << (at & 7)
}

func (t *table) tag(id uint64) uint64 { return uint64(t.tags.data[id+id/groupSize]) }

// used yields the slots that hold an n-gram.
func (t *table) used() iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for id := range t.slots() {
			if t.tag(id) != 0 && !yield(id) {
				return
			}
		}
	}
}

// moveTo inserts every n-gram into an empty table, and returns the new id for each
// old one. contexts does the same for the order below, unless that has not moved.
func (t *table) moveTo(other *table, contexts []uint32) (ids []uint32, ok bool) {
	// Each step of Newton's method doubles the correct bits of the inverse.
	inverse := t.multiplier()
	for range 5 {
		inverse *= 2 - inverse*t.multiplier()
	}
	ids = make([]uint32, t.slots())
	for id := range t.used() {
		entry := id * t.width
		start := t.entries.bits(entry)
		key := t.scrambledKey(id, start&t.headMask) * inverse & (1<<t.keyBits() - 1)
		context := uint32(key / t.words)
		if contexts != nil {
			context = contexts[context]
		}
		n := ngram{0, uint32(start >> t.headBits & t.flagMask), t.logProbs.value(&t.entries, entry), t.backoffs.value(&t.entries, entry)}
		if ids[id], ok = other.insert(context, Word(key%t.words), n); !ok {
			return nil, false
		}
	}
	return ids, true
}

// scrambledKey undoes locate, for the entry with the given id and head.
func (t *table) scrambledKey(id, head uint64) uint64 {
	moves := head & maxMoves
	group := (id/groupSize + t.groups - moves*(moves+1)/2%t.groups) % t.groups
	fraction := t.tag(id)>>1<<57 | head>>moveBits<<t.restShift>>7
	// The fraction's last bits were cut, so the key is the first at or above the quotient.
	quotient, remainder := bits.Div64(group, fraction, t.groups)
	unused := 64 - t.keyBits()
	if remainder != 0 || quotient&(1<<unused-1) != 0 {
		return quotient>>unused + 1
	}
	return quotient >> unused
}
