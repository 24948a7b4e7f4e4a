package feature

import (
	"math/bits"

	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/lm"
)

// positions is a set of source words. It has room for more than a search takes as one sentence.
type positions [4]uint64

func (p *positions) has(at int) bool { return p[at/64]>>(at%64)&1 != 0 }

func (p *positions) add(at int) { p[at/64] |= 1 << (at % 64) }

func (p *positions) remove(at int) { p[at/64] &^= 1 << (at % 64) }

// countFrom returns the number of members from a position on.
func (p *positions) countFrom(at int) int {
	count := bits.OnesCount64(p[at/64] >> (at % 64))
	for _, word := range p[at/64+1:] {
		count += bits.OnesCount64(word)
	}
	return count
}

// cursor is how far the operations of MosesOperations have come in the source.
type cursor struct {
	at        int // just after the last word covered
	frontier  int // just after the rightmost one
	firstFree int // the leftmost word that is not covered
	covered   positions
	gaps      positions // where the cursor can jump back to
}

func (c *cursor) hash() uint64 {
	key := uint64(c.at)
	for i := range c.covered {
		key = flat.Mix(flat.Mix(key, c.covered[i]), c.gaps[i])
	}
	return key
}

// walk moves a cursor through the steps of a script, and scores all the operations on the way.
type walk struct {
	cursor
	feature *MosesOperations
	context lm.Context
	values  operationValues
}

func (w *walk) emit(operation lm.Word) {
	context, logProb := w.feature.scorer.Score(w.context, operation)
	w.context = context
	w.values[operationLogProb] += logProb
}

// follow takes the steps of a phrase pair that starts at the given source word.
func (w *walk) follow(steps []step, start int) {
	for _, s := range steps {
		if s.kind == targetOnly {
			w.emit(s.operation)
			continue
		}
		if w.moveTo(start + s.source) {
			w.values[gapsMade]++
		}
		w.emit(s.operation)
		if s.kind != continuesCept {
			w.values[gapWidth] += float32(w.at - w.firstFree)
		}
		if s.kind == sourceOnly {
			w.values[untranslatedWords]++
		}
		w.values[gapsOpen] += float32(w.gaps.countFrom(0))
		w.cover()
	}
}

func (w *walk) cover() {
	w.covered.add(w.at)
	w.at++
	w.frontier = max(w.frontier, w.at)
	for w.covered.has(w.firstFree) {
		w.firstFree++
	}
}

// moveTo brings the cursor to a word that is not covered, and reports whether it left a gap.
// From inside a gap, the only way to the right is a jump to the frontier.
func (w *walk) moveTo(word int) (leftGap bool) {
	leaveGap := func() {
		w.emit(w.feature.insertGap)
		w.gaps.add(w.at)
		leftGap = true
	}
	if w.at != word && w.at < w.frontier {
		if !w.covered.has(w.at) {
			leaveGap()
		}
		if w.at < word {
			w.emit(w.feature.forward)
			w.at = w.frontier
		}
	}
	if word < w.at {
		w.at = word
		for w.at > 0 && !w.gaps.has(w.at) {
			w.at--
		}
		w.emit(w.feature.backward[w.gaps.countFrom(w.at)])
		w.gaps.remove(word)
	}
	if w.at < word {
		leaveGap()
		w.at = word
	}
	return leftGap
}
