package extract

import (
	"bytes"

	"github.com/cespare/xxhash/v2"
)

const combinerSlots = 1 << 12

// combiner sums the tallies of equal records that come close together, before
// they reach a bucket. A gap can often take several widths that give the same
// rule, and the commonest rules would otherwise swell their buckets.
type combiner struct {
	slots  [combinerSlots]pendingRecord
	writer *bucketWriter
	plan   *plan
	record []byte
}

// pendingRecord fills one cache line.
type pendingRecord struct {
	tally
	size  uint8
	bytes [39]byte
}

// add takes a record that lacks its tally.
func (c *combiner) add(record []byte, t tally) {
	pending := &c.slots[xxhash.Sum64(record)%combinerSlots]
	switch {
	case len(record) > len(pending.bytes):
		c.write(record, t)
	case bytes.Equal(pending.bytes[:pending.size], record):
		pending.add(t)
	default:
		c.evict(pending)
		pending.tally, pending.size = t, uint8(copy(pending.bytes[:], record))
	}
}

func (c *combiner) evict(pending *pendingRecord) {
	if pending.size > 0 {
		c.write(pending.bytes[:pending.size], pending.tally)
		pending.size = 0
	}
}

func (c *combiner) write(record []byte, t tally) {
	c.record = t.append(append(c.record[:0], record...))
	c.writer.add(c.plan.bucket(sourceKey(record)), c.record)
}

func (c *combiner) flush() error {
	for i := range c.slots {
		c.evict(&c.slots[i])
	}
	return c.writer.err
}
