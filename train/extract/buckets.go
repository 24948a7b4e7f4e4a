package extract

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/stele-mt/stele/internal/extsort"
)

// block is a piece of a bucket, in memory or else at an offset of the scratch file.
type block struct {
	data   []byte
	offset int64
}

// blockStore hands out blocks of one size. It keeps full ones in memory while
// that lasts, and reuses the memory and the disk space of those that were read.
type blockStore struct {
	blockSize int
	dir       string

	mutex       sync.Mutex
	allowance   int64 // bytes that may still be taken
	freeMemory  [][]byte
	freeOffsets []int64
	file        *extsort.Scratch
}

// fresh returns an empty buffer. Past the allowance it gives nil, unless forced.
func (s *blockStore) fresh(force bool) []byte {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if n := len(s.freeMemory); n > 0 {
		buffer := s.freeMemory[n-1]
		s.freeMemory = s.freeMemory[:n-1]
		return buffer
	}
	if s.allowance < int64(s.blockSize) && !force {
		return nil
	}
	s.allowance -= int64(s.blockSize)
	return make([]byte, 0, s.blockSize)
}

// seal stores a full buffer and returns an empty one.
func (s *blockStore) seal(full []byte) (block, []byte, error) {
	if empty := s.fresh(false); empty != nil {
		return block{data: full}, empty, nil
	}
	offset, err := s.write(full)
	return block{offset: offset}, full[:0], spillError(s.dir, err)
}

func (s *blockStore) write(data []byte) (offset int64, err error) {
	s.mutex.Lock()
	if s.file == nil {
		s.file, err = extsort.NewScratch(s.dir)
	}
	file, free := s.file, len(s.freeOffsets)
	if free > 0 {
		offset, s.freeOffsets = s.freeOffsets[free-1], s.freeOffsets[:free-1]
	}
	s.mutex.Unlock()
	switch {
	case err != nil:
		return 0, err
	case free == 0:
		return file.Append(data)
	}
	_, err = file.WriteAt(data, offset)
	return offset, err
}

// take appends the bytes of a block and frees it.
func (s *blockStore) take(data []byte, b block) (_ []byte, err error) {
	if b.data != nil {
		data = append(data, b.data...)
	} else {
		start := len(data)
		data = slices.Grow(data, s.blockSize)[:start+s.blockSize]
		_, err = s.file.ReadAt(data[start:], b.offset)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if b.data != nil {
		s.freeMemory = append(s.freeMemory, b.data[:0])
	} else {
		s.freeOffsets = append(s.freeOffsets, b.offset)
	}
	return data, err
}

// close deletes the scratch file and returns the size that it reached.
func (s *blockStore) close() int64 {
	if s.file == nil {
		return 0
	}
	defer s.file.Close()
	return s.file.Size()
}

// bucketWriter is one goroutine's share of some buckets of framed records.
type bucketWriter struct {
	store  *blockStore
	open   [][]byte // by bucket
	sealed [][]block
	framed []byte
	err    error // the first
}

func (w *bucketWriter) add(bucket int, record []byte) {
	open := w.open[bucket]
	if cap(open)-len(open) >= len(record)+binary.MaxVarintLen32 {
		w.open[bucket] = appendFramed(open, record)
		return
	}
	if open == nil {
		open = w.store.fresh(true)
	}
	w.framed = appendFramed(w.framed[:0], record)
	for rest := w.framed; len(rest) > 0 && w.err == nil; {
		if len(open) == cap(open) {
			var full block
			full, open, w.err = w.store.seal(open)
			w.sealed[bucket] = append(w.sealed[bucket], full)
		}
		n := min(len(rest), cap(open)-len(open))
		open, rest = append(open, rest[:n]...), rest[n:]
	}
	w.open[bucket] = open
}

// buckets has a writer for each worker.
type buckets []*bucketWriter

func newBuckets(store *blockStore, workers, n int) buckets {
	b := make(buckets, workers)
	for i := range b {
		b[i] = &bucketWriter{store: store, open: make([][]byte, n), sealed: make([][]block, n)}
	}
	return b
}

// take empties a bucket, once all writing is done, and passes visit its records.
func (b buckets) take(bucket int, visit func(record []byte) error) (err error) {
	var records []byte
	for _, w := range b {
		if w.open[bucket] == nil {
			continue
		}
		for _, piece := range append(w.sealed[bucket], block{data: w.open[bucket]}) {
			if records, err = w.store.take(records, piece); err != nil {
				return err
			}
			rest := records
			for startsWithRecord(rest) {
				var record []byte
				record, rest = cutFramed(rest)
				if err := visit(record); err != nil {
					return err
				}
			}
			records = append(records[:0], rest...) // the next block has the end of it
		}
		w.sealed[bucket], w.open[bucket] = nil, nil
	}
	return nil
}

func startsWithRecord(framed []byte) bool {
	size, header := binary.Uvarint(framed)
	return header > 0 && int(size) <= len(framed)-header
}
