package grammar

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/atomicfile"
	"github.com/stele-mt/stele/trie"
)

// Writer turns sorted rules into a compiled grammar. Short codes need statistics
// of all the rules, so it stages them in a temporary plain grammar, and packs that.
type Writer struct {
	// Quantize rounds the values of the dense features to multiples of Step, a power
	// of two, and large ones more coarsely. If that is 0, each feature gets a step that suits its range.
	Quantize bool
	Step     float32
	// Threads is the number to pack with; 0 is all cores.
	Threads int

	out           io.Writer
	staged        *atomicfile.File
	file          *binfmt.Writer // into staged
	cells, starts *binfmt.Spool
	trie          *trie.Builder
	summary       Summary
	wordLabels    wordLabels

	size           uint64 // of the rules section
	key, lastKey   []trie.Symbol
	record, framed []byte
}

// NewWriter starts a grammar that goes to out, with temporary files in the
// folder scratch. Defer its Discard.
func NewWriter(out io.Writer, scratch string) (*Writer, error) {
	w := &Writer{out: out}
	var err error
	w.staged, err = atomicfile.Create(scratch)
	if err == nil {
		w.cells, err = binfmt.NewSpool(scratch)
	}
	if err == nil {
		w.starts, err = binfmt.NewSpool(scratch)
	}
	if err != nil {
		w.Discard()
		return nil, err
	}
	w.file, w.trie = binfmt.NewWriter(w.staged, format(plainVersion)), trie.NewBuilder(w.cells)
	w.summary.Ranges = make([][2]float32, DenseFeatures)
	w.file.Section("rules")
	return w, nil
}

// Add writes a rule. Rules come in a lexicographic order of their unlabelled
// source sides, and within one side those with equal Gaps come together.
func (w *Writer) Add(r *Rule) error {
	if len(r.Source) == 0 {
		return errors.New("a rule has an empty source side")
	}
	framed := w.framed[:0]
	if w.key = r.AppendKey(w.key[:0]); !slices.Equal(w.key, w.lastKey) {
		if err := w.trie.Add(w.key, uint32(w.summary.Sides)); err != nil {
			return err
		}
		w.summary.Sides++
		w.starts.AppendUint64(w.size)
		framed = append(framed, 0) // an empty header
		w.key, w.lastKey = w.lastKey, w.key
	}
	w.summary.add(r)
	w.wordLabels.add(r)
	w.record = r.AppendRecord(w.record[:0])
	w.framed = append(appendUint(framed, len(w.record)), w.record...)
	w.file.Append(w.framed)
	w.size += uint64(len(w.framed))
	return w.file.Err()
}

// Finish completes the grammar and returns its identity, a hash of its content.
func (w *Writer) Finish(ctx context.Context, names *Names) (identity uint64, err error) {
	if err := w.finishStaged(names); err != nil {
		return 0, err
	}
	staged, err := Open(w.staged.Name())
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, staged.Close()) }()
	return newPacker(staged, w.steps(), w.Threads).pack(ctx, w.out, names, w.wordLabels)
}

// steps returns the step of each dense feature, or nil to keep the values exact.
func (w *Writer) steps() (steps []float32) {
	if w.Quantize {
		for _, bounds := range w.summary.Ranges {
			steps = append(steps, cmp.Or(w.Step, stepFor(bounds)))
		}
	}
	return steps
}

func (w *Writer) finishStaged(names *Names) error {
	if err := w.trie.Finish(); err != nil {
		return err
	}
	w.starts.AppendUint64(w.size)
	w.file.WriteSpool("sides", w.starts)
	w.starts.Discard()
	w.file.WriteSpool("trie", w.cells)
	w.cells.Discard()
	w.file.Section("codebook")
	w.file.Append(make([]byte, DenseFeatures))
	w.summary.Ranges = w.summary.Ranges[:min(names.Features.Len(), DenseFeatures)]
	writeNames(w.file, names)
	binfmt.WriteJSON(w.file, "summary", w.summary)
	_, err := w.file.Finish()
	return err
}

func writeNames(file *binfmt.Writer, names *Names) {
	file.WriteStrings("source", names.Source.All())
	file.WriteStrings("target", names.Target.All())
	file.WriteStrings("labels", names.Labels.All())
	file.WriteStrings("features", names.Features.All())
}

// Discard removes the temporary files.
func (w *Writer) Discard() {
	if w.staged != nil {
		w.staged.Discard()
	}
	for _, spool := range [...]*binfmt.Spool{w.cells, w.starts} {
		if spool != nil {
			spool.Discard()
		}
	}
}
