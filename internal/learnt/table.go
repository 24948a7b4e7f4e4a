package learnt

// table is a hash table of numbers from 1. Its keys stay where those numbers point, so
// an entry takes four bytes, and the table can be stored and grown again as it is.
type table struct {
	slots []uint32 // as many as a power of two
	count int
}

// find returns the entry that has the hash and is the wanted one, or 0.
func (t *table) find(hash uint64, isWanted func(entry uint32) bool) uint32 {
	if len(t.slots) == 0 {
		return 0
	}
	return *t.slot(hash, isWanted)
}

func (t *table) slot(hash uint64, isWanted func(entry uint32) bool) *uint32 {
	for at := hash * 0x9e3779b97f4a7c15 >> 32; ; at++ {
		if slot := &t.slots[at&uint64(len(t.slots)-1)]; *slot == 0 || isWanted(*slot) {
			return slot
		}
	}
}

// put adds an entry in place of the one with the same key, which it returns, or else 0.
func (t *table) put(entry uint32, hashOf func(entry uint32) uint64, isSame func(other uint32) bool) (replaced uint32) {
	if 2*t.count >= len(t.slots) {
		old := t.slots
		t.slots = make([]uint32, max(2*len(old), 16))
		for _, other := range old {
			if other != 0 {
				*t.slot(hashOf(other), func(uint32) bool { return false }) = other
			}
		}
	}
	slot := t.slot(hashOf(entry), isSame)
	if *slot == 0 {
		t.count++
	}
	replaced, *slot = *slot, entry
	return replaced
}
