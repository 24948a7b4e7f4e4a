package extract

import (
	"bytes"

	"github.com/cespare/xxhash/v2"
)

const combinerSlots = 1 << 13

// combiner sums the counts of equal records that come close together, before
// they reach a bucket. A gap can often take several widths that give the same
// rule, and the commonest rules would otherwise swell their buckets.
type combiner struct {
	writer      *bucketWriter
	slots       [combinerSlots]pendingRecord
	occurrences int64
	record      []byte
}

// pendingRecord fills one cache line.
type pendingRecord struct {
	count  count
	bucket uint16
	size   uint8
	bytes  [53]byte
}

// add takes a record that lacks its count.
func (c *combiner) add(bucket int, record []byte, share count) {
	c.occurrences++
	pending := &c.slots[xxhash.Sum64(record)%combinerSlots]
	switch {
	case len(record) > len(pending.bytes):
		c.write(bucket, record, share)
	case bytes.Equal(pending.bytes[:pending.size], record):
		pending.count += share
	default:
		c.evict(pending)
		pending.count, pending.bucket, pending.size = share, uint16(bucket), uint8(copy(pending.bytes[:], record))
	}
}

func (c *combiner) evict(pending *pendingRecord) {
	if pending.size > 0 {
		c.write(int(pending.bucket), pending.bytes[:pending.size], pending.count)
		pending.size = 0
	}
}

func (c *combiner) write(bucket int, record []byte, sum count) {
	c.record = appendCount(append(c.record[:0], record...), sum)
	c.writer.add(bucket, c.record)
}

func (c *combiner) flush() error {
	for i := range c.slots {
		c.evict(&c.slots[i])
	}
	return c.writer.err
}
