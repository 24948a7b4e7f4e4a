package align

import "github.com/stele-mt/stele/internal/flat"

// The bounds on the cells held at once. Every block reads the table, so small ones are slow.
const (
	minBlockCells = 1 << 20
	maxBlockCells = 32 << 20
)

// negligible is the expected count below which a cell is not collected. It
// keeps most chance co-occurrences out of the table.
const negligible = 1e-4

// block holds one cell for each source word and target word of a run of pairs.
//
// A strip is the cells of one source token, one for each word of the target
// sentence. Strips are stored by source class, so a class's row of the table is
// spread out once over an array indexed by target class, and then serves all its
// cells with no search. Counts return the same way. One goroutine handles a
// class, in the order of the text, so no row depends on the number of threads.
type block struct {
	pairs []blockPair
	cells []float32

	targets []int32 // the classes of all target tokens
	stripAt []int32 // by source token, where its strip starts in cells

	strips     []span  // each strip's target sentence, sorted by source class
	firstStrip []int32 // by source class
	firstCell  []int32 // by source class
}

type span struct{ start, end int32 }

type blockPair struct {
	index          int  // in the text
	source, target span // in stripAt and targets
}

// load lays out as many of pairs as fit in limit cells, and at least one.
func (b *block) load(source, target *classified, pairs []int, limit int) {
	classes := source.classCount()
	b.pairs, b.targets = b.pairs[:0], b.targets[:0]
	b.firstStrip, b.firstCell = flat.Zeroed(b.firstStrip, classes+2), flat.Zeroed(b.firstCell, classes+2)
	cells, tokens := 0, 0
	for _, index := range pairs {
		from, to := source.Sentence(index), target.Sentence(index)
		if cells > 0 && cells+len(from)*len(to) > limit {
			break
		}
		b.pairs = append(b.pairs, blockPair{
			index:  index,
			source: span{int32(tokens), int32(tokens + len(from))},
			target: span{int32(len(b.targets)), int32(len(b.targets) + len(to))},
		})
		cells += len(from) * len(to)
		tokens += len(from)
		for _, word := range to {
			b.targets = append(b.targets, target.class[word])
		}
		for _, word := range from {
			b.firstStrip[source.class[word]+2]++
			b.firstCell[source.class[word]+2] += int32(len(to))
		}
	}
	if len(b.pairs) < len(pairs) {
		cells = max(cells, limit) // one allocation serves all blocks
	}
	b.cells, b.strips, b.stripAt = flat.Resized(b.cells, cells), flat.Resized(b.strips, tokens), b.stripAt[:0]

	// A counting sort: place c+1 starts as the start of class c, and ends as
	// the start of class c+1.
	for place := 2; place < classes+2; place++ {
		b.firstStrip[place] += b.firstStrip[place-1]
		b.firstCell[place] += b.firstCell[place-1]
	}
	for _, pair := range b.pairs {
		for _, word := range source.Sentence(pair.index) {
			place := source.class[word] + 1
			b.strips[b.firstStrip[place]] = pair.target
			b.stripAt = append(b.stripAt, b.firstCell[place])
			b.firstStrip[place]++
			b.firstCell[place] += pair.target.end - pair.target.start
		}
	}
}

// of returns the strips of a source class, and their cells end to end.
func (b *block) of(class int) ([]span, []float32) {
	return b.strips[b.firstStrip[class]:b.firstStrip[class+1]], b.cells[b.firstCell[class]:b.firstCell[class+1]]
}

func (b *block) has(class int) bool { return b.firstStrip[class] < b.firstStrip[class+1] }

// fill sets the cells of a source class from its row. byTarget is all zero
// before and after.
func (b *block) fill(class int, counts row, twin int32, floor float32, byTarget []float32) {
	strips, cells := b.of(class)
	for _, e := range counts {
		byTarget[e.target] = e.count()
	}
	if twin >= 0 {
		byTarget[twin] += sameSpelling
	}
	for _, strip := range strips {
		targets := b.targets[strip.start:strip.end]
		out := cells[:len(targets)]
		for j, target := range targets {
			out[j] = byTarget[target] + floor
		}
		cells = cells[len(targets):]
	}
	for _, e := range counts {
		byTarget[e.target] = 0
	}
	if twin >= 0 {
		byTarget[twin] = 0
	}
}

// collect adds the cells of a source class to its row. byTarget is all zero
// before and after.
func (b *block) collect(class int, counts row, byTarget []int64) row {
	strips, cells := b.of(class)
	for _, e := range counts {
		byTarget[e.target] = e.sum()
	}
	for _, strip := range strips {
		targets := b.targets[strip.start:strip.end]
		for j, count := range cells[:len(targets)] {
			if count < negligible {
				continue
			}
			target := targets[j]
			if byTarget[target] == 0 {
				counts = append(counts, entry{target: target})
			}
			byTarget[target] += fixed(count)
		}
		cells = cells[len(targets):]
	}
	for i, e := range counts {
		counts[i] = newEntry(e.target, byTarget[e.target])
		byTarget[e.target] = 0
	}
	return counts
}
