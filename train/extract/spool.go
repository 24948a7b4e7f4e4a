package extract

import (
	"fmt"
	"slices"

	"github.com/stele-mt/stele/internal/extsort"
)

// bucketReader appends the merged rules of a bucket. Any number of goroutines may call it.
type bucketReader func(buffer []byte, bucket int) ([]byte, error)

// spool keeps the merged rules of each bucket, in memory while that lasts and then on disk.
type spool struct {
	dir       string
	allowance int64 // bytes that may still be taken
	pieces    []spooled
	file      *extsort.Scratch
}

type spooled struct {
	block
	size int // on disk
}

func (r *run) newSpool() *spool {
	return &spool{dir: r.options.TempDir, allowance: r.options.Memory / spoolShare, pieces: make([]spooled, r.plan.buckets())}
}

func (s *spool) write(bucket int, merged []byte) (err error) {
	piece := &s.pieces[bucket]
	if int64(len(merged)) <= s.allowance {
		s.allowance -= int64(len(merged))
		piece.data = slices.Clone(merged)
		return nil
	}
	if s.file == nil {
		s.file, err = extsort.NewScratch(s.dir)
	}
	if err == nil {
		piece.size = len(merged)
		piece.offset, err = s.file.Append(merged)
	}
	return spillError(s.dir, err)
}

func spillError(dir string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("keeping rules that exceed the memory limit in %s: %w", dir, err)
}

func (s *spool) read(buffer []byte, bucket int) ([]byte, error) {
	piece, start := &s.pieces[bucket], len(buffer)
	if piece.size == 0 {
		return append(buffer, piece.data...), nil
	}
	buffer = slices.Grow(buffer, piece.size)[:start+piece.size]
	_, err := s.file.ReadAt(buffer[start:], piece.offset)
	return buffer, err
}

func (s *spool) diskBytes() int64 {
	if s.file == nil {
		return 0
	}
	return s.file.Size()
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
	}
}
