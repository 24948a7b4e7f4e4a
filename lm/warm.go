package lm

import (
	"encoding/binary"
	"math/bits"
	"runtime"
)

const warmBatch = 64

// warm brings into the cache the entries that scoring up to warmBatch words
// will probably read. Scoring waits for memory once for each probe, since it
// branches on what it finds. These loops do not, so their waits overlap. They
// trust the first matching tag, and a wrong guess only costs time.
func (m *Model) warm(words []Word) {
	var ids [warmBatch]uint32 // of the n-gram that starts at each word
	for i, word := range words {
		ids[i] = uint32(word)
	}
	var touched byte
	for length := 1; length < min(len(m.tables), len(words), 5); length++ {
		t := &m.tables[length]
		guesses := ids[:len(words)-length]
		for i, prefix := range guesses {
			guesses[i] = t.guess(prefix, words[i+length])
		}
		for _, id := range guesses {
			touched += t.entries[id&^absent(id)][0]
		}
	}
	runtime.KeepAlive(touched)
}

// absent returns all ones for a failed guess and 0 for any other, to mask with in place of a branch.
func absent(id uint32) uint32 { return uint32(int32(id) >> 31) }

func (t *table) guess(prefix uint32, word Word) uint32 {
	hash := hashOf(keyOf(prefix, word))
	group := uint32(t.home(hash)) &^ absent(prefix)
	slot := uint32(bits.TrailingZeros64(matchingTags(binary.LittleEndian.Uint64(t.tags[group][:]), hash)) >> 3)
	return (group*groupSize + slot) | -(slot >> 3) | absent(prefix) // slot is 8 if no tag matches
}
