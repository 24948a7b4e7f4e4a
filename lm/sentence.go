package lm

import (
	"encoding/binary"
	"math/bits"
)

// Scoring word by word waits for memory at every probe, since it branches on
// what it finds. A whole sentence can be scored order by order instead: all its
// bigrams, then the trigrams that extend those, and so on. The probes of one
// order do not depend on each other, so in short loops their waits overlap.

const window = 64 // words scored at a time, with their context

// ScoreSentence returns the log probability of a sentence and its end marker.
func (m *Model) ScoreSentence(words []Word) float64 { return m.tally(words).LogProb }

func (m *Model) tally(words []Word) Tally {
	var text [window]Word
	text[0] = m.Begin
	var total Tally
	for context := 1; ; context = m.Order() - 1 {
		n := copy(text[context:], words)
		if words = words[n:]; context+n < window {
			text[context+n] = m.End
			total.Add(m.scoreWindow(text[:context+n+1], context))
			return total
		}
		total.Add(m.scoreWindow(text[:], context))
		copy(text[:], text[window-(m.Order()-1):])
	}
}

// probe is an n-gram of the text, which the next word may extend.
type probe struct {
	id      uint32
	backoff float32
	next    uint32 // the position of that word
	guess   uint32
}

// scoreWindow scores the words of text after the first few, which are context.
func (m *Model) scoreWindow(text []Word, context int) Tally {
	var logProbs, backoffs [window]float32
	var storage [window]probe
	var hashes, tags, keys [window]uint64
	for i, word := range text {
		e := &m.unigrams[word]
		logProbs[i], storage[i] = e.logProb(), probe{id: uint32(word), backoff: e.backoff(), next: uint32(i + 1)}
	}
	probes := storage[:len(text)]
	for length := 1; length < len(m.tables) && len(probes) > 0; length++ {
		if int(probes[len(probes)-1].next) == len(text) {
			probes = probes[:len(probes)-1]
		}
		t := &m.tables[length]
		for i, p := range probes {
			hashes[i] = hashOf(keyOf(p.id, text[p.next]))
		}
		for i := range probes {
			tags[i] = binary.LittleEndian.Uint64(t.tags[t.home(hashes[i])][:])
		}
		for i := range probes {
			probes[i].guess = t.guess(hashes[i], tags[i])
		}
		for i := range probes {
			keys[i] = t.entries[probes[i].guess].key()
		}
		found := 0
		for i, p := range probes {
			e, id := &t.entries[p.guess], p.guess
			if key := keyOf(p.id, text[p.next]); keys[i]&^flagMask != key {
				if e, id = t.find(key); e == nil {
					backoffs[p.next] += p.backoff
					continue
				}
			}
			logProbs[p.next] = e.logProb()
			q := &probes[found]
			q.id, q.backoff, q.next = id, e.backoff(), p.next+1
			found++
		}
		probes = probes[:found]
	}
	total := Tally{Tokens: len(text) - context}
	for i := context; i < len(text); i++ {
		logProb := float64(logProbs[i] + backoffs[i])
		if total.LogProb += logProb; text[i] == m.Unknown {
			total.UnknownLogProb += logProb
			total.Unknown++
		}
	}
	return total
}

// guess returns the first place with the hash's tag among the tags of its home group, or else 0, without a branch.
func (t *table) guess(hash, tags uint64) uint32 {
	slot := uint32(bits.TrailingZeros64(matchingTags(tags, hash)) >> 3)
	return (uint32(t.home(hash))*groupSize + slot) & (slot>>3 - 1) // slot is 8 if no tag matches
}
