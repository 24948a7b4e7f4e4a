package align

import "github.com/stele-mt/stele/internal/flat"

// linkThreshold is the least mean of its two posteriors that a link needs. It
// is low because unlinked words multiply the rules that a corpus yields.
const linkThreshold = 0.01

// direction explains each word of one sentence, the emitted one, by a word of
// the other, the given one, or by none.
type direction struct {
	// cells has a row for each emitted word and a column for each given word.
	// infer turns their counts into the posterior probabilities of their links.
	cells []float32
	scale []float32 // by given word, what turns its counts into probabilities
	null  []float32 // by emitted word, its probability of coming from no word

	diagonal diagonal
	hmm      hmm
}

func (d *direction) row(emitted int) []float32 {
	return d.cells[emitted*len(d.scale):][:len(d.scale)]
}

func (d *direction) infer(jumps []float32) {
	if jumps == nil {
		d.diagonal.infer(d)
	} else {
		d.hmm.infer(d, jumps, hmmBeam)
	}
}

// worker is the memory of one goroutine.
type worker struct {
	weights []float32 // by target class
	sums    []int64   // by target class
	buffer  rowBuffer
	row     row

	strips  [][]float32 // the current pair's cells in its block
	forward direction   // emits the target
	reverse direction   // emits the source

	bestSource, bestTarget []int
	grid                   grid
}

func (w *worker) load(b *block, pair blockPair, source, target *classified) {
	forward, reverse := &w.forward, &w.reverse
	forward.scale, reverse.null = source.parameters(pair.index, forward.scale[:0], reverse.null[:0])
	reverse.scale, forward.null = target.parameters(pair.index, reverse.scale[:0], forward.null[:0])
	sources, targets := len(forward.scale), len(reverse.scale)
	forward.cells, reverse.cells = flat.Resized(forward.cells, sources*targets), flat.Resized(reverse.cells, sources*targets)
	w.strips = w.strips[:0]
	for i, at := range b.stripAt[pair.source.start:pair.source.end] {
		w.strips = append(w.strips, b.cells[at:][:targets])
		copy(reverse.row(i), w.strips[i])
	}
	transposed := forward.cells
	for i := range sources {
		for j, count := range reverse.row(i) {
			transposed[j*sources+i] = count
		}
	}
}

func (c *classified) parameters(pair int, scales, nulls []float32) ([]float32, []float32) {
	for _, word := range c.Sentence(pair) {
		scale, null := c.side.parameters(c.class[word])
		scales, nulls = append(scales, scale), append(nulls, null)
	}
	return scales, nulls
}

// agree leaves in the pair's cells the probability that both directions choose each link.
func (w *worker) agree(int) {
	forward, sources := w.forward.cells, len(w.strips)
	for i, strip := range w.strips {
		for j, reverse := range w.reverse.row(i)[:len(strip)] {
			strip[j] = reverse * forward[j*sources+i]
		}
	}
}

// bestLinks returns the source position of each target word and the target
// position of each source word, with -1 for a word that has no likely link.
func (w *worker) bestLinks() (forward, reverse []int) {
	w.bestSource = w.forward.appendBest(w.bestSource[:0], &w.reverse)
	w.bestTarget = w.reverse.appendBest(w.bestTarget[:0], &w.forward)
	return w.bestSource, w.bestTarget
}

func (d *direction) appendBest(positions []int, opposite *direction) []int {
	for emitted := range d.null {
		best, highest := -1, float32(linkThreshold)
		for given, own := range d.row(emitted) {
			if belief := (own + opposite.row(given)[emitted]) / 2; belief > highest {
				best, highest = given, belief
			}
		}
		positions = append(positions, best)
	}
	return positions
}
