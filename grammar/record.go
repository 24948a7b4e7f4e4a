package grammar

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/stele-mt/stele/binfmt"
)

// A record is a rule in whole bytes, which needs no statistics to write. Rules
// are sorted and staged as records, and grammars of version 1 consist of them.

// DenseFeatures is how many features, the first by id, are stored as a bit
// mask and coded values. Later ones are stored as id and value.
const DenseFeatures = 64

// Flags in the first number of a record, below the number of gaps.
const (
	hasLabels = 1 << iota
	hasSparse
	hasExtras
	flagBits = iota
)

// codebook holds, for each dense feature, the values that records of version 1 give by number.
type codebook [DenseFeatures][]float32

func appendUint[T ~int | ~int32 | ~uint32](record []byte, value T) []byte {
	return binary.AppendUvarint(record, uint64(value))
}

func appendLabels(record []byte, lhs Label, gaps []Label) []byte {
	record = appendUint(record, lhs)
	for _, label := range gaps {
		record = appendUint(record, label)
	}
	return record
}

// flags returns those of a rule with so many sparse features.
func (r *Rule) flags(sparse int) (flags int) {
	if r.LHS != X || slices.ContainsFunc(r.Gaps, func(l Label) bool { return l != X }) {
		flags |= hasLabels
	}
	if sparse > 0 {
		flags |= hasSparse
	}
	if r.Counts != (Counts{}) || len(r.Labelings) > 0 {
		flags |= hasExtras
	}
	return flags
}

// AppendRecord appends the binary form of all of the rule but its source side.
func (r *Rule) AppendRecord(record []byte) []byte {
	var values [DenseFeatures]float32
	var mask uint64
	sparse := 0
	for _, f := range r.Features {
		if f.ID >= DenseFeatures {
			sparse++
		} else if f.Value != 0 {
			values[f.ID] += f.Value
			mask |= 1 << f.ID
		}
	}
	head := len(r.Gaps)<<flagBits | r.flags(sparse)
	record = appendUint(record, head)
	if head&hasLabels != 0 {
		record = appendLabels(record, r.LHS, r.Gaps)
	}
	record = appendUint(record, len(r.Target))
	for _, s := range r.Target {
		record = appendUint(record, s-Gap(len(r.Gaps)-1))
	}
	record = binary.AppendUvarint(record, mask)
	for ; mask != 0; mask &= mask - 1 {
		const notInCodebook = 0
		record = binfmt.AppendFloat(append(record, notInCodebook), values[bits.TrailingZeros64(mask)])
	}
	if sparse > 0 {
		record = appendUint(record, sparse)
		for _, f := range r.Features {
			if f.ID >= DenseFeatures {
				record = binfmt.AppendFloat(appendUint(record, f.ID), f.Value)
			}
		}
	}
	if head&hasExtras != 0 {
		record = r.appendExtras(record)
	}
	for _, link := range r.Links {
		record = appendUint(record, int(link.Source)*len(r.Target)+int(link.Target))
	}
	return record
}

func (r *Rule) appendExtras(record []byte) []byte {
	for _, count := range [...]float32{r.Counts.Joint, r.Counts.Source, r.Counts.Target} {
		record = binfmt.AppendFloat(record, count)
	}
	record = appendUint(record, len(r.Labelings))
	for _, labeling := range r.Labelings {
		record = binfmt.AppendFloat(appendLabels(record, labeling.LHS, labeling.Gaps), labeling.Probability)
	}
	return record
}

// ReadRecord undoes AppendRecord, leaving the source side as it is. It reports
// whether the record is well formed.
func (r *Rule) ReadRecord(record []byte) bool {
	c := binfmt.Cursor{Data: record}
	return r.readScored(&c, nil) && r.readLinks(&c)
}

// readLinks reads the rest of a record.
func (r *Rule) readLinks(c *binfmt.Cursor) bool {
	r.Links = r.Links[:0]
	for width := uint64(len(r.Target)); c.At < len(c.Data); {
		if width == 0 {
			return false
		}
		link := c.Uint()
		r.Links = append(r.Links, Link{Source: uint16(link / width), Target: uint16(link % width)})
	}
	return !c.Overrun()
}

// readShape reads the labels and the target side.
func (r *Rule) readShape(c *binfmt.Cursor) (head uint64, ok bool) {
	head = c.Uint()
	if head>>flagBits > MaxSymbols {
		return head, false
	}
	arity := int(head >> flagBits)
	if head&hasLabels != 0 {
		r.LHS, r.Gaps = readLabels(c, arity, r.Gaps[:0])
	} else {
		r.LHS, r.Gaps = X, r.Gaps[:0]
		for range arity {
			r.Gaps = append(r.Gaps, X)
		}
	}
	target, gaps := r.Target[:0], 0
	for n := c.Count(); n > 0; n-- {
		s := Symbol(c.Uint()&math.MaxInt32) + Gap(arity-1)
		if s.IsGap() {
			gaps++
		}
		target = append(target, s)
	}
	r.Target = target
	return head, gaps == arity && !c.Overrun()
}

// readScored reads all that comes before the links.
func (r *Rule) readScored(c *binfmt.Cursor, book *codebook) bool {
	head, ok := r.readShape(c)
	if !ok {
		return false
	}
	features := r.Features[:0]
	for mask := c.Uint(); mask != 0; mask &= mask - 1 {
		f := Feature{ID: int32(bits.TrailingZeros64(mask))}
		if code := c.Uint(); code == 0 {
			f.Value = c.Float()
		} else if book != nil && code <= uint64(len(book[f.ID])) {
			f.Value = book[f.ID][code-1]
		} else {
			return false
		}
		features = append(features, f)
	}
	if head&hasSparse != 0 {
		for n := c.Count(); n > 0; n-- {
			features = append(features, Feature{ID: int32(c.Uint() & math.MaxInt32), Value: c.Float()})
		}
	}
	r.Features, r.Counts, r.Labelings = features, Counts{}, r.Labelings[:0]
	if head&hasExtras != 0 {
		r.readExtras(c)
	}
	return !c.Overrun()
}

func (r *Rule) readExtras(c *binfmt.Cursor) {
	r.Counts = Counts{Joint: c.Float(), Source: c.Float(), Target: c.Float()}
	count := c.Count()
	r.Labelings = slices.Grow(r.Labelings, count)[:count] // keeps the storage of each Gaps
	for i := range r.Labelings {
		labeling := &r.Labelings[i]
		labeling.LHS, labeling.Gaps = readLabels(c, len(r.Gaps), labeling.Gaps[:0])
		labeling.Probability = c.Float()
	}
}

func readLabels(c *binfmt.Cursor, arity int, gaps []Label) (Label, []Label) {
	lhs := Label(c.Uint() & math.MaxInt32)
	for ; arity > 0 && !c.Overrun(); arity-- {
		gaps = append(gaps, Label(c.Uint()&math.MaxInt32))
	}
	return lhs, gaps
}
