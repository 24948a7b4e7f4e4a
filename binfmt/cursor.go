package binfmt

import (
	"encoding/binary"
	"math"
)

// AppendFloat appends a little-endian float32.
func AppendFloat(buffer []byte, value float32) []byte {
	return binary.LittleEndian.AppendUint32(buffer, math.Float32bits(value))
}

// Cursor reads a record of varints and floats. Past the end it yields zeros,
// and Overrun turns true.
type Cursor struct {
	Data []byte
	At   int
}

// Overrun reports whether a read went past the end.
func (c *Cursor) Overrun() bool { return c.At > len(c.Data) }

// Uint reads an unsigned varint.
func (c *Cursor) Uint() uint64 {
	var value uint64
	for shift := uint(0); ; shift += 7 {
		at := c.At
		c.At++
		if uint(at) >= uint(len(c.Data)) {
			return 0
		}
		b := c.Data[at]
		value |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			return value
		}
	}
}

// Count reads the length of a list whose elements take at least a byte each,
// so that a damaged length cannot cause a huge allocation.
func (c *Cursor) Count() int {
	count := c.Uint()
	if count > uint64(len(c.Data)) {
		c.At = len(c.Data) + 1
		return 0
	}
	return int(count)
}

// Float reads what AppendFloat wrote.
func (c *Cursor) Float() float32 {
	c.At += 4
	if c.At > len(c.Data) {
		return 0
	}
	return math.Float32frombits(binary.LittleEndian.Uint32(c.Data[c.At-4:]))
}
