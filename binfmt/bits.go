package binfmt

import (
	"encoding/binary"
	"math/bits"
)

// MaxWidth is the most bits that one number of a bit stream may have. Such a
// number can be read with one 8-byte load, wherever in a byte it starts.
const MaxWidth = 56

// Width returns the number of bits, at least 1, that numbers up to largest need.
func Width[T ~int | ~int64 | ~uint32 | ~uint64](largest T) uint {
	return uint(bits.Len64(uint64(largest) | 1))
}

// BitWriter collects a stream of bits, lowest first. The zero value is empty.
type BitWriter struct {
	whole   []byte
	partial uint64 // the bits after the whole bytes
	count   uint   // of those, below 8
}

// Reset empties the stream and keeps its storage.
func (w *BitWriter) Reset() { *w = BitWriter{whole: w.whole[:0]} }

// Len returns the number of bits held.
func (w *BitWriter) Len() uint64 { return uint64(len(w.whole))*8 + uint64(w.count) }

// Uint appends a number that fits in width bits.
func (w *BitWriter) Uint(value uint64, width uint) {
	w.partial |= value << w.count
	filled := (w.count + width) / 8
	w.whole = binary.LittleEndian.AppendUint64(w.whole, w.partial)[:len(w.whole)+int(filled)]
	w.partial >>= 8 * filled
	w.count = (w.count + width) % 8
}

// Count appends a number of any size, in Elias's gamma code of one more than it.
func (w *BitWriter) Count(n int) {
	width := Width(n+1) - 1
	w.Uint(1<<width, width+1)
	w.Uint(uint64(n+1)&^(1<<width), width)
}

// Copy appends the next length bits of a stream.
func (w *BitWriter) Copy(from *BitReader, length uint64) {
	for length > 0 {
		width := uint(min(length, MaxWidth))
		w.Uint(from.Uint(width), width)
		length -= uint64(width)
	}
}

// Reader returns a reader of the bits so far, which lives until more are appended.
func (w *BitWriter) Reader() BitReader {
	return BitReader{Data: append(binary.LittleEndian.AppendUint64(w.whole, w.partial), 0)}
}

// MoveTo moves the whole bytes to the open section of a file.
func (w *BitWriter) MoveTo(file *Writer) {
	file.Append(w.whole)
	w.whole = w.whole[:0]
}

// EndIn moves all the bits to the open section of a file, and then the 8 bytes of zeros that a BitReader needs.
func (w *BitWriter) EndIn(file *Writer) {
	w.Uint(0, -w.count%8)
	w.whole = append(w.whole, make([]byte, 8)...)
	w.MoveTo(file)
}

// BitReader reads what a BitWriter wrote. The last 7 bytes of Data are padding:
// from there on it yields zeros.
type BitReader struct {
	Data []byte
	At   uint64 // in bits
}

// Peek returns the next MaxWidth bits or more, and does not advance.
func (r *BitReader) Peek() uint64 { return r.PeekAt(0) }

// PeekAt is Peek from so many bits further on.
func (r *BitReader) PeekAt(skip uint64) uint64 {
	bit := r.At + skip
	if at := bit >> 3; at+8 <= uint64(len(r.Data)) {
		return binary.LittleEndian.Uint64(r.Data[at:at+8]) >> (bit & 7)
	}
	return 0
}

// Uint reads a number of width bits.
func (r *BitReader) Uint(width uint) uint64 {
	value := r.Peek() & (1<<(width&63) - 1)
	r.At += uint64(width)
	return value
}

// Count reads what BitWriter.Count wrote. A damaged one is still at least 0 and below 2^31.
func (r *BitReader) Count() int {
	width := uint(bits.TrailingZeros64(r.Peek() | 1<<30))
	r.At += uint64(width) + 1
	return int(1<<width + r.Uint(width) - 1)
}
