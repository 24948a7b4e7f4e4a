package lm

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/bits"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/flat"
)

const (
	// QuantizationStep is the distance between quantised log probabilities. It gives them codes of about 8 bits.
	QuantizationStep = 1.0 / 32
	// Back-offs have a narrower range, and many are equal, so that their errors do not cancel.
	backoffStep = QuantizationStep / 4

	maxCodebook = 1 << 16
	unigramSize = 12
)

// Write writes the model.
func (b *Builder) Write(out io.Writer) error {
	if len(b.expected) < 1 || len(b.expected) > MaxOrder {
		return fmt.Errorf("the order is %d; it must be from 1 to %d", len(b.expected), MaxOrder)
	}
	if max(b.begin, b.end) >= Word(len(b.vocabulary)) {
		return fmt.Errorf("the model must list both %s and %s", BeginName, EndName)
	}
	b.startOrder(len(b.expected))
	b.insertExtensions()
	s := summary{Counts: b.counts, Begin: b.begin, End: b.end, Unknown: b.unknown, HashedWords: b.hashedWords}
	w := binfmt.NewWriter(out, format())
	w.WriteStrings("words", b.vocabulary)
	w.Section("unigrams")
	var record []byte
	for _, n := range b.unigrams {
		record = binfmt.AppendFloat(binfmt.AppendFloat(record[:0], n.logProb), n.backoff)
		record = binary.LittleEndian.AppendUint32(record, n.flags&^listed)
		w.Append(record)
	}
	var logProbs, backoffs coder
	if b.Quantize {
		logProbs.step, backoffs.step = QuantizationStep, backoffStep
	}
	for i := range b.tables {
		b.tables[i].write(w, i+2, &logProbs, &backoffs)
	}
	binfmt.WriteJSON(w, "summary", s)
	_, err := w.Finish()
	return err
}

// write writes the table with each n-gram in the slot that it has, and its scores in as few bits as they need.
func (t *table) write(w *binfmt.Writer, order int, logProbs, backoffs *coder) {
	logProbs.learn(t, &t.logProbs)
	backoffs.learn(t, &t.backoffs)
	logProbs.write(w, fmt.Sprint("logprobs.", order))
	backoffs.write(w, fmt.Sprint("backoffs.", order))
	w.Section(fmt.Sprint("tags.", order))
	w.Append(t.tags.data)

	w.Section(fmt.Sprint("entries.", order))
	const chunkSlots = 1 << 12 // a multiple of 8, so that chunks end with a byte
	packed := newTable(t.shape, logProbs.codebook, backoffs.codebook)
	for first := uint64(0); first < t.slots(); first += chunkSlots {
		count := min(chunkSlots, t.slots()-first)
		size := (count*packed.width + 7) / 8
		packed.entries.data = flat.Zeroed(packed.entries.data, int(size+entryPadding))
		for i := range count {
			if t.tag(first+i) == 0 {
				continue
			}
			from, to := (first+i)*t.width, i*packed.width
			head := t.entries.bits(from) & (1<<t.logProbs.at - 1)
			scores := logProbs.code(t.logProbs.value(&t.entries, from))
			scores |= backoffs.code(t.backoffs.value(&t.entries, from)) << (packed.backoffs.at - packed.logProbs.at)
			packed.setEntry(to, head, scores)
		}
		w.Append(packed.entries.data[:size])
	}
	w.Append(make([]byte, entryPadding))
}

// coder chooses the bits of one column: places in a codebook if it has few distinct values, or else plain floats.
type coder struct {
	step     float64 // 0 keeps values exact
	codebook []float32
	codes    flat.Table // from the bits of a value to its place, plus 1
}

// rounded returns the bits of a value as it is to be stored.
func (c *coder) rounded(value float32) uint32 {
	if c.step != 0 {
		value = float32(math.RoundToEven(float64(value)/c.step) * c.step)
	}
	return math.Float32bits(value)
}

func (c *coder) learn(t *table, scores *column) {
	c.codebook = c.codebook[:0]
	c.codes.Clear()
	for id := range t.used() {
		value := c.rounded(scores.value(&t.entries, id*t.width))
		if c.codes.Get(uint64(value)) != 0 {
			continue
		}
		if len(c.codebook) == maxCodebook {
			c.codebook = c.codebook[:0]
			return
		}
		c.codebook = append(c.codebook, math.Float32frombits(value))
		*c.codes.At(uint64(value)) = int32(len(c.codebook))
	}
	if saved := t.slots() * uint64(32-bits.Len(uint(len(c.codebook)))); saved < 32*uint64(len(c.codebook)) {
		c.codebook = c.codebook[:0]
	}
}

func (c *coder) code(value float32) uint64 {
	if len(c.codebook) == 0 {
		return uint64(c.rounded(value))
	}
	return uint64(c.codes.Get(uint64(c.rounded(value))) - 1)
}

func (c *coder) write(w *binfmt.Writer, name string) {
	var data []byte
	for _, value := range c.codebook {
		data = binfmt.AppendFloat(data, value)
	}
	w.Section(name)
	w.Append(data)
}
