package chart

import "math/bits"

// Coverage is a table of bits, with a row of machine words for each position of
// a sentence of any length.
type Coverage struct {
	words  []uint64
	stride int
}

// Reset makes the table empty, with the given size.
func (c *Coverage) Reset(rows, columns int) {
	c.stride = columns/64 + 1
	c.words = append(c.words[:0], make([]uint64, rows*c.stride)...)
}

// Set sets one bit.
func (c *Coverage) Set(row, column int) { c.words[row*c.stride+column/64] |= 1 << (column & 63) }

// Next returns the first set column of a row that is not before column, or a
// number above all columns.
func (c *Coverage) Next(row, column int) int {
	for at := column >> 6; at < c.stride; at++ {
		if word := c.words[row*c.stride+at] >> (column & 63); word != 0 {
			return column + bits.TrailingZeros64(word)
		}
		column = (at + 1) << 6
	}
	return c.stride << 6
}
