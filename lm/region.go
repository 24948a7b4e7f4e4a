package lm

import (
	"encoding/binary"
	"math"

	"github.com/stele-mt/stele/binfmt"
)

// region is bytes that lookups read in place: a section of a file, or a Builder's memory.
type region struct {
	data []byte
	// unverified is set in a file too large to be checked when it is opened.
	unverified *binfmt.Section
}

// sound reports whether size bytes from an offset are undamaged. A lookup that
// meets damage finds nothing, and the model's Err reports it from then on.
func (r *region) sound(at, size uint64) bool { return r.unverified == nil || r.verify(at, size) }

// verify stays a call, so that sound is small enough to be inlined.
//
//go:noinline
func (r *region) verify(at, size uint64) bool {
	return len(r.unverified.Bytes(int64(at), int64(at+size))) > 0
}

func (r *region) uint64(at uint64) uint64 { return binary.LittleEndian.Uint64(r.data[at : at+8]) }

func (r *region) uint32(at uint64) uint32 { return binary.LittleEndian.Uint32(r.data[at : at+4]) }

func (r *region) float(at uint64) float32 { return math.Float32frombits(r.uint32(at)) }

// bits returns at least maxField bits, from the given bit on.
func (r *region) bits(at uint64) uint64 { return r.uint64(at>>3) >> (at & 7) }

// setBits turns on up to 121 bits, from the given bit on.
func (r *region) setBits(at, low, high uint64) {
	data, shift := r.data[at>>3:][:16], at&7
	binary.LittleEndian.PutUint64(data, binary.LittleEndian.Uint64(data)|low<<shift)
	binary.LittleEndian.PutUint64(data[8:], binary.LittleEndian.Uint64(data[8:])|high<<shift|low>>(64-shift))
}
