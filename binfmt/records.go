package binfmt

import (
	"encoding/binary"
	"math/bits"
)

// Records are numbered bit strings, many of them short or empty. They are stored
// in groups of 64. An index gives each group's place and says which of its records
// are not empty. The group itself starts with where each of those ends, in as few
// bits as the last end needs.

const (
	groupSize      = 64
	groupEntrySize = 16
	widthBits      = 6
)

// RecordWriter writes records. Nothing else may write to its file until Finish.
type RecordWriter struct {
	file  *Writer
	name  string
	index []byte
	size  uint64    // of the groups written, in bits
	out   BitWriter // their end

	// The open group.
	count   int
	present uint64
	ends    []uint64
	content BitWriter
}

// Records starts two sections whose names start with name.
func (w *Writer) Records(name string) *RecordWriter {
	w.Section(name)
	return &RecordWriter{file: w, name: name}
}

// Add appends records that lie end to end in a stream, and end at the given bits.
func (w *RecordWriter) Add(stream BitReader, ends []uint64) {
	for _, end := range ends {
		if end > stream.At {
			w.content.Copy(&stream, end-stream.At)
			w.present |= 1 << w.count
			w.ends = append(w.ends, w.content.Len())
		}
		w.count++
		if w.count == groupSize {
			w.endGroup()
		}
	}
}

func (w *RecordWriter) endGroup() {
	length := w.content.Len()
	width := Width(length)
	w.index = binary.LittleEndian.AppendUint64(w.index, w.size<<widthBits|uint64(width))
	w.index = binary.LittleEndian.AppendUint64(w.index, w.present)
	for _, end := range w.ends {
		w.out.Uint(end, width)
	}
	content := w.content.Reader()
	w.out.Copy(&content, length)
	w.out.MoveTo(w.file)
	w.size += uint64(len(w.ends))*uint64(width) + length
	w.count, w.present, w.ends = 0, 0, w.ends[:0]
	w.content.Reset()
}

// Finish completes the sections.
func (w *RecordWriter) Finish() {
	if w.count > 0 {
		w.endGroup()
	}
	w.out.EndIn(w.file)
	w.file.Section(w.name + ".index")
	w.file.Append(w.index)
}

// Records are what a RecordWriter stored, in a file from OpenInPlace.
type Records struct {
	content, index Section
	data           []byte // the view of content
}

// Records returns the records with the given name.
func (f *File) Records(name string) Records {
	content := f.Section(name)
	return Records{content, f.Section(name + ".index"), content.Unchecked()}
}

// Holds reports whether the index has the size that count records give it.
func (r *Records) Holds(count int64) bool {
	return count >= 0 && r.index.size == (count+groupSize-1)/groupSize*groupEntrySize
}

// Range returns the bits at which a record starts and ends.
func (r *Records) Range(record uint32) (start, end uint64) {
	entry, bit := int64(record/groupSize)*groupEntrySize, uint64(1)<<(record%groupSize)
	group, present := r.index.Uint64(entry), r.index.Uint64(entry+8)
	if present&bit == 0 {
		return 0, 0
	}
	table, width := r.Unchecked(group>>widthBits), group%(1<<widthBits)
	first := table.At + uint64(bits.OnesCount64(present))*width
	if !r.Check(table.At, first) {
		return 0, 0
	}
	if rank := uint64(bits.OnesCount64(present & (bit - 1))); rank > 0 {
		table.At += (rank - 1) * width
		start = table.Uint(uint(width))
	}
	return first + start, first + table.Uint(uint(width))
}

// Unchecked returns a reader that starts at the given bit. It spares an inner loop
// the checks: what it read counts only once Check has passed the range.
func (r *Records) Unchecked(at uint64) BitReader { return BitReader{Data: r.data, At: at} }

// Check reports whether the bits from start up to end exist and are undamaged.
func (r *Records) Check(start, end uint64) bool {
	return r.content.check(int64(start>>3), int64((end+7)>>3))
}
