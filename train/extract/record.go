package extract

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/stele-mt/stele/grammar"
)

// A record is one or more like occurrences of a rule, laid out so that byte
// order groups them by source side, then by rule, then by alignment:
//
//	source 0 target 0 shape links 0 tail
//
// Symbols and links are positive uvarints, which hold no zero byte. A rule that
// the filter drops still counts towards the scores of others, and leaves a digest:
//
//	0 targetHash(8) sourceHash(4) shape tail
//
// The tail is the orientations (one byte, with Reordering), the labels (with a
// labeller; a digest has them only in Strict mode), and the count. Counting
// targets appends float32 totals: that of the target side, then in Strict mode
// one for each labelling.
const (
	terminator = 0
	gapCode    = 1
	firstWord  = 2
)

// shape holds, two bits each, the number of gaps and then their indices in target order.
type shape byte

func (s shape) gaps() int                { return int(s & 3) }
func (s shape) inTarget(rank int) int    { return int(s>>(2+2*rank)) & 3 }
func (s shape) with(rank, gap int) shape { return s | shape(gap<<(2+2*rank)) }

// inOrder lists the gaps as the source side has them.
const inOrder shape = 0<<2 | 1<<4 | 2<<6

func cutUvarint(data []byte) (uint64, []byte) {
	value, size := binary.Uvarint(data)
	return value, data[size:]
}

func appendCount(record []byte, c count) []byte { return binary.AppendUvarint(record, uint64(c)) }

func appendTotal(record []byte, total count) []byte {
	return binary.LittleEndian.AppendUint32(record, math.Float32bits(float32(total.float())))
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
	source, target, links  []byte // nil for a digest
	sourceHash, targetHash uint64 // only for a digest, until hash is called
	shape                  shape
	back, next             orientation
	labelings              []labeling // every combination; they split share equally
	share                  count
	totals                 []byte
}

func (o *occurrence) parse(record []byte, options *Options) {
	labelled := options.labelled()
	if record[0] == terminator {
		o.source, o.target, o.links = nil, nil, nil
		o.targetHash, o.sourceHash = binary.LittleEndian.Uint64(record[1:]), uint64(binary.LittleEndian.Uint32(record[9:]))
		o.shape, record, labelled = shape(record[13]), record[14:], options.strict()
	} else {
		o.source, record = cutField(record)
		o.target, record = cutField(record)
		o.shape = shape(record[0])
		o.links, record = cutField(record[1:])
	}
	if options.Reordering {
		o.back, o.next, record = orientation(record[0]>>4), orientation(record[0]&15), record[1:]
	}
	if o.labelings = o.labelings[:0]; labelled {
		record = o.cutLabelings(record)
	}
	share, totals := cutUvarint(record)
	o.share, o.totals = count(share), totals
}

func cutField(record []byte) (field, rest []byte) {
	end := bytes.IndexByte(record, terminator)
	return record[:end], record[end+1:]
}

func (o *occurrence) cutLabelings(record []byte) []byte {
	o.labelings = append(o.labelings, labeling{})
	for place := range 1 + o.shape.gaps() {
		before := len(o.labelings)
		for {
			var code uint64
			code, record = cutUvarint(record)
			for i := len(o.labelings) - before; i < len(o.labelings); i++ {
				o.labelings[i][place] = grammar.Label(code >> 1)
			}
			if code&1 == 0 {
				break
			}
			o.labelings = append(o.labelings, o.labelings[:before]...)
		}
	}
	return record
}

// labelingShare is the count of each of the labellings.
func (o *occurrence) labelingShare() count { return o.share / count(len(o.labelings)) }

// total returns the i-th of the totals.
func (o *occurrence) total(i int) float32 {
	return math.Float32frombits(binary.LittleEndian.Uint32(o.totals[4*i:]))
}

// hash gives a record the hashes that its digest would have.
func (o *occurrence) hash() {
	if o.source != nil {
		o.sourceHash, o.targetHash = uint64(shortHash(hashSide(o.source))), hashSide(o.target)
	}
}

// shortHash is enough for a source side: it need only tell apart the sources
// of one target, and only for the counts of counts.
func shortHash(hash uint64) uint32 { return uint32(hash >> 32) }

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
