package cluster

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stele-mt/stele/binfmt"
)

// An output is a container, which has its own length and checksums, with these sections.
const (
	piecesSection  = "pieces"  // end to end
	offsetsSection = "offsets" // of each piece, and of the end
	stampSection   = "stamp"
)

func outputFormat() binfmt.Format { return binfmt.Format{Kind: "shard", Version: 1} }

// stamp says whose output a file is.
type stamp struct {
	Job   uint64
	Shard int
}

type output struct {
	file            *binfmt.File
	pieces, offsets binfmt.Section
}

func (f *folder) openOutput(shard int) (output, error) {
	file, err := binfmt.Open(f.outputPath(shard), outputFormat())
	if err != nil {
		return output{}, err
	}
	if binfmt.ReadJSON[stamp](file, stampSection) != (stamp{f.hash, shard}) {
		return output{}, errors.Join(fmt.Errorf("%s is the output of other work", f.outputPath(shard)), file.Close())
	}
	return output{file, file.Section(piecesSection), file.Section(offsetsSection)}, nil
}

func (o output) verify() error { return binfmt.Guard(o.file.Verify) }

// Outputs holds the pieces that each shard of a job gave. It is for one goroutine.
type Outputs struct {
	// Dir is the job's folder, by which the shards of a later job can Open it.
	Dir    string
	shards []output
	piece  []byte
}

// Open returns the outputs of the finished job in dir.
func Open(dir string) (*Outputs, error) {
	f, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	return f.outputs()
}

func (f *folder) outputs() (*Outputs, error) {
	o := &Outputs{Dir: f.dir}
	for shard := 1; shard <= f.Shards; shard++ {
		out, err := f.openOutput(shard)
		if err != nil {
			o.Close()
			return nil, err
		}
		o.shards = append(o.shards, out)
	}
	return o, nil
}

func (o *Outputs) visit(out output, index int64, visit func([]byte) error) error {
	err := binfmt.Guard(func() error {
		start, end := out.offsets.Range(index)
		o.piece = out.pieces.Append(o.piece[:0], start, end)
		return out.file.Err()
	})
	if err != nil {
		return err
	}
	return visit(o.piece)
}

// Each visits all pieces, shard after shard. A piece is valid only during the call.
func (o *Outputs) Each(visit func(piece []byte) error) error {
	for _, out := range o.shards {
		for index := range out.offsets.Size()/8 - 1 {
			if err := o.visit(out, index, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// Across visits the piece with the given index of each shard.
func (o *Outputs) Across(index int, visit func(piece []byte) error) error {
	for _, out := range o.shards {
		if err := o.visit(out, int64(index), visit); err != nil {
			return err
		}
	}
	return nil
}

// Close releases the outputs, and leaves them for another Run of the same job.
func (o *Outputs) Close() {
	for _, out := range o.shards {
		_ = out.file.Close() // it was only read
	}
	o.shards = nil
}

// Remove closes the outputs and deletes the job's folder.
func (o *Outputs) Remove() error {
	o.Close()
	defer func() { _ = os.Remove(filepath.Dir(o.Dir)) }() // only if it is empty
	return os.RemoveAll(o.Dir)
}
