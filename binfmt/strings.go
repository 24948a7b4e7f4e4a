package binfmt

import (
	"bytes"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// WriteStrings writes a list of distinct strings, with a hash index, as three
// sections whose names start with name.
func (w *Writer) WriteStrings(name string, list []string) {
	starts := make([]uint64, 1, len(list)+1)
	slots := make([]uint64, len(list)*3/2+1)
	w.Section(name + ".text")
	for id, text := range list {
		w.Append([]byte(text))
		starts = append(starts, w.size-w.start)
		slot := xxhash.Sum64String(text) % uint64(len(slots))
		for slots[slot] != 0 {
			slot = (slot + 1) % uint64(len(slots))
		}
		slots[slot] = uint64(id + 1)
	}
	w.WritePacked(name+".starts", Width(starts[len(list)]), slices.Values(starts))
	w.WritePacked(name+".slots", Width(len(list)), slices.Values(slots))
}

// Strings is a list that WriteStrings stored.
type Strings struct {
	text          Section
	starts, slots Packed
}

// Strings returns the list with the given name.
func (f *File) Strings(name string) *Strings {
	text := f.Section(name + ".text")
	if ends, ok := f.sections[name+".ends"]; ok { // files of version 1 have whole words for numbers
		hash := f.Section(name + ".hash")
		return &Strings{text, ends.packed(uint64(ends.size/8), 64), hash.packed(uint64(hash.size/4), 32)}
	}
	return &Strings{text, f.Packed(name + ".starts"), f.Packed(name + ".slots")}
}

// Len returns the number of strings.
func (s *Strings) Len() int { return max(int(s.starts.count)-1, 0) }

func (s *Strings) bytes(id int32) []byte {
	return s.text.Bytes(int64(s.starts.Get(uint64(id))), int64(s.starts.Get(uint64(id)+1)))
}

// Append appends the string with the given id to buffer.
func (s *Strings) Append(buffer []byte, id int32) []byte { return append(buffer, s.bytes(id)...) }

// Name returns the string with the given id.
func (s *Strings) Name(id int32) string { return string(s.bytes(id)) }

// Find returns the id of text, if the list holds it.
func (s *Strings) Find(text []byte) (int32, bool) {
	slots := s.slots.count
	slot := xxhash.Sum64(text) % max(slots, 1)
	for range slots {
		id := int32(s.slots.Get(slot)) - 1
		if id < 0 {
			break
		}
		if bytes.Equal(s.bytes(id), text) {
			return id, true
		}
		slot++
		if slot == slots {
			slot = 0
		}
	}
	return 0, false
}
