package binfmt

import (
	"encoding/binary"
	"iter"
)

// WritePacked writes a section that holds numbers of width bits each, end to end.
func (w *Writer) WritePacked(name string, width uint, numbers iter.Seq[uint64]) {
	w.Section(name)
	var stream BitWriter
	var count uint64
	for number := range numbers {
		stream.Uint(number, width)
		count++
		if count%blockSize == 0 {
			stream.MoveTo(w)
		}
	}
	stream.EndIn(w)
	w.Append(binary.LittleEndian.AppendUint64(nil, count<<8|uint64(width)))
}

// Packed is an array that WritePacked stored.
type Packed struct {
	file        *File
	start       uint64 // in bits, from that of the file
	count       uint64
	width, mask uint64
}

// Packed returns the array in the named section.
func (f *File) Packed(name string) Packed {
	s := f.Section(name)
	trailer := s.Uint64(s.size - 8)
	count, width := trailer>>8, trailer&0xff
	if width == 0 || width > MaxWidth || count*width > uint64(s.size)*8 {
		f.Damaged("unreadable section " + name)
		count, width = 0, 1
	}
	return s.packed(count, width)
}

// packed reads the section as an array. A width above MaxWidth must be whole bytes.
func (s Section) packed(count, width uint64) Packed {
	return Packed{file: s.file, start: uint64(s.start) * 8, count: count, width: width, mask: 1<<width - 1}
}

// Len returns the number of elements.
func (p *Packed) Len() int64 { return int64(p.count) }

// Width returns the bits that each element has.
func (p *Packed) Width() uint { return uint(p.width) }

// Get returns an element. See File for failures.
func (p *Packed) Get(index uint64) uint64 {
	if index >= p.count {
		p.file.Damaged("an index points outside its section")
		return 0
	}
	bit := p.start + index*p.width
	if at := int64(bit >> 3); p.file.isLoadable(at) { // spares the call of word
		return binary.LittleEndian.Uint64(p.file.view[at:at+8]) >> (bit & 7) & p.mask
	}
	return p.file.firstWord(int64(bit>>3)) >> (bit & 7) & p.mask
}
