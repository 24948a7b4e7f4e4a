// Package prefix gives frequent numbers short codes that decode with one lookup
// in a small table, and no loop.
//
// A code lists its values, the most frequent first, and cuts the list into
// classes whose sizes are powers of two. A codeword is the class, as a Huffman
// code of at most 6 bits, and then the place within the class. One place in the
// list is the escape: the value follows it in full.
package prefix

import (
	"math/bits"

	"github.com/stele-mt/stele/binfmt"
)

const (
	tableBits = 6
	tableSize = 1 << tableBits
	// A list has at most 2^maxSizeBits places. That bounds the time to open a file.
	maxSizeBits = 16
)

// class is a run of a code's list.
type class struct {
	length   uint // of its Huffman code
	sizeBits uint
}

// slot is a class as the decoding table has it: the first place, above a byte
// for the length of a whole codeword, above 3 bits for that of the class's code.
type slot uint32

// eachClass calls visit with the code and the first place of each class. It
// reports whether the codes fill the table exactly.
func eachClass(classes []class, visit func(c class, code uint64, first uint32)) bool {
	// Canonical codes: shorter ones come first, and then the classes are in order.
	filled := uint(0)
	for length := range uint(tableBits + 1) {
		first := uint32(0)
		for _, c := range classes {
			if c.length == length && filled < tableSize {
				visit(c, uint64(bits.Reverse8(uint8(filled))>>(8-tableBits)), first)
				filled += tableSize >> length
			}
			first += 1 << c.sizeBits
		}
	}
	return filled == tableSize
}

// place returns the place in the list that the next bits stand for, and the length of their codeword.
func (s slot) place(next uint64) (place, length uint64) {
	length = uint64(s >> 3 & 31)
	return uint64(s>>11) + next&(1<<length-1)>>(s&7), length
}

// Code decodes numbers.
type Code struct {
	values binfmt.BitReader // at the first
	escape uint64
	width  uint64 // of a value
	table  [tableSize]slot
}

// Read reads a value.
func (c *Code) Read(r *binfmt.BitReader) uint64 {
	next := r.Peek()
	place, length := c.table[next%tableSize].place(next)
	r.At += length
	if place == c.escape {
		return r.Uint(uint(c.width))
	}
	return c.values.PeekAt(place*c.width) & (1<<(c.width&63) - 1)
}

// Listed reads a codeword, and returns its value. After the escape it returns
// false, and leaves r at whatever the writer put there.
func (c *Code) Listed(r *binfmt.BitReader) (uint64, bool) {
	next := r.Peek()
	place, length := c.table[next%tableSize].place(next)
	r.At += length
	return c.values.PeekAt(place*c.width) & (1<<(c.width&63) - 1), place != c.escape
}

func (c *Code) load(r *binfmt.BitReader, width uint) bool {
	count := r.Count()
	if count > tableSize {
		return false
	}
	var storage [tableSize]class
	classes := storage[:count]
	for i := range classes {
		classes[i] = class{length: uint(r.Count()), sizeBits: uint(r.Count())}
		if classes[i].sizeBits > maxSizeBits {
			return false
		}
	}
	size := uint64(r.Count())
	c.escape, c.width = uint64(r.Count()), uint64(width)
	c.values = *r
	r.At += size * uint64(width)
	return r.At/8 < uint64(len(r.Data)) && eachClass(classes, func(class class, code uint64, first uint32) {
		for at := code; at < tableSize; at += 1 << class.length {
			c.table[at] = slot(first<<11) | slot((class.length+class.sizeBits)<<3|class.length)
		}
	})
}

// Family is the codes of one kind of number, by a context that both sides know.
type Family []Code

// In returns the code for a context.
func (f Family) In(context int) *Code { return &f[min(context, len(f)-1)] }

// MaxContexts is the most contexts that a family may have.
const MaxContexts = 128

// Load reads what Encoders.Store wrote, and reports whether it is well formed.
// The codes keep reading their values from the bytes of r.
func Load(r *binfmt.BitReader) (Family, bool) {
	width, contexts := uint(r.Count()), r.Count()
	if width == 0 || width > binfmt.MaxWidth || contexts == 0 || contexts > MaxContexts {
		return nil, false
	}
	family := make(Family, contexts)
	for i := range family {
		if !family[i].load(r, width) {
			return nil, false
		}
	}
	return family, true
}
