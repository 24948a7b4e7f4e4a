package extract

import (
	"bytes"
	"encoding/binary"

	"github.com/stele-mt/stele/grammar"
)

// A record is one or more like occurrences of a rule, laid out so that byte
// order groups them by source side, then by rule, then by alignment:
//
//	source 0 target 0 shape links 0 tail
//
// Symbols and links are positive uvarints, which hold no zero byte. The tail is
// the orientations (one byte, with Reordering), the labels (with a labeller) and
// a tally.
//
// The gaps of a rule can often take several widths in one sentence, each with
// its own labels. One record serves them all: its labels are a framed list with,
// for each width, the labels and the number of rules that share its count.
//
// A pruned rule still counts towards the total of its source side. It leaves a
// digest: a record with no target and no links, and with labels only in Strict mode.
const (
	terminator = 0
	gapCode    = 1
	firstWord  = 2
)

// shape holds, two bits each, the number of gaps and then their indices in target order.
type shape byte

func (s shape) gaps() int             { return int(s & 3) }
func (s shape) inTarget(rank int) int { return int(s>>(2+2*rank)) & 3 }

// inserted puts a gap at a rank, and moves the later ones on.
func (s shape) inserted(rank, gap int) shape {
	at := uint(2+2*rank) & 7
	earlier := s & (1<<at - 1)
	return earlier | shape(gap)<<at | (s-earlier)<<2
}

// inOrder lists the gaps as the source side has them.
const inOrder shape = 0<<2 | 1<<4 | 2<<6

func cutUvarint(data []byte) (uint64, []byte) {
	if data[0] < 0x80 {
		return uint64(data[0]), data[1:]
	}
	value, size := binary.Uvarint(data)
	return value, data[size:]
}

// tally is how often a rule was seen.
type tally struct {
	count count
	// The sentence pairs that have the rule, and that have its source side. Of
	// the occurrences in one pair, the first carries the 1.
	pairs, sourcePairs uint32
	inShortPair        bool // see Pruning.ShortPair
}

func (t *tally) add(other tally) {
	*t = tally{t.count + other.count, t.pairs + other.pairs, t.sourcePairs + other.sourcePairs, t.inShortPair || other.inShortPair}
}

func (t tally) append(record []byte) []byte {
	record = binary.AppendUvarint(record, uint64(t.count))
	pairs := uint64(t.pairs) << 1
	if t.inShortPair {
		pairs++
	}
	return binary.AppendUvarint(binary.AppendUvarint(record, pairs), uint64(t.sourcePairs))
}

func cutTally(record []byte) (tally, []byte) {
	sum, record := cutUvarint(record)
	pairs, record := cutUvarint(record)
	sourcePairs, record := cutUvarint(record)
	return tally{count(sum), uint32(pairs >> 1), uint32(sourcePairs), pairs&1 == 1}, record
}

// labeling is the label of the left-hand side, then those of the gaps in source order.
type labeling [1 + MaxGaps]grammar.Label

// appendLabels writes the labels of one phrase pair. The low bit says that another follows.
func appendLabels(record []byte, labels []grammar.Label) []byte {
	for i, label := range labels {
		record = binary.AppendUvarint(record, uint64(label)<<1|uint64(min(len(labels)-1-i, 1)))
	}
	return record
}

// occurrence is a parsed record or digest.
type occurrence struct {
	source, target, links []byte
	shape                 shape
	back, next            orientation
	labels                []byte
	tally
}

func (o *occurrence) parse(record []byte, options *Options) {
	o.source, record = cutField(record)
	o.target, record = cutField(record)
	o.shape = shape(record[0])
	o.links, record = cutField(record[1:])
	if options.Reordering {
		o.back, o.next, record = orientation(record[0]>>4), orientation(record[0]&15), record[1:]
	}
	o.labels = nil
	if options.strict() || options.labelled() && len(o.target) > 0 {
		o.labels, record = cutFramed(record)
	}
	o.tally, _ = cutTally(record)
}

func cutField(record []byte) (field, rest []byte) {
	end := bytes.IndexByte(record, terminator)
	return record[:end], record[end+1:]
}

// cutLabelings reads the labels of a rule and its gaps, and fills buffer with every combination.
func cutLabelings(buffer []labeling, record []byte, gaps int) (labelings []labeling, rest []byte) {
	labelings = append(buffer[:0], labeling{})
	for place := range 1 + gaps {
		before := len(labelings)
		for {
			var code uint64
			code, record = cutUvarint(record)
			for i := len(labelings) - before; i < len(labelings); i++ {
				labelings[i][place] = grammar.Label(code >> 1)
			}
			if code&1 == 0 {
				break
			}
			labelings = append(labelings, labelings[:before]...)
		}
	}
	return labelings, record
}

// shareOf returns the count of one of the rules of a phrase pair. It is rounded
// so that the rule's labellings split it exactly, before or after summing.
func shareOf(rules, labelings int) count {
	return max(one/count(rules)/count(labelings), 1) * count(labelings)
}

// sourceKey returns the first eight bytes of the source side, which order records as sorting does.
func sourceKey(record []byte) uint64 {
	var key uint64
	for i := 0; i < 8 && record[i] != terminator; i++ {
		key |= uint64(record[i]) << (56 - 8*i)
	}
	return key
}

// appendFramed adds a record to a sequence of them, and cutFramed takes the first off.
func appendFramed(records, record []byte) []byte {
	return append(binary.AppendUvarint(records, uint64(len(record))), record...)
}

func cutFramed(records []byte) (record, rest []byte) {
	size, records := cutUvarint(records)
	return records[:size], records[size:]
}
