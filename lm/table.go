package lm

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// An n-gram's id is its place in the table of its order, and its key is the id
// of all its words but the last, with that last word. Keys are thus exact.
//
// Most probes of a decoder miss. So that they stay out of the large array of
// entries, each group of seven entries has a word of one-byte tags in a small
// array. Its eighth byte tells which keys overflowed into the next group.
const (
	groupSize = 7
	lowBits   = 0x0001010101010101
	highBits  = lowBits << 7

	extendsLeft  = 1 << 31 // a longer n-gram ends with this one
	extendsRight = 1 << 30 // a longer n-gram starts with this one, or it has a back-off
	flagMask     = extendsLeft | extendsRight
)

// entry is a key with its flags, a log probability and a back-off.
type entry [16]byte

func (e *entry) key() uint64 { return binary.LittleEndian.Uint64(e[:]) }

func (e *entry) logProb() float32 { return math.Float32frombits(binary.LittleEndian.Uint32(e[8:])) }

func (e *entry) backoff() float32 { return math.Float32frombits(binary.LittleEndian.Uint32(e[12:])) }

type table struct {
	tags    [][8]byte
	entries []entry
	homes   uint64 // groups that keys hash to; a few more follow, for overflow
}

func keyOf(prefix uint32, word Word) uint64 { return uint64(prefix)<<32 | uint64(word) }

func hashOf(key uint64) uint64 {
	high, low := bits.Mul64(key^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	return high ^ low
}

func (t *table) home(hash uint64) uint64 { return hash >> 32 * t.homes >> 32 }

func tagOf(hash uint64) uint64 { return max(hash&0xff, 1) }

func overflowBit(hash uint64) uint64 { return 1 << (56 + hash>>8&7) }

// matchingTags sets the high bit of each byte of tags that is the hash's, and rarely of another.
func matchingTags(tags, hash uint64) uint64 {
	differences := tags ^ tagOf(hash)*lowBits
	return (differences - lowBits) &^ differences & highBits
}

// find returns the n-gram with the given key and its id, or nil.
func (t *table) find(key uint64) (*entry, uint32) {
	hash := hashOf(key)
	for group := t.home(hash); group < uint64(len(t.tags)); group++ {
		tags := binary.LittleEndian.Uint64(t.tags[group][:])
		for matches := matchingTags(tags, hash); matches != 0; matches &= matches - 1 {
			id := group*groupSize + uint64(bits.TrailingZeros64(matches)>>3)
			if e := &t.entries[id]; e.key()&^flagMask == key {
				return e, uint32(id)
			}
		}
		if tags&overflowBit(hash) == 0 {
			break
		}
	}
	return nil, 0
}

// homesFor returns the groups that count n-grams need, at a load of 0.8.
func homesFor(count int) uint64 { return uint64(count)*5/(4*groupSize) + 1 }

// newTable returns a table of no groups, with storage for count n-grams.
func newTable(count int) *table {
	groups := homesFor(count) + 64
	return &table{tags: make([][8]byte, 0, groups), entries: make([]entry, 0, groups*groupSize)}
}

// reset empties the table and makes room for count n-grams.
func (t *table) reset(count int) {
	t.tags, t.entries, t.homes = t.tags[:0], t.entries[:0], homesFor(count)
	for range t.homes {
		t.addGroup()
	}
}

func (t *table) addGroup() {
	t.tags = append(t.tags, [8]byte{})
	for range groupSize {
		t.entries = append(t.entries, makeEntry(math.MaxUint64, 0, 0)) // a key that no probe has
	}
}

func makeEntry(key uint64, logProb, backoff float32) (e entry) {
	binary.LittleEndian.PutUint64(e[:], key)
	binary.LittleEndian.PutUint32(e[8:], math.Float32bits(logProb))
	binary.LittleEndian.PutUint32(e[12:], math.Float32bits(backoff))
	return e
}

// insert adds an n-gram and returns its id.
func (t *table) insert(e entry) uint32 {
	hash := hashOf(e.key() &^ flagMask)
	for group := t.home(hash); ; group++ {
		if group == uint64(len(t.tags)) {
			t.addGroup()
		}
		tags := &t.tags[group]
		for i := range uint64(groupSize) {
			if tags[i] == 0 {
				tags[i] = byte(tagOf(hash))
				t.entries[group*groupSize+i] = e
				return uint32(group*groupSize + i)
			}
		}
		tags[groupSize] |= byte(overflowBit(hash) >> 56)
	}
}
