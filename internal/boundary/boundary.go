// Package boundary tells how likely a chunk is to end between two words. The
// model is log-linear: the log odds are a bias plus a weight for each context of
// the boundary that was seen in training. Package train/chunk estimates it.
package boundary

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/stele-mt/stele/binfmt"
)

func format() binfmt.Format { return binfmt.Format{Kind: "chunks", Version: 1} }

// The weights are a table with linear probing. A slot has the low half of a
// context, never 0, and a float. The high half gives its home, in the order of the
// contexts, and more slots follow the homes, so that probing need not wrap.
const slotSize = 8

type summary struct {
	Bias  float32 `json:"bias"`
	Homes uint32  `json:"homes"`
}

func (s summary) locate(context uint64) (home int64, check uint32) {
	return int64(context >> 32 * uint64(s.Homes) >> 32), max(uint32(context), 1)
}

// Weight is what a context adds to the log odds.
type Weight struct {
	Context uint64
	Value   float32
}

// Write writes a model. It sorts weights.
func Write(out io.Writer, bias float32, weights []Weight) error {
	slices.SortFunc(weights, func(a, b Weight) int { return cmp.Compare(a.Context, b.Context) })
	s := summary{bias, uint32(len(weights) + len(weights)/2)}
	var slots []byte
	for _, w := range weights {
		home, check := s.locate(w.Context)
		slots = append(slots, make([]byte, max(int(home)*slotSize-len(slots), 0))...)
		slots = binfmt.AppendFloat(binary.LittleEndian.AppendUint32(slots, check), w.Value)
	}
	file := binfmt.NewWriter(out, format())
	file.Section("weights")
	file.Append(slots)
	binfmt.WriteJSON(file, "summary", s)
	_, err := file.Finish()
	return err
}

// Model is a mapped model, safe for concurrent use. As with any binfmt.File,
// check Err before trusting what was read.
type Model struct {
	*binfmt.File
	summary summary
	slots   binfmt.Section
}

// Open maps the model at path.
func Open(path string) (*Model, error) {
	file, err := binfmt.Open(path, format())
	if err != nil {
		return nil, err
	}
	m := &Model{file, binfmt.ReadJSON[summary](file, "summary"), file.Section("weights")}
	if err := file.Err(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return m, nil
}

// LogOdds returns the natural logarithm of the odds that a chunk starts at word j, which is not the first.
func (m *Model) LogOdds(words []Word, j int) float32 {
	sum := m.summary.Bias
	for _, context := range ContextsAt(words, j) {
		sum += m.weight(context)
	}
	return sum
}

func (m *Model) weight(context uint64) float32 {
	home, check := m.summary.locate(context)
	var slot [slotSize]byte
	for at := home * slotSize; at+slotSize <= m.slots.Size(); at += slotSize {
		m.slots.Read(slot[:], at)
		switch binary.LittleEndian.Uint32(slot[:]) {
		case check:
			return math.Float32frombits(binary.LittleEndian.Uint32(slot[4:]))
		case 0:
			return 0
		}
	}
	return 0
}
