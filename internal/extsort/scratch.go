package extsort

import (
	"os"
	"sync/atomic"

	"github.com/stele-mt/stele/internal/atomicfile"
)

// Scratch is a temporary file. Several goroutines may use it.
type Scratch struct {
	file *atomicfile.File
	size atomic.Int64
}

// NewScratch makes a file in dir. Defer its Close.
func NewScratch(dir string) (*Scratch, error) {
	file, err := atomicfile.Create(dir)
	if err != nil {
		return nil, err
	}
	// With no name, the file goes even if the process is killed. Windows refuses, and waits for Close.
	_ = os.Remove(file.Name())
	return &Scratch{file: file}, nil
}

// Append stores data and returns its offset.
func (s *Scratch) Append(data []byte) (int64, error) {
	offset := s.size.Add(int64(len(data))) - int64(len(data))
	_, err := s.file.WriteAt(data, offset)
	return offset, err
}

// Write is Append as an io.Writer.
func (s *Scratch) Write(data []byte) (int, error) {
	if _, err := s.Append(data); err != nil {
		return 0, err
	}
	return len(data), nil
}

// WriteAt overwrites bytes that were appended before.
func (s *Scratch) WriteAt(data []byte, offset int64) (int, error) {
	return s.file.WriteAt(data, offset)
}

// ReadAt implements io.ReaderAt.
func (s *Scratch) ReadAt(data []byte, offset int64) (int, error) { return s.file.ReadAt(data, offset) }

// Size returns the number of bytes stored.
func (s *Scratch) Size() int64 { return s.size.Load() }

// Close deletes the file.
func (s *Scratch) Close() { s.file.Discard() }
