package extsort

import (
	"context"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/stele-mt/stele/internal/parallel"
)

const (
	chunkBits = 20
	maxChunk  = 1 << chunkBits
	maxChunks = 1 << (32 - chunkBits)
	entrySize = 16
	// keyBytes of a record fit in a key. The eighth byte says how many of them
	// there are, or keyBytes+1 if the record goes on.
	keyBytes = 7
	// Below radixCutoff entries, insertion sort is faster.
	radixCutoff = 40
	// piecesPerThread keeps the threads evenly busy.
	piecesPerThread = 4
)

// entry stands for a record while sorting, so that most comparisons do not touch the record.
type entry struct {
	key  uint64
	at   uint32 // chunk and offset
	size uint32
}

// batch is the records that are in memory.
type batch struct {
	chunkSize int
	chunks    [][]byte
	bytes     int64 // the capacity of chunks
	spare     [][]byte
	entries   []entry
}

func (b *batch) full(memory int64) bool {
	used := b.bytes + int64(cap(b.entries))*entrySize
	if len(b.entries) == cap(b.entries) {
		used += int64(len(b.entries)) * entrySize // growing them doubles them
	}
	return len(b.entries) > 0 && (used > memory || len(b.chunks) == maxChunks)
}

func (b *batch) add(record []byte) {
	last := len(b.chunks) - 1
	if last < 0 || len(b.chunks[last])+len(record) >= b.chunkSize {
		b.addChunk(len(record))
		last++
	}
	if len(b.entries) == cap(b.entries) {
		b.entries = append(make([]entry, 0, max(2*len(b.entries), 64)), b.entries...)
	}
	b.entries = append(b.entries, entry{keyOf(record), uint32(last<<chunkBits | len(b.chunks[last])), uint32(len(record))})
	b.chunks[last] = append(b.chunks[last], record...)
}

func (b *batch) addChunk(atLeast int) {
	var chunk []byte
	if n := len(b.spare); n > 0 && atLeast <= b.chunkSize {
		chunk, b.spare = b.spare[n-1], b.spare[:n-1]
	} else {
		chunk = make([]byte, 0, max(b.chunkSize, atLeast))
	}
	b.chunks = append(b.chunks, chunk)
	b.bytes += int64(cap(chunk))
}

func (b *batch) reset() {
	for _, chunk := range b.chunks {
		if cap(chunk) == b.chunkSize {
			b.spare = append(b.spare, chunk[:0])
		}
	}
	b.chunks, b.bytes, b.entries = nil, 0, b.entries[:0]
}

func (b *batch) record(e entry) []byte {
	start := e.at % maxChunk
	return b.chunks[e.at>>chunkBits][start : start+e.size : start+e.size]
}

// each sorts the records and visits them. With several threads it visits the first while later ones are being sorted.
func (b *batch) each(threads int, visit func([]byte) error) error {
	visitAll := func(entries []entry) error {
		for _, e := range entries {
			if err := visit(b.record(e)); err != nil {
				return err
			}
		}
		return nil
	}
	if threads <= 1 {
		b.sort(b.entries, 0)
		return visitAll(b.entries)
	}
	pieces := appendPieces(nil, b.entries, len(b.entries)/(piecesPerThread*threads)+radixCutoff)
	return parallel.OrderedFor(context.Background(), threads, len(pieces), len(pieces), func(_, i int) ([]entry, error) {
		b.sort(pieces[i], 0)
		return pieces[i], nil
	}, visitAll)
}

// appendPieces splits entries into runs that can be sorted apart, of at most the given size unless their keys are equal.
func appendPieces(pieces [][]entry, entries []entry, size int) [][]entry {
	var ends [256]int
	if len(entries) <= size || !distribute(entries, &ends) {
		return append(pieces, entries)
	}
	start := 0
	for _, end := range &ends {
		if end > start {
			pieces = appendPieces(pieces, entries[start:end], size)
		}
		start = end
	}
	return pieces
}

func keyOf(rest []byte) uint64 {
	if len(rest) > keyBytes {
		return binary.BigEndian.Uint64(rest)&^0xff | (keyBytes + 1)
	}
	key := uint64(len(rest))
	for i, c := range rest {
		key |= uint64(c) << (56 - 8*i)
	}
	return key
}

// sort orders entries whose records agree before depth and whose keys start
// there. It leaves the keys as it found them.
func (b *batch) sort(entries []entry, depth int) {
	sortByKey(entries)
	for len(entries) > 0 {
		key, n := entries[0].key, 1
		for n < len(entries) && entries[n].key == key {
			n++
		}
		if tied := entries[:n]; n > 1 && key&0xff > keyBytes {
			for i, e := range tied {
				tied[i].key = keyOf(b.record(e)[depth+keyBytes:])
			}
			b.sort(tied, depth+keyBytes)
			for i := range tied {
				tied[i].key = key
			}
		}
		entries = entries[n:]
	}
}

// sortByKey is an in-place radix sort that starts at the highest bit where keys differ.
func sortByKey(entries []entry) {
	if len(entries) < radixCutoff {
		insertionSort(entries)
		return
	}
	var ends [256]int
	if !distribute(entries, &ends) {
		return
	}
	start := 0
	for _, end := range &ends {
		if end-start > 1 {
			sortByKey(entries[start:end])
		}
		start = end
	}
}

// distribute orders entries by one byte of their keys, and sets where each value of it ends. It returns false if the keys are equal.
func distribute(entries []entry, ends *[256]int) bool {
	var differing uint64
	for _, e := range entries {
		differing |= e.key ^ entries[0].key
	}
	if differing == 0 {
		return false
	}
	shift := max(bits.Len64(differing)-8, 0)
	var next [256]int
	for _, e := range entries {
		ends[byte(e.key>>shift)]++
	}
	for digit := 1; digit < 256; digit++ {
		next[digit] = ends[digit-1]
		ends[digit] += ends[digit-1]
	}
	// Each sweep puts every entry it visits in its place. Unlike following
	// cycles, the swaps do not depend on each other, so cache misses overlap.
	for !slices.Equal(next[:], ends[:]) {
		for digit, end := range ends {
			for i := next[digit]; i < end; i++ {
				place := &next[byte(entries[i].key>>shift)]
				entries[i], entries[*place] = entries[*place], entries[i]
				*place++
			}
		}
	}
	return true
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].key > e.key; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
