package extract

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/train/corpus"
)

// codebook numbers words by frequency, so that most take one byte of a record.
type codebook struct {
	codes []uint32         // by word
	words []grammar.Symbol // by code less firstWord
}

func newCodebook(text *corpus.Text) codebook {
	size := text.Vocabulary.Len()
	frequencies := make([]int, size)
	for _, word := range text.Tokens() {
		frequencies[word]++
	}
	c := codebook{make([]uint32, size), make([]grammar.Symbol, size)}
	for word := range c.words {
		c.words[word] = grammar.Symbol(word)
	}
	slices.SortFunc(c.words, func(a, b grammar.Symbol) int {
		return cmp.Or(cmp.Compare(frequencies[b], frequencies[a]), cmp.Compare(a, b))
	})
	for rank, word := range c.words {
		c.codes[word] = uint32(rank + firstWord)
	}
	return c
}

// decode appends the symbols of one side. order gives the indices of its gaps.
func (c *codebook) decode(symbols []grammar.Symbol, side []byte, order shape) []grammar.Symbol {
	for rank := 0; len(side) > 0; {
		var code uint64
		if code, side = cutUvarint(side); code == gapCode {
			symbols = append(symbols, grammar.Gap(order.inTarget(rank)))
			rank++
		} else {
			symbols = append(symbols, c.words[code-firstWord])
		}
	}
	return symbols
}

// codedSentence is a sentence as records spell it, so that a side of a rule is a few copies.
type codedSentence struct {
	bytes    []byte
	starts   []int32  // by position, and one past the end
	prefixes []uint64 // the hash of the bytes before each start
	powers   []uint64 // of hashBase
	windows  []uint64 // the eight bytes from each start
}

func (c *codedSentence) load(words []int32, book *codebook) {
	c.bytes, c.starts, c.prefixes = c.bytes[:0], append(c.starts[:0], 0), append(c.prefixes[:0], 0)
	for i, word := range words {
		c.bytes = binary.AppendUvarint(c.bytes, uint64(book.codes[word]))
		c.starts = append(c.starts, int32(len(c.bytes)))
		c.prefixes = append(c.prefixes, extendHash(c.prefixes[i], c.bytes[c.starts[i]:]))
	}
	c.bytes, c.windows = binary.BigEndian.AppendUint64(c.bytes, 0), c.windows[:0]
	for _, start := range c.starts {
		c.windows = append(c.windows, binary.BigEndian.Uint64(c.bytes[start:]))
	}
	if c.powers == nil {
		c.powers = []uint64{1}
		for i := range MaxSpan * binary.MaxVarintLen32 {
			c.powers = append(c.powers, c.powers[i]*hashBase)
		}
	}
}

// appendSide spells the words of whole with the gaps, which are in order, cut out.
func (c *codedSentence) appendSide(record []byte, whole span, gaps []span) []byte {
	from := whole.start
	for _, gap := range gaps {
		record = append(append(record, c.bytes[c.starts[from]:c.starts[gap.start]]...), gapCode)
		from = gap.end
	}
	return append(record, c.bytes[c.starts[from]:c.starts[whole.end]]...)
}

// key gives the sourceKey of what appendSide would spell.
func (c *codedSentence) key(whole span, gaps []span) (key uint64) {
	used, from := uint(0), whole.start // in bits
	for _, gap := range gaps {
		run, bits := c.run(from, gap.start)
		key |= (run | gapCode<<56>>bits) >> used
		used, from = used+bits+8, gap.end
	}
	run, _ := c.run(from, whole.end)
	return key | run>>used
}

// run returns the first eight bytes of some words, and the length of them all.
func (c *codedSentence) run(start, end int32) (window uint64, bits uint) {
	bits = 8 * uint(c.starts[end]-c.starts[start])
	return c.windows[start] &^ (math.MaxUint64 >> bits), bits
}

// The hash of a side is a polynomial in its bytes. The hash of any run of a
// sentence then follows from two prefixes, so a scan spells nothing out.
const hashBase = 0xd6e8feb86659fd93

func extendHash(hash uint64, bytes []byte) uint64 {
	for _, b := range bytes {
		hash = hash*hashBase + uint64(b)
	}
	return hash
}

func hashSide(side []byte) uint64 { return mix(extendHash(0, side), 0) }

// hashSide gives the hash of what appendSide would spell.
func (c *codedSentence) hashSide(whole span, gaps []span) uint64 {
	hash, from := uint64(0), whole.start
	for _, gap := range gaps {
		hash, from = c.extendHash(hash, from, gap.start)*hashBase+gapCode, gap.end
	}
	return mix(c.extendHash(hash, from, whole.end), 0)
}

func (c *codedSentence) extendHash(hash uint64, start, end int32) uint64 {
	return (hash-c.prefixes[start])*c.powers[c.starts[end]-c.starts[start]] + c.prefixes[end]
}
