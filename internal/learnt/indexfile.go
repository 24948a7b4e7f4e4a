package learnt

// Aligning all pairs again would make a model slow to open, so the index is stored too.
// It is only a cache: if it is missing or damaged, or the pairs or the model are not
// those that it was made from, it is made again.

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/binfmt"
)

// indexFormat's version must rise when the tokeniser or the aligner changes its results.
func indexFormat() binfmt.Format { return binfmt.Format{Kind: "learnt", Version: 2} }

// summary says what an index was made from.
type summary struct {
	Model  uint64 // see identify
	Bytes  int    // how much of the file of pairs it covers
	Hash   uint64 // of those bytes
	Counts []int  // of its tables
}

func (x *index) tables() []*table {
	tables := []*table{&x.wordTable, &x.keyTable}
	for order := range orders {
		tables = append(tables, &x.latest[order])
	}
	return tables
}

// array is one of the index's slices, as a section of the file.
type array interface {
	write(w *binfmt.Writer)
	read(data []byte)
}

// arrays are stored in this order, each in a section that is named by its place.
func (x *index) arrays() []array {
	arrays := []array{(*bytes8)(&x.spellings), (*numbers64)(&x.offsets), (*numbers64)(&x.keys), numbers32[links]{&x.source.links}, numbers32[links]{&x.target.links}}
	plain := []*[]uint32{&x.wordEnds, &x.source.words, &x.source.starts, &x.target.words, &x.target.starts, &x.pairAt, &x.sameKey}
	for order := range orders {
		plain = append(plain, &x.earlier[order])
	}
	for _, t := range x.tables() {
		plain = append(plain, &t.slots)
	}
	for _, numbers := range plain {
		arrays = append(arrays, numbers32[uint32]{numbers})
	}
	return arrays
}

type bytes8 []byte

func (a *bytes8) write(w *binfmt.Writer) { w.Append(*a) }

func (a *bytes8) read(data []byte) { *a = slices.Clone(data) }

type numbers32[T ~uint32] struct{ values *[]T }

func (a numbers32[T]) write(w *binfmt.Writer) {
	var data []byte
	for some := range slices.Chunk(*a.values, 1<<12) {
		data = data[:0]
		for _, value := range some {
			data = binary.LittleEndian.AppendUint32(data, uint32(value))
		}
		w.Append(data)
	}
}

func (a numbers32[T]) read(data []byte) {
	count := len(data) / 4
	values := make([]T, count, count+count/16) // with room for more pairs
	for i := range values {
		values[i] = T(binary.LittleEndian.Uint32(data[4*i:]))
	}
	*a.values = values
}

type numbers64 []uint64

func (a *numbers64) write(w *binfmt.Writer) {
	_ = binary.Write(w, binary.LittleEndian, []uint64(*a)) // Finish reports errors
}

func (a *numbers64) read(data []byte) {
	*a = make([]uint64, len(data)/8)
	_, _ = binary.Decode(data, binary.LittleEndian, []uint64(*a)) // it is long enough
}

// write stores the index of the given lines.
func (x *index) write(out io.Writer, model uint64, lines []byte) error {
	w, s := binfmt.NewWriter(out, indexFormat()), summary{Model: model, Bytes: len(lines), Hash: xxhash.Sum64(lines)}
	for _, t := range x.tables() {
		s.Counts = append(s.Counts, t.count)
	}
	binfmt.WriteJSON(w, "summary", s)
	for i, a := range x.arrays() {
		w.Section(fmt.Sprint(i))
		a.write(w)
	}
	_, err := w.Finish()
	return err
}

// readIndex returns the stored index if it fits the model and the start of the lines, and how many of their bytes it covers.
func readIndex(path string, model uint64, lines []byte) (x *index, covered int) {
	file, err := binfmt.OpenInPlace(path, indexFormat())
	if err != nil {
		return newIndex(), 0
	}
	defer func() { _ = file.Close() }() // it is only read
	x = new(index)
	err = binfmt.Guard(func() error {
		s := binfmt.ReadJSON[summary](file, "summary")
		if s.Model != model || uint(s.Bytes) > uint(len(lines)) || s.Hash != xxhash.Sum64(lines[:s.Bytes]) || len(s.Counts) != len(x.tables()) {
			return nil
		}
		for i, a := range x.arrays() {
			section := file.Section(fmt.Sprint(i))
			a.read(section.Bytes(0, section.Size()))
		}
		for i, t := range x.tables() {
			t.count = s.Counts[i]
		}
		covered = s.Bytes
		return file.Err()
	})
	if err != nil || covered == 0 {
		return newIndex(), 0
	}
	return x, covered
}
