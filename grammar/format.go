package grammar

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/trie"
)

func format() binfmt.Format { return binfmt.Format{Kind: "grammar", Version: 1} }

// The trie's symbols. Every label but Goal is erased to GapKey.
const (
	GapKey trie.Symbol = iota
	GoalKey
	BeginKey
	EndKey
	firstWordKey
)

// WordKey returns the trie's symbol for a source word.
func WordKey(word Symbol) trie.Symbol { return firstWordKey + trie.Symbol(word) }

// AppendKey appends the trie's symbols for the rule's source side to key.
func (r *Rule) AppendKey(key []trie.Symbol) []trie.Symbol {
	for _, s := range r.Source {
		switch {
		case s >= 0:
			key = append(key, WordKey(s))
		case s == Begin:
			key = append(key, BeginKey)
		case s == End:
			key = append(key, EndKey)
		case r.Gaps[s.GapIndex()] == Goal:
			key = append(key, GoalKey)
		default:
			key = append(key, GapKey)
		}
	}
	return key
}

// AppendSource undoes AppendKey, appending to source.
func AppendSource(source []Symbol, key []trie.Symbol) []Symbol {
	gaps := 0
	for _, k := range key {
		switch k {
		case GapKey, GoalKey:
			source = append(source, Gap(gaps))
			gaps++
		case BeginKey:
			source = append(source, Begin)
		case EndKey:
			source = append(source, End)
		default:
			source = append(source, Symbol(k-firstWordKey))
		}
	}
	return source
}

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

// Codebook gives the first values that it sees of each dense feature a code of
// one or two bytes. A nil *Codebook codes nothing.
type Codebook struct {
	values [DenseFeatures][]float32
	codes  [DenseFeatures]map[uint32]uint16
}

const maxCodes = 1<<14 - 1

func (c *Codebook) appendValue(record []byte, feature int, value float32) []byte {
	if c != nil {
		code, ok := c.codes[feature][math.Float32bits(value)]
		if !ok && len(c.values[feature]) < maxCodes {
			if c.codes[feature] == nil {
				c.codes[feature] = map[uint32]uint16{}
			}
			c.values[feature] = append(c.values[feature], value)
			code = uint16(len(c.values[feature]))
			c.codes[feature][math.Float32bits(value)] = code
		}
		if code != 0 {
			return binary.AppendUvarint(record, uint64(code))
		}
	}
	return binfmt.AppendFloat(append(record, 0), value)
}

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

// AppendRecord appends the binary form of all of the rule but its source side.
func (r *Rule) AppendRecord(record []byte, book *Codebook) []byte {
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
	head := len(r.Gaps) << flagBits
	if r.LHS != X || slices.ContainsFunc(r.Gaps, func(l Label) bool { return l != X }) {
		head |= hasLabels
	}
	if sparse > 0 {
		head |= hasSparse
	}
	if r.Counts != (Counts{}) || len(r.Labelings) > 0 {
		head |= hasExtras
	}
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
		feature := bits.TrailingZeros64(mask)
		record = book.appendValue(record, feature, values[feature])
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
func (r *Rule) ReadRecord(record []byte, book *Codebook) bool {
	c := binfmt.Cursor{Data: record}
	ok := r.readScored(&c, book)
	r.Links = r.Links[:0]
	for width := uint64(len(r.Target)); ok && c.At < len(record); {
		if width == 0 {
			return false
		}
		link := c.Uint()
		r.Links = append(r.Links, Link{Source: uint16(link / width), Target: uint16(link % width)})
	}
	return ok && !c.Overrun()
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
func (r *Rule) readScored(c *binfmt.Cursor, book *Codebook) bool {
	head, ok := r.readShape(c)
	if !ok {
		return false
	}
	features := r.Features[:0]
	for mask := c.Uint(); mask != 0; mask &= mask - 1 {
		f := Feature{ID: int32(bits.TrailingZeros64(mask))}
		if code := c.Uint(); code == 0 {
			f.Value = c.Float()
		} else if book != nil && code <= uint64(len(book.values[f.ID])) {
			f.Value = book.values[f.ID][code-1]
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
