package rules

import (
	"slices"
	"sync"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/grammar"
)

type recordKey struct {
	table     int
	side      grammar.Side
	selection Selection
}

// record is a side's ranking, ready to read.
type record struct {
	bits binfmt.BitReader
	end  uint64
	best best
}

// recordCache lets the workers share the records that they compute when none are stored,
// as in each round of tuning. It empties when it is full: the frequent sides, which are the costly ones, are soon back.
type recordCache struct {
	mutex   sync.RWMutex
	entries map[recordKey]cachedRecord
	data    []byte
}

type cachedRecord struct {
	from, to int32 // in data
	length   uint32
	best     best
}

const maxCacheBytes = 128 << 20

func (c *recordCache) get(key recordKey) (record, bool) {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	entry, ok := c.entries[key]
	return record{binfmt.BitReader{Data: c.data[entry.from:entry.to]}, uint64(entry.length), entry.best}, ok
}

// put returns a copy of the record that no one changes.
func (c *recordCache) put(key recordKey, r record) record {
	const entryBytes = 64
	if len(r.bits.Data) > maxCacheBytes {
		r.bits.Data = slices.Clone(r.bits.Data)
		return r
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.entries == nil || len(c.data)+entryBytes*len(c.entries) > maxCacheBytes {
		c.entries, c.data = map[recordKey]cachedRecord{}, nil // readers may still hold the old bytes
	}
	from := len(c.data)
	c.data = append(c.data, r.bits.Data...)
	c.entries[key] = cachedRecord{int32(from), int32(len(c.data)), uint32(r.end), r.best}
	r.bits.Data = c.data[from:]
	return r
}
