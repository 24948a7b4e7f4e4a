package extract

import "math/bits"

// table is an open-addressing map whose keys are never 0. Unlike Go's, it adds
// to a value in one probe and can shrink back to fit the cache.
type table[Value any] struct {
	slots []slot[Value]
	shift uint
	used  int
}

type slot[Value any] struct {
	key   uint64
	value Value
}

// reset empties the table and sizes it for the expected number of keys.
func (t *table[Value]) reset(expected int) {
	width := bits.Len(uint(expected + expected/2 + 4))
	if cap(t.slots) < 1<<width {
		t.slots = makeLarge[slot[Value]](1 << width)
	} else {
		t.slots = t.slots[:1<<width]
		clear(t.slots)
	}
	t.shift, t.used = uint(64-width), 0
}

// find returns the slot of key, or the empty one where it would go.
func (t *table[Value]) find(key uint64) *slot[Value] {
	for i := key * goldenRatio >> t.shift; ; i = (i + 1) & uint64(len(t.slots)-1) {
		if s := &t.slots[i]; s.key == key || s.key == 0 {
			return s
		}
	}
}

// at returns the value of key, which it adds if need be. The pointer is good until the next call.
func (t *table[Value]) at(key uint64) *Value {
	s := t.find(key)
	if s.key == 0 {
		if t.used > len(t.slots)/4*3-1 {
			t.grow()
			s = t.find(key)
		}
		s.key = key
		t.used++
	}
	return &s.value
}

func (t *table[Value]) grow() {
	old := t.slots
	t.slots, t.shift = makeLarge[slot[Value]](2*len(old)), t.shift-1
	for _, s := range old {
		if s.key != 0 {
			*t.find(s.key) = s
		}
	}
}

func makeLarge[T any](n int) []T {
	items := make([]T, n)
	useHugePages(items)
	return items
}

const goldenRatio = 0x9e3779b97f4a7c15

// mix returns an odd key for the pair of a hash and a value.
func mix(hash, value uint64) uint64 {
	high, low := bits.Mul64(hash+value, goldenRatio)
	return high ^ low | 1
}

// home returns the first slot that find would try.
func (t *table[Value]) home(key uint64) *slot[Value] { return &t.slots[key*goldenRatio>>t.shift] }
