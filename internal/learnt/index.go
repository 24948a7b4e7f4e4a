package learnt

// The index holds the pairs as aligned tokens, and no rules. Those are extracted
// for each sentence from the latest places where its words were seen, so learning a
// pair only appends, and a sentence costs the same however many pairs there are.

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/internal/flat"
)

// orders is the length of the longest n-grams that are indexed. Longer matches are found from those.
const orders = 3

// boundary stands before and after each sentence in a text. Words are numbered from 1.
const boundary = 0

// links is what one word is aligned with: the words from first up to end of the other sentence. The zero value is nothing.
type links uint32

func newLinks(first, end int) links { return links(first) | links(end)<<16 }

func (l links) span() (first, end int) { return int(l & 0xffff), int(l >> 16) }

// side is the source or the target sentences, end to end.
type side struct {
	words  []uint32
	links  []links  // by position in words
	starts []uint32 // by pair, and then where the next will start
}

func (s *side) add(words []uint32, aligned []links) {
	s.words, s.links = append(append(s.words, words...), boundary), append(append(s.links, aligned...), 0)
	s.starts = append(s.starts, uint32(len(s.words)))
}

// sentence is one side of a pair.
type sentence struct {
	words []uint32
	links []links
}

func (s *side) of(pair uint32) sentence {
	start, end := s.starts[pair], s.starts[pair+1]-1
	return sentence{s.words[start:end], s.links[start:end]}
}

// index numbers its pairs from 1, in the order of their lines.
type index struct {
	spellings []byte
	wordEnds  []uint32 // in spellings, by word
	wordTable table

	source, target side
	pairAt         []uint32 // by position in source; 0 once the pair has been corrected again
	// For each order, latest has the last position of each n-gram, and earlier leads from a position to the one before.
	latest  [orders]table
	earlier [orders][]uint32

	offsets  []uint64 // of each pair's line
	keys     []uint64 // the hash of each pair's keyOf
	keyTable table    // the latest pair with each key
	sameKey  []uint32 // by pair: the one before with its key
}

func newIndex() *index {
	x := &index{wordEnds: []uint32{0}, pairAt: []uint32{0}, offsets: []uint64{0}, keys: []uint64{0}, sameKey: []uint32{0}}
	for _, s := range [...]*side{&x.source, &x.target} {
		*s = side{words: []uint32{boundary}, links: []links{0}, starts: []uint32{0, 1}}
	}
	for order := range x.earlier {
		x.earlier[order] = []uint32{0}
	}
	return x
}

// pairs returns their number, which is also that of the latest.
func (x *index) pairs() uint32 { return uint32(len(x.offsets) - 1) }

func (x *index) spelling(word uint32) []byte { return x.spellings[x.wordEnds[word-1]:x.wordEnds[word]] }

// word returns the number of a word, or 0.
func (x *index) word(text string) uint32 {
	return x.wordTable.find(xxhash.Sum64String(text), func(word uint32) bool { return string(x.spelling(word)) == text })
}

func (x *index) addWords(texts []string) []uint32 {
	words := make([]uint32, len(texts))
	for i, text := range texts {
		if words[i] = x.word(text); words[i] != 0 {
			continue
		}
		words[i], x.spellings = uint32(len(x.wordEnds)), append(x.spellings, text...)
		x.wordEnds = append(x.wordEnds, uint32(len(x.spellings)))
		x.wordTable.put(words[i], func(word uint32) uint64 { return xxhash.Sum64(x.spelling(word)) }, func(uint32) bool { return false })
	}
	return words
}

func hashOf(ngram []uint32) (hash uint64) {
	for _, word := range ngram {
		hash = flat.Mix(hash, uint64(word))
	}
	return hash
}

func (x *index) ngramAt(position uint32, length int) []uint32 {
	return x.source.words[position:][:length]
}

// appendPlaces appends the last few positions of an n-gram in the source, latest first.
func (x *index) appendPlaces(places, ngram []uint32, most int) []uint32 {
	order := len(ngram) - 1
	at := x.latest[order].find(hashOf(ngram), func(at uint32) bool { return slices.Equal(x.ngramAt(at, len(ngram)), ngram) })
	for ; at != 0 && most > 0; at = x.earlier[order][at] {
		if x.pairAt[at] != 0 {
			places, most = append(places, at), most-1
		}
	}
	return places
}

// add appends the pair whose line is at offset.
func (x *index) add(offset int, key uint64, a alignment) {
	x.offsets, x.keys = append(x.offsets, uint64(offset)), append(x.keys, key)
	pair, start := x.pairs(), uint32(len(x.source.words))
	x.sameKey = append(x.sameKey, x.keyTable.put(pair, func(p uint32) uint64 { return x.keys[p] }, func(p uint32) bool { return x.keys[p] == key }))
	x.source.add(x.addWords(a.source), a.sourceLinks)
	x.target.add(x.addWords(a.target), a.targetLinks)
	for i := range len(a.source) + 1 {
		x.pairAt = append(x.pairAt, pair)
		for order := range orders {
			var before uint32
			if i+order < len(a.source) {
				before = x.addNgram(start+uint32(i), order)
			}
			x.earlier[order] = append(x.earlier[order], before)
		}
	}
}

// addNgram returns the position where the n-gram was last seen.
func (x *index) addNgram(position uint32, order int) uint32 {
	at := func(position uint32) []uint32 { return x.ngramAt(position, order+1) }
	before := x.latest[order].put(position, func(p uint32) uint64 { return hashOf(at(p)) }, func(p uint32) bool { return slices.Equal(at(p), at(position)) })
	// Or learning one source many times would leave a long way to the next place that counts.
	for before != 0 && x.pairAt[before] == 0 {
		before = x.earlier[order][before]
	}
	return before
}

// withKey returns the latest pair with a key, or 0. sameKey leads to the others.
func (x *index) withKey(key uint64) uint32 {
	return x.keyTable.find(key, func(pair uint32) bool { return x.keys[pair] == key })
}

// retire makes the phrases of a pair count no more.
func (x *index) retire(pair uint32) { clear(x.pairAt[x.source.starts[pair]:x.source.starts[pair+1]]) }

func (x *index) isRetired(pair uint32) bool { return x.pairAt[x.source.starts[pair]] == 0 }
