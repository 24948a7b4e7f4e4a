package binfmt

import (
	"bytes"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
)

// WriteStrings writes a list of distinct strings, with a hash index, as three
// sections whose names start with name.
func (w *Writer) WriteStrings(name string, list []string) {
	offsets := make([]byte, 8, 8*len(list)+8)
	slots := uint64(2*len(list) + 1)
	index := make([]byte, 4*slots)
	w.Section(name + ".text")
	for id, text := range list {
		w.Append([]byte(text))
		offsets = binary.LittleEndian.AppendUint64(offsets, w.size-w.start)
		slot := xxhash.Sum64String(text) % slots
		for binary.LittleEndian.Uint32(index[4*slot:]) != 0 {
			slot = (slot + 1) % slots
		}
		binary.LittleEndian.PutUint32(index[4*slot:], uint32(id+1))
	}
	w.Section(name + ".ends")
	w.Append(offsets)
	w.Section(name + ".hash")
	w.Append(index)
}

// Strings is a list that WriteStrings stored.
type Strings struct{ text, offsets, index Section }

// Strings returns the list with the given name.
func (f *File) Strings(name string) *Strings {
	return &Strings{f.Section(name + ".text"), f.Section(name + ".ends"), f.Section(name + ".hash")}
}

// Len returns the number of strings.
func (s *Strings) Len() int { return max(int(s.offsets.size/8)-1, 0) }

// Append appends the string with the given id to buffer.
func (s *Strings) Append(buffer []byte, id int32) []byte {
	start, end := s.offsets.Range(int64(id))
	return s.text.Append(buffer, start, end)
}

// Name returns the string with the given id.
func (s *Strings) Name(id int32) string { return string(s.Append(nil, id)) }

// Find returns the id of text, if the list holds it.
func (s *Strings) Find(text []byte) (int32, bool) {
	slots := uint64(s.index.size / 4)
	var entry [4]byte
	var scratch [64]byte
	for hash, tries := xxhash.Sum64(text), uint64(0); tries < slots; tries++ {
		s.index.Read(entry[:], int64((hash%slots+tries)%slots*4))
		id := int32(binary.LittleEndian.Uint32(entry[:])) - 1
		if id < 0 {
			break
		}
		if bytes.Equal(s.Append(scratch[:0], id), text) {
			return id, true
		}
	}
	return 0, false
}
