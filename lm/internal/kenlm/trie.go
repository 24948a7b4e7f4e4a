package kenlm

import (
	"context"
	"math"
	"math/bits"
)

// A trie has one level for each order, and is keyed on an n-gram's words from the
// last to the first. An entry holds a word, scores and a pointer: its children run
// from that pointer up to the next entry's. Unigrams are an array by id, and the other
// levels are packed bits. Quantised scores are places in tables that precede the levels.
//
// Pointers never fall, so a compressed level stores only their low bits, and an array
// that tells, for each value of the high bits, the first entry that has it.

const (
	unigramSize  = 16 // two floats and a pointer
	maxScoreBits = 25
)

// field is a score or a number within the entries of a level.
type field struct {
	at, width uint64    // in bits
	values    []float32 // of a quantised score
}

type level struct {
	start, width, count             uint64 // start and width are in bits
	word, logProb, backoff, pointer field
	highStarts                      span // the array of a compressed level
}

// add appends a field to the entries.
func (l *level) add(width uint64, values []float32) field {
	l.width += width
	return field{l.width - width, width, values}
}

func bitsFor(largest int) uint64 { return uint64(bits.Len(uint(largest))) }

func (f *File) layOutTrie(at uint64) (end uint64, err error) {
	order := len(f.Counts)
	var tables [][]float32
	if f.kind == quantizedTrieKind || f.kind == quantizedCompressedTrieKind {
		if tables, at, err = f.readScoreTables(at); err != nil {
			return 0, err
		}
	}
	f.levels = []level{{
		start: 8 * at, width: 8 * unigramSize, count: uint64(f.Counts[0]),
		logProb: field{0, 32, nil}, backoff: field{32, 32, nil}, pointer: field{64, 57, nil},
	}}
	at += uint64(f.Counts[0]+2) * unigramSize
	var mostCut uint64
	compressed := f.kind >= compressedTrieKind && order > 2
	if compressed {
		settings := f.read(at, 2)
		if settings[0] != 0 {
			return 0, f.errorf("this KenLM file has version %d of pointer compression, and only 0 can be read", settings[0])
		}
		mostCut = uint64(settings[1])
	}
	for n := 2; n <= order; n++ {
		l := level{count: uint64(f.Counts[n-1])}
		l.word = l.add(bitsFor(f.Counts[0]), nil)
		l.addScores(tables[min(2*(n-2), len(tables)):], n == order)
		if n < order {
			inline := inlineBits(l.count+1, f.Counts[n], mostCut)
			l.pointer = l.add(inline, nil)
			if compressed {
				l.highStarts = span{alignedTo8(at) + 8, 8 * (uint64(f.Counts[n])>>inline + 1)}
				at += 8 + l.highStarts.size + 7
			}
		}
		l.start = 8 * at
		at += ((l.count+1)*l.width+7)/8 + 8
		f.levels = append(f.levels, l)
	}
	return at, nil
}

// addScores lays out the scores. tables starts with the level's own, unless it is empty.
func (l *level) addScores(tables [][]float32, top bool) {
	if len(tables) == 0 {
		l.logProb = l.add(31, nil) // the sign is implied
		if !top {
			l.backoff = l.add(32, nil)
		}
		return
	}
	if !top {
		l.backoff = l.add(bitsFor(len(tables[1])-1), tables[1])
	}
	l.logProb = l.add(bitsFor(len(tables[0])-1), tables[0])
}

// readScoreTables reads the values of quantised scores: log probabilities and back-offs in turn, from order 2.
func (f *File) readScoreTables(at uint64) (tables [][]float32, end uint64, err error) {
	settings := f.read(at, 3)
	version, widths := settings[0], settings[1:]
	switch {
	case at+8 > f.size:
		return nil, 0, f.require(at + 8)
	case version != 2:
		return nil, 0, f.errorf("this KenLM file has version %d of quantisation, and only 2 can be read", version)
	case min(widths[0], widths[1]) < 1 || max(widths[0], widths[1]) > maxScoreBits:
		return nil, 0, f.damaged("its scores have %d and %d bits", widths[0], widths[1])
	}
	at += 8
	w := window{file: f}
	for i := range 2*len(f.Counts) - 3 {
		if err := f.require(at + 4<<widths[i%2]); err != nil {
			return nil, 0, err
		}
		table := make([]float32, 1<<widths[i%2])
		for j := range table {
			table[j] = w.float(at)
			at += 4
		}
		tables = append(tables, table)
	}
	return tables, at, nil
}

// inlineBits returns how many bits of a pointer stay in the entries. KenLM cuts off
// as many as make the level smallest, up to a limit, and the file does not say how many.
func inlineBits(entries uint64, largest int, mostCut uint64) uint64 {
	full := bitsFor(largest)
	size := func(inline uint64) uint64 { return entries*inline + 64*(uint64(largest)>>inline) }
	best := full
	for cut := range min(full, mostCut) + 1 {
		if size(full-cut) < size(best) {
			best = full - cut
		}
	}
	return best
}

// EachNGram visits all n-grams of a trie, order by order. The words live until the next visit.
func (f *File) EachNGram(ctx context.Context, visit func(words []uint32, logProb, backoff float32) error) error {
	for order := 1; order <= len(f.levels); order++ {
		w := walk{file: f, ctx: ctx, words: make([]uint32, order), visit: visit}
		for _, l := range f.levels[:order] {
			w.cursors = append(w.cursors, cursor{level: l, entries: window{file: f}, highs: window{file: f}})
		}
		if err := w.descend(0, f.levels[0].count); err != nil {
			return err
		}
		if c := &w.cursors[order-1]; c.next != c.count {
			return f.damaged("its header promises %d %d-grams, but its pointers reach %d", c.count, order, c.next)
		}
	}
	return f.readErr
}

// cursor reads the entries of a level in their order.
type cursor struct {
	level
	entries, highs window
	next           uint64 // the entry to be read next
	high           uint64 // the high bits of the last pointer read
}

func (c *cursor) number(entry uint64, f *field) uint64 {
	return c.entries.bits(c.start+entry*c.width+f.at, f.width)
}

func (c *cursor) score(entry uint64, f *field) float32 {
	code := c.number(entry, f)
	switch {
	case f.values != nil:
		return f.values[code]
	case f.width == 31:
		code |= 1 << 31
	}
	return math.Float32frombits(uint32(code))
}

// pointerOf must be given rising entries.
func (c *cursor) pointerOf(entry uint64) uint64 {
	for 8*(c.high+1) < c.highStarts.size && c.highs.uint64(c.highStarts.start+8*(c.high+1)) <= entry {
		c.high++
	}
	return c.high<<c.pointer.width | c.number(entry, &c.pointer)
}

// walk visits the n-grams of one order, depth first.
type walk struct {
	file    *File
	ctx     context.Context
	cursors []cursor
	words   []uint32
	visit   func(words []uint32, logProb, backoff float32) error
}

// descend goes through the entries of a level from its cursor up to end, which have one parent.
func (w *walk) descend(depth int, end uint64) error {
	c := &w.cursors[depth]
	if end < c.next || end > c.count {
		return w.file.damaged("a pointer to its %d-grams is out of order", depth+1)
	}
	for lowest := uint64(0); c.next < end; c.next++ {
		word := c.next
		if depth > 0 {
			word = c.number(c.next, &c.word)
		}
		if word < lowest || word >= uint64(len(w.file.Words)) {
			return w.file.damaged("a word of a %d-gram is out of order", depth+1)
		}
		w.words[len(w.words)-1-depth], lowest = uint32(word), word+1
		var err error
		if depth+1 < len(w.cursors) {
			err = w.descend(depth+1, c.pointerOf(c.next+1))
		} else {
			err = w.emit(c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) emit(c *cursor) error {
	logProb, backoff := c.score(c.next, &c.logProb), c.score(c.next, &c.backoff)
	if !isFinite(max(logProb, 0)) || !isFinite(backoff) {
		return w.file.damaged("a score of a %d-gram is not a number", len(w.words))
	}
	if c.next%windowSize == 0 && w.ctx.Err() != nil {
		return w.ctx.Err()
	}
	return w.visit(w.words, logProb, backoff)
}
