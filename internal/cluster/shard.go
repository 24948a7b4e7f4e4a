package cluster

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/atomicfile"
)

// Part is one of Count near-equal parts of some work, from 0.
type Part struct{ Index, Count int }

// Range returns the part's share of n things.
func (p Part) Range(n int) (first, end int) {
	at := func(index int) int { return int(int64(n) * int64(index) / int64(p.Count)) }
	return at(p.Index), at(p.Index + 1)
}

// Shard is a part of a job, under way.
type Shard struct {
	Part
	Kind string
	// Dir is the job's folder, which takes scratch files too.
	Dir string

	spec    json.RawMessage
	out     *binfmt.Writer
	size    uint64
	offsets []byte
}

// SpecOf returns the Spec of the shard's job.
func SpecOf[Spec any](s *Shard) (spec Spec, err error) {
	err = json.Unmarshal(s.spec, &spec)
	return spec, err
}

// Add appends a piece to the shard's output.
func (s *Shard) Add(piece []byte) error {
	s.size += uint64(len(piece))
	s.offsets = binary.LittleEndian.AppendUint64(s.offsets, s.size)
	_, err := s.out.Write(piece)
	return err
}

// KindOf returns the Kind of the job in dir.
func KindOf(dir string) (string, error) {
	f, err := openFolder(dir)
	if err != nil {
		return "", err
	}
	return f.Kind, nil
}

// Work does the shard with the given number, from 1, of the job in dir. It is
// all that a shard's process does, and moves that to the folder where the job began.
func Work(dir string, number int, work func(*Shard) error) error {
	f, err := openFolder(dir)
	if err != nil {
		return err
	}
	_, program, err := thisProgram()
	switch {
	case err != nil:
		return err
	case number < 1 || number > f.Shards:
		return fmt.Errorf("the job has shards from 1 to %d, and no shard %d", f.Shards, number)
	case program != f.Program:
		return errors.New("the job was begun by another build of this program")
	}
	if err := os.Chdir(f.WorkDir); err != nil {
		return err
	}
	if err := f.Inputs.check(); err != nil {
		return err
	}
	file, err := atomicfile.Create(f.dir)
	if err != nil {
		return err
	}
	defer file.Discard()
	s := &Shard{Part: Part{number - 1, f.Shards}, Kind: f.Kind, Dir: f.dir, spec: f.Spec, out: binfmt.NewWriter(file, outputFormat()), offsets: make([]byte, 8)}
	binfmt.WriteJSON(s.out, stampSection, stamp{f.hash, number})
	s.out.Section(piecesSection)
	if err := work(s); err != nil {
		return err
	}
	s.out.Section(offsetsSection)
	s.out.Append(s.offsets)
	_, err = s.out.Finish()
	// The work may have read a file after it changed.
	if err := errors.Join(err, f.Inputs.check()); err != nil {
		return err
	}
	return file.Commit(f.outputPath(number))
}
