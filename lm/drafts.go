package lm

import "slices"

type draft struct {
	key              uint64 // with flags; its context is an index among drafts
	logProb, backoff float32
	suffix           uint32
}

// drafts are the n-grams of one order, with a growing hash index.
type drafts struct {
	list []draft
	// A slot of the index is 0 or a place in list, plus 1. The bits that this leaves
	// free hold part of the key's hash, which spares most looks at other keys.
	index []uint32
}

func (d *drafts) mask() uint32 { return uint32(len(d.index) - 1) }

func (d *drafts) place(slot uint32) uint32 { return slot&d.mask() - 1 }

func (d *drafts) slotOf(key uint64, place int) uint32 {
	return uint32(hashOf(key)>>32)&^d.mask() | uint32(place+1)
}

// candidate returns the first slot from at on that is empty or may hold the hash's key.
func (d *drafts) candidate(hash, at uint64) uint64 {
	for ; ; at++ {
		at &= uint64(len(d.index) - 1)
		if slot := d.index[at]; slot == 0 || slot^uint32(hash>>32) <= d.mask() {
			return at
		}
	}
}

// slot returns the slot of key, or the empty one where it belongs.
func (d *drafts) slot(key uint64) *uint32 {
	hash := hashOf(key)
	for at := d.candidate(hash, hash); ; at = d.candidate(hash, at+1) {
		if slot := &d.index[at]; *slot == 0 || d.list[d.place(*slot)].key&^flagMask == key {
			return slot
		}
	}
}

func (d *drafts) reserve(count int) {
	size := max(len(d.index), 16)
	for size < count+count/2 {
		size *= 2
	}
	if size == len(d.index) {
		return
	}
	d.list, d.index = slices.Grow(d.list, count-len(d.list)), make([]uint32, size)
	for i, n := range d.list {
		key := n.key &^ flagMask
		*d.slot(key) = d.slotOf(key, i)
	}
}

// lookAhead is how many n-grams are fetched at a time.
const lookAhead = 128

// prefetch brings into the cache what adding some n-grams of one order will read.
// Add waits for memory at every word of an n-gram. Here, as in ScoreSentence, the
// lookups of all the n-grams go word by word together, so that their waits overlap.
func (b *Builder) prefetch(order int, ngrams []Word) {
	var storage [2][lookAhead]uint32
	count := len(ngrams) / order
	contexts, suffixes := storage[0][:count], storage[1][:count]
	for i := range contexts {
		contexts[i] = uint32(ngrams[i*order])
	}
	for length := 1; length < order-1; length++ {
		b.fetched += b.orders[length].guess(contexts, ngrams[length:], order)
	}
	if shorter := &b.orders[order-2]; order > 2 && len(shorter.list) > 0 {
		for i, context := range contexts {
			suffixes[i] = shorter.list[context].suffix
		}
		b.fetched += shorter.guess(suffixes, ngrams[order-1:], order)
	}
	b.fetched += b.orders[order-1].guess(contexts, ngrams[order-1:], order)
}

// guess replaces each id by the likely place of its extension with words[i*stride],
// or else by 0. It returns a sum of what it read.
func (d *drafts) guess(ids []uint32, words []Word, stride int) (sum uint64) {
	if len(d.list) == 0 {
		clear(ids)
		return 0
	}
	var hashes [lookAhead]uint64
	for i, id := range ids {
		hashes[i] = hashOf(keyOf(id, words[i*stride]))
		sum += uint64(d.index[hashes[i]&uint64(d.mask())])
	}
	for i := range ids {
		ids[i] = max(d.index[d.candidate(hashes[i], hashes[i])]&d.mask(), 1) - 1
	}
	for _, id := range ids {
		sum += d.list[id].key
	}
	return sum
}

// prefetchHomes brings into the cache the groups of t that some n-grams go to.
func (b *Builder) prefetchHomes(t *table, ngrams []draft) {
	var sum uint64
	for i := range ngrams {
		group := t.home(hashOf(ngrams[i].key &^ flagMask))
		sum += uint64(t.tags[group][0] + t.entries[group*groupSize][0] + t.entries[group*groupSize+groupSize/2][0])
	}
	b.fetched += sum
}
