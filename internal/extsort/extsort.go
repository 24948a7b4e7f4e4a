// Package extsort sorts byte records bytewise in bounded memory.
//
// Records gather in pointer-free chunks. When those reach the limit they are
// sorted and written to a scratch file as a run, and the runs are merged at the end.
package extsort

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
)

const (
	// minMemory keeps the number of runs sane under an absurd limit.
	minMemory = 16 << 10
	// maxBuffer is the most that one reader or writer of a run buffers.
	maxBuffer = 256 << 10
)

// Sorter collects records and gives them back in order. It is for one goroutine.
type Sorter struct {
	// Threads, if above 1, is how many goroutines sort the records that are in memory.
	Threads int

	dir     string
	memory  int64
	batch   batch
	file    *Scratch
	runEnds []int64
}

// New returns a Sorter that takes memory as it needs it, up to about the given
// number of bytes, and beyond that uses a file in dir. Defer its Close.
func New(dir string, memory int64) *Sorter {
	memory = max(memory, minMemory)
	return &Sorter{dir: dir, memory: memory, batch: batch{chunkSize: int(min(memory/16, maxChunk))}}
}

// Add stores a copy of record.
func (s *Sorter) Add(record []byte) error {
	if len(record) > math.MaxInt32 {
		return fmt.Errorf("cannot sort a record of %d bytes", len(record))
	}
	if s.batch.full(s.memory) {
		if err := s.spill(); err != nil {
			return err
		}
	}
	s.batch.add(record)
	return nil
}

// Each calls visit on every record in order, and stops at its first error. A
// record is valid only during the call. Each may be called more than once.
func (s *Sorter) Each(visit func(record []byte) error) error {
	if s.file == nil {
		return s.batch.each(s.Threads, visit)
	}
	if err := s.spill(); err != nil {
		return err
	}
	s.batch = batch{chunkSize: s.batch.chunkSize} // whoever visits may need the memory
	buffer := int(min(s.memory/int64(len(s.runEnds)), maxBuffer))
	runs := make([]*run, len(s.runEnds))
	var start int64
	for i, end := range s.runEnds {
		runs[i] = &run{reader: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), buffer)}
		start = end
	}
	return merge(runs, visit)
}

// Reset drops the records and keeps the memory for the next ones.
func (s *Sorter) Reset() {
	if s.file != nil {
		s.file.Close()
	}
	s.file, s.runEnds = nil, nil
	s.batch.reset()
}

// Close frees the memory and the file.
func (s *Sorter) Close() {
	s.Reset()
	s.batch = batch{chunkSize: s.batch.chunkSize}
}

func (s *Sorter) spill() (err error) {
	if s.file == nil {
		if s.file, err = NewScratch(s.dir); err != nil {
			return err
		}
	}
	writer := bufio.NewWriterSize(s.file, int(min(s.memory, maxBuffer)))
	var previous []byte
	err = s.batch.each(s.Threads, func(record []byte) error {
		// Sorted neighbours share long prefixes, which are written once.
		shared := commonPrefix(previous, record)
		header := binary.AppendUvarint(writer.AvailableBuffer(), uint64(shared))
		header = binary.AppendUvarint(header, uint64(len(record)-shared))
		previous = record
		_, err := writer.Write(append(header, record[shared:]...))
		return err
	})
	if err != nil {
		return err
	}
	if err := writer.Flush(); err != nil {
		return err
	}
	s.runEnds = append(s.runEnds, s.file.Size())
	s.batch.reset()
	return nil
}

func commonPrefix(a, b []byte) int {
	n := min(len(a), len(b))
	for i := range n {
		if a[i] != b[i] {
			return i
		}
	}
	return n
}
