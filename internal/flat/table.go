// Package flat is storage for inner loops, which is reused rather than freed. Its
// hash table holds no pointers for the collector to scan, and empties in constant time.
package flat

import "math/bits"

type slot struct {
	key   uint64
	value int32
	epoch uint32 // the slot is in use if this is the table's
}

// Table maps 64-bit keys to 32-bit values. The zero value is empty.
type Table struct {
	slots []slot
	shift uint8
	epoch uint32
	room  int // insertions left before it grows
}

// Clear empties the table and keeps its storage.
func (t *Table) Clear() {
	t.room = len(t.slots) / 2
	if t.epoch++; t.epoch == 0 {
		clear(t.slots)
		t.epoch = 1
	}
}

func (t *Table) find(key uint64) *slot {
	for at := key * 0x9e3779b97f4a7c15 >> (t.shift & 63); ; at = (at + 1) & uint64(len(t.slots)-1) {
		if s := &t.slots[at]; s.epoch != t.epoch || s.key == key {
			return s
		}
	}
}

// Get returns the value of key, or 0.
func (t *Table) Get(key uint64) int32 {
	if len(t.slots) > 0 {
		if s := t.find(key); s.epoch == t.epoch {
			return s.value
		}
	}
	return 0
}

// At returns the value of key, which it adds with the value 0 if need be. The
// pointer lives until the next call of At.
func (t *Table) At(key uint64) *int32 {
	if t.room == 0 {
		t.grow()
	}
	s := t.find(key)
	if s.epoch != t.epoch {
		*s = slot{key: key, epoch: t.epoch}
		t.room--
	}
	return &s.value
}

func (t *Table) grow() {
	old := t.slots
	t.slots = make([]slot, max(2*len(old), 256))
	t.shift = uint8(bits.LeadingZeros64(uint64(len(t.slots) - 1)))
	t.room = len(t.slots)/2 - len(old)/2
	t.epoch = max(t.epoch, 1)
	for _, s := range old {
		if s.epoch == t.epoch {
			*t.find(s.key) = s
		}
	}
}

// Pair makes one key of two numbers.
func Pair[A, B ~int32 | ~uint32](a A, b B) uint64 { return uint64(uint32(a))<<32 | uint64(uint32(b)) }

// Mix adds a number to a key that hashes a longer list. Two lists get the same
// key with a probability of about 2^-64.
func Mix(key, number uint64) uint64 {
	high, low := bits.Mul64(key^0x8bb84b93962eacc9, 0x2d358dccaa6c78a5)
	return (high ^ low) + number
}
