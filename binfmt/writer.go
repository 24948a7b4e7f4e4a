package binfmt

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"io"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/internal/atomicfile"
)

// Writer streams a container, one section after another. It keeps its first
// error for Finish, so callers need not check each write.
type Writer struct {
	out      io.Writer
	pending  []byte // bytes not yet checksummed and written
	size     uint64 // of all data so far, pending included
	sums     []byte
	contents []byte // the table of sections; the last one lacks its size
	start    uint64 // of the open section, or 0
	err      error
}

// NewWriter starts a container of the given format.
func NewWriter(out io.Writer, format Format) *Writer {
	// Large writes let the kernel cache, and later map, the file in huge pages.
	w := &Writer{out: out, pending: make([]byte, 0, 2<<20)}
	w.Append(binary.LittleEndian.AppendUint64(appendPadded([]byte(magic), format.Kind, 8), format.Version))
	return w
}

// Section ends the open section and starts one with the given name, of at most 16 bytes.
func (w *Writer) Section(name string) {
	w.endSection(sectionStep)
	w.start = w.size
	w.contents = binary.LittleEndian.AppendUint64(appendPadded(w.contents, name, nameSize), w.start)
}

func (w *Writer) endSection(alignment uint64) {
	if w.start != 0 {
		w.contents = binary.LittleEndian.AppendUint64(w.contents, w.size-w.start)
	}
	w.Append(make([]byte, -w.size%alignment))
}

// Append adds bytes to the open section.
func (w *Writer) Append(data []byte) {
	w.size += uint64(len(data))
	for len(data) > 0 {
		n := min(len(data), cap(w.pending)-len(w.pending))
		w.pending, data = append(w.pending, data[:n]...), data[n:]
		if len(w.pending) == cap(w.pending) {
			w.flush()
		}
	}
}

// Write is Append as an io.Writer.
func (w *Writer) Write(data []byte) (int, error) {
	w.Append(data)
	return len(data), w.err
}

// Err returns the first error so far.
func (w *Writer) Err() error { return w.err }

func (w *Writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *Writer) flush() {
	for at := 0; at < len(w.pending); at += blockSize {
		w.sums = binary.LittleEndian.AppendUint64(w.sums, xxhash.Sum64(w.pending[at:at+blockSize]))
	}
	if w.err == nil {
		_, w.err = w.out.Write(w.pending)
	}
	w.pending = w.pending[:0]
}

// WriteJSON writes a section that holds value as JSON.
func WriteJSON[T any](w *Writer, name string, value T) {
	w.Section(name)
	w.fail(json.NewEncoder(w).Encode(value))
}

// Finish completes the file and returns its identity, a hash of its content.
func (w *Writer) Finish() (uint64, error) {
	w.endSection(blockSize)
	w.flush()
	if w.err != nil {
		return 0, w.err
	}
	identity := xxhash.Sum64(w.sums)
	tail := binary.LittleEndian.AppendUint64(w.contents, w.size)
	tail = binary.LittleEndian.AppendUint64(tail, uint64(len(w.contents)/entrySize))
	tail = binary.LittleEndian.AppendUint64(tail, identity)
	tail = binary.LittleEndian.AppendUint64(tail, xxhash.Sum64(tail))
	_, err := w.out.Write(append(w.sums, tail...))
	return identity, err
}

// Spool holds, on disk, a section that grows while another is being written.
type Spool struct {
	*bufio.Writer
	file *atomicfile.File
}

// NewSpool starts a spool in the folder dir. Defer its Discard.
func NewSpool(dir string) (*Spool, error) {
	file, err := atomicfile.Create(dir)
	if err != nil {
		return nil, err
	}
	return &Spool{bufio.NewWriterSize(file, 1<<16), file}, nil
}

// AppendUint64 adds one number to the spool.
func (s *Spool) AppendUint64(value uint64) {
	_, _ = s.Write(binary.LittleEndian.AppendUint64(s.AvailableBuffer(), value)) // Flush reports errors
}

// Discard removes the spool's file.
func (s *Spool) Discard() { s.file.Discard() }

// WriteSpool writes a section that holds the content of spool.
func (w *Writer) WriteSpool(name string, spool *Spool) {
	w.Section(name)
	w.fail(spool.Flush())
	_, err := io.Copy(w, io.NewSectionReader(spool.file, 0, 1<<62))
	w.fail(err)
}
