package align

import (
	"encoding/binary"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/stele-mt/stele/internal/extsort"
	"github.com/stele-mt/stele/internal/flat"
)

// row holds the expected links of one source class with each target class.
type row []entry

// entry has its count in fixed point, so sums do not depend on how the text is cut into blocks.
type entry struct {
	target          int32
	whole, fraction uint32
}

const (
	entryBytes = 12
	oneLink    = 1 << 32
)

func fixed(count float32) int64 { return int64(count * oneLink) }

func newEntry(target int32, sum int64) entry { return entry{target, uint32(sum >> 32), uint32(sum)} }
func (e entry) sum() int64                   { return int64(e.whole)<<32 | int64(e.fraction) }
func (e entry) count() float32               { return float32(e.sum()) / oneLink }

// table has a row for each source class. Rows stay in memory while its allowance
// lasts, and the others go to a scratch file. Goroutines may use different rows at once.
type table struct {
	rows      []row
	spilled   []spilledRow // nil if the table cannot spill
	allowance atomic.Int64 // entries that may still be taken

	dir   string
	mutex sync.Mutex
	file  *extsort.Scratch
}

// spilledRow is a place in the file. A row that has none is in memory.
type spilledRow struct {
	offset         int64
	entries, space int
}

// rowBuffer is one goroutine's room for a row on its way to or from the file.
type rowBuffer struct {
	entries row
	bytes   []byte
}

func newTable(classes int, memory int64, dir string) *table {
	t := &table{rows: make([]row, classes), spilled: make([]spilledRow, classes), dir: dir}
	t.allowance.Store(memory / entryBytes)
	return t
}

// get returns a row, which must not be changed. It lives until the buffer's next use.
func (t *table) get(class int, buffer *rowBuffer) (row, error) {
	if class >= len(t.rows) {
		return nil, nil
	}
	if t.spilled == nil || t.spilled[class].space == 0 {
		return t.rows[class], nil
	}
	place := t.spilled[class]
	buffer.bytes, buffer.entries = flat.Resized(buffer.bytes, place.entries*entryBytes), flat.Resized(buffer.entries, place.entries)
	if _, err := t.file.ReadAt(buffer.bytes, place.offset); err != nil {
		return nil, t.wrap(err)
	}
	for i := range buffer.entries {
		data := buffer.bytes[i*entryBytes:]
		buffer.entries[i] = newEntry(int32(binary.LittleEndian.Uint32(data)), int64(binary.LittleEndian.Uint64(data[4:])))
	}
	return buffer.entries, nil
}

// put stores a copy of a row.
func (t *table) put(class int, entries row, buffer *rowBuffer) error {
	old, place := t.rows[class], &t.spilled[class]
	if place.space == 0 && len(entries) <= cap(old) && len(entries) >= cap(old)/2 {
		t.rows[class] = append(old[:0], entries...)
		return nil
	}
	space := len(entries) + len(entries)/8
	if left := t.allowance.Add(int64(cap(old) - space)); left >= 0 || space == 0 {
		t.rows[class], *place = append(make(row, 0, space), entries...), spilledRow{}
		return nil
	}
	t.allowance.Add(int64(space))
	t.rows[class] = nil
	return t.wrap(t.spill(place, entries, buffer))
}

func (t *table) spill(place *spilledRow, entries row, buffer *rowBuffer) (err error) {
	t.mutex.Lock()
	if t.file == nil {
		t.file, err = extsort.NewScratch(t.dir)
	}
	t.mutex.Unlock()
	if err != nil {
		return err
	}
	data := buffer.bytes[:0]
	for _, e := range entries {
		data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(data, uint32(e.target)), uint64(e.sum()))
	}
	if len(entries) <= place.space {
		_, err = t.file.WriteAt(data, place.offset)
	} else {
		place.space = 2 * len(entries)
		data = append(data, make([]byte, len(data))...)
		place.offset, err = t.file.Append(data)
	}
	place.entries, buffer.bytes = len(entries), data
	return err
}

func (t *table) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("keeping word counts that exceed the memory limit in %s: %w", t.dir, err)
}

// load returns the table with every row in memory.
func (t *table) load() (*table, error) {
	loaded := &table{rows: make([]row, len(t.rows))}
	var buffer rowBuffer
	for class := range t.rows {
		entries, err := t.get(class, &buffer)
		if err != nil {
			return nil, err
		}
		loaded.rows[class] = append(row(nil), entries...)
	}
	return loaded, nil
}

// close deletes the scratch file.
func (t *table) close() {
	if t.file != nil {
		t.file.Close()
	}
}
