package kenlm

import (
	"encoding/binary"
	"math"
)

const windowSize = 1 << 16

// window reads numbers from a file through a buffer. It is quick for offsets that rise slowly.
type window struct {
	file  *File
	start uint64
	data  []byte
}

func (w *window) uint64(at uint64) uint64 {
	if at < w.start || at+8 > w.start+uint64(len(w.data)) {
		w.moveTo(at)
	}
	return binary.LittleEndian.Uint64(w.data[at-w.start:])
}

func (w *window) moveTo(at uint64) {
	const lookBack = 64 // readers return to the entry before
	if w.data == nil {
		w.data = make([]byte, min(windowSize, w.file.size+2*lookBack))
	}
	w.start = at - min(at, lookBack)
	w.file.readInto(w.data, w.start)
}

func (w *window) float(at uint64) float32 { return math.Float32frombits(uint32(w.uint64(at))) }

// bits returns a number of at most 57 bits, from the given bit of the file on.
func (w *window) bits(at, width uint64) uint64 { return w.uint64(at>>3) >> (at & 7) & (1<<width - 1) }
