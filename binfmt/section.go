package binfmt

import "encoding/binary"

// Section is one named range of a File.
type Section struct {
	file        *File
	start, size int64
}

// Size returns the length of the section in bytes.
func (s Section) Size() int64 { return s.size }

// Read fills buffer from the given offset. See File for failures.
func (s Section) Read(buffer []byte, offset int64) {
	f := s.file
	if offset < 0 || offset > s.size-int64(len(buffer)) {
		f.Damaged("an offset points outside its section")
		clear(buffer)
		return
	}
	at := s.start + offset
	for block := at >> blockShift; block<<blockShift < at+int64(len(buffer)); block++ {
		if !f.isVerified(block) && !f.verify(block) {
			clear(buffer)
			return
		}
	}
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
