package binfmt

import (
	"encoding/binary"
	"math/bits"
	"slices"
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
	data, entries  []byte // their views
}

// Records returns the records with the given name.
func (f *File) Records(name string) Records {
	content, index := f.Section(name), f.Section(name+".index")
	return Records{content, index, f.view[content.start:][:content.size], f.view[index.start:][:index.size]}
}

// Holds reports whether the index has the size that count records give it.
func (r *Records) Holds(count int64) bool {
	return count >= 0 && r.index.size == (count+groupSize-1)/groupSize*groupEntrySize
}

// recordPlace is what the index says of a record.
type recordPlace struct {
	end   uint64 // the position of the number that says where it ends
	first uint64 // the position of its group's first record
	width uint64 // 0 if it is empty
	rank  uint64 // among the group's records that are not empty
}

func placeIn(entry []byte, record uint32) recordPlace {
	group, present := binary.LittleEndian.Uint64(entry), binary.LittleEndian.Uint64(entry[8:])
	table, width := group>>widthBits, group%(1<<widthBits)*(present>>(record%groupSize)&1)
	rank := uint64(bits.OnesCount64(present & (1<<(record%groupSize) - 1)))
	return recordPlace{table + rank*width, table + uint64(bits.OnesCount64(present))*width, width, rank}
}

// Range returns the bits at which a record starts and ends.
func (r *Records) Range(record uint32) (start, end uint64) {
	at := int64(record/groupSize) * groupEntrySize
	entry := r.index.Bytes(at, at+groupEntrySize)
	if len(entry) < groupEntrySize {
		return 0, 0
	}
	p := placeIn(entry, record)
	before := p.end - min(p.rank, 1)*p.width
	if p.width == 0 || !r.Check(before, p.end+p.width) {
		return 0, 0
	}
	table, mask := r.Unchecked(0), uint64(1)<<p.width-1
	return p.first + table.PeekAt(before)&mask*min(p.rank, 1), p.first + table.PeekAt(p.end)&mask
}

// Prefetch brings some records, and what Range reads for them, into the processor's cache. They lie
// far apart, and in short loops it waits for many at once. It returns a number of no use.
func (r *Records) Prefetch(records []uint32) (noise uint64) {
	const batch, lineBits = 32, 512
	var places [batch]recordPlace
	content := r.Unchecked(0)
	for some := range slices.Chunk(records, batch) {
		for i, record := range some {
			if at := int(record/groupSize) * groupEntrySize; at+groupEntrySize <= len(r.entries) {
				places[i] = placeIn(r.entries[at:at+groupEntrySize], record)
			}
		}
		for i := range some {
			p := &places[i]
			p.first += content.PeekAt(p.end-p.width) & (1<<(p.width&63) - 1) * min(p.rank, 1)
		}
		for i := range some {
			noise += content.PeekAt(places[i].first) + content.PeekAt(places[i].first+lineBits)
		}
	}
	return noise
}

// Unchecked returns a reader that starts at the given bit. It spares an inner loop
// the checks: what it read counts only once Check has passed the range.
func (r *Records) Unchecked(at uint64) BitReader { return BitReader{Data: r.data, At: at} }

// Check reports whether the bits from start up to end exist and are undamaged.
func (r *Records) Check(start, end uint64) bool {
	return r.content.check(int64(start>>3), int64((end+7)>>3))
}
