package binfmt

import "encoding/binary"

// Section is one named range of a File.
type Section struct {
	file        *File
	start, size int64
}

// Size returns the length of the section in bytes.
func (s Section) Size() int64 { return s.size }

// check reports whether the bytes from start up to end exist and are undamaged.
func (s Section) check(start, end int64) bool {
	f := s.file
	if start < 0 || start > end || end > s.size {
		f.Damaged("an offset points outside its section")
		return false
	}
	for block := (s.start + start) >> blockShift; block<<blockShift < s.start+end; block++ {
		if !f.isVerified(block) && !f.verify(block) {
			return false
		}
	}
	return true
}

// Uint64 returns the little-endian number at the given offset. See File for failures.
func (s Section) Uint64(offset int64) uint64 {
	if offset < 0 || offset > s.size-8 {
		s.file.Damaged("an offset points outside its section")
		return 0
	}
	return s.file.word(s.start + offset)
}

// Bytes returns the bytes from start up to end, or none if they are damaged. They
// are read-only, and live until the file is closed. Only a file from Open copies them.
func (s Section) Bytes(start, end int64) []byte {
	switch {
	case s.file.view == nil:
		return s.Append(nil, start, end)
	case s.check(start, end):
		return s.file.view[s.start+start : s.start+end : s.start+end]
	}
	return nil
}

// Read fills buffer from the given offset. See File for failures.
func (s Section) Read(buffer []byte, offset int64) {
	if !s.check(offset, offset+int64(len(buffer))) {
		clear(buffer)
		return
	}
	f, at := s.file, s.start+offset
	if f.view != nil {
		copy(buffer, f.view[at:])
	} else if _, err := f.mapped.ReadAt(buffer, at); err != nil {
		f.Damaged(err.Error())
		clear(buffer)
	}
}

// Append appends the bytes from start up to end to buffer.
func (s Section) Append(buffer []byte, start, end int64) []byte {
	if start < 0 || start > end || end > s.size {
		s.file.Damaged("a range lies outside its section")
		return buffer
	}
	length := len(buffer)
	buffer = append(buffer, make([]byte, end-start)...)
	s.Read(buffer[length:], start)
	return buffer
}

// Copy returns the whole section.
func (s Section) Copy() []byte { return s.Append(nil, 0, s.size) }

// Range reads the section as 64-bit offsets, and returns those at index and index+1.
func (s Section) Range(index int64) (start, end int64) {
	var pair [16]byte
	s.Read(pair[:], index*8)
	return int64(binary.LittleEndian.Uint64(pair[:])), int64(binary.LittleEndian.Uint64(pair[8:]))
}
