package phrase

import (
	"math"
	"slices"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/flat"
)

// Dynamic chunking cuts the sentence into chunks as it translates. Each chunk is
// translated in order and to its end, and the distortion limit counts chunks, so
// a verb can pass a clause of any length in one step.
//
// Chunking and translating could interleave in many ways with one outcome. The
// search takes the way that decides each boundary last: a phrase either goes on
// with the open chunk, or closes it and opens another. A jump fixes how many chunks
// it passes, which is all that distortion needs, and leaves where they are cut
// until they are translated. So hypotheses recombine if they agree on the chunking
// of the untranslated words as far as that is decided, and a stack does not fill up
// with one translation under many chunkings.

// anyCount is the number of chunks in the gap that reaches the end of the sentence.
const anyCount = math.MaxInt16

// chunkGap is a gap with the chunks that start in it. The open chunk may take
// some words of the gap that follows it, so that gap's count can be 0.
type chunkGap struct {
	gap
	first, count int32 // chunks count from 1, in source order
}

// chunkState is what chunking adds to a place.
type chunkState struct {
	gaps, endGaps int32 // a half-open range of chunker.gaps
	open, start   int32 // the number of the open chunk, and its first word
}

// chunkEntry is what chunking adds to a move.
type chunkEntry struct {
	opens  bool
	passed int16 // the chunks of the gap that lie before the one that it opens
}

// chunker holds the scores of a sentence's boundaries. Boundary j lies before word j.
type chunker struct {
	gains      []float32 // of cutting at a boundary rather than not, the chunk penalty included
	freeGains  []float32 // the sum of the positive gains from a boundary on
	bestGains  flat.Table
	jumpWeight float32
	maxWords   int32
	gaps       []chunkGap
	sorted     []float32
}

// scoreBoundaries takes a sentence without cuts as the baseline, which adds the same to every derivation.
func (s *Search) scoreBoundaries() {
	c, config := &s.chunker, s.config.Chunks
	c.jumpWeight, c.maxWords = s.chunks.PerJump, int32(min(config.MaxWords, int(s.words)))
	c.gains = append(c.gains[:0], make([]float32, s.words+1)...)
	c.freeGains = append(c.freeGains[:0], make([]float32, s.words+2)...)
	for j := s.words - 1; j > 0; j-- {
		c.gains[j] = s.chunks.Gain(j)
		c.freeGains[j] = c.freeGains[j+1] + max(c.gains[j], 0)
	}
	c.bestGains.Clear()
}

func (s *Search) startChunks() chunkState {
	s.chunker.gaps = append(s.chunker.gaps[:0], chunkGap{gap{0, s.words}, 1, anyCount})
	return chunkState{endGaps: 1}
}

func (s *Search) findChunkMoves(id, done int32) {
	p := &s.placeList[id]
	state, cost := p.chunks, float32(0)
	for at := state.gaps; at < state.endGaps; at++ {
		if g := s.chunker.gaps[at]; g.start == p.end && done > 0 {
			s.offerChunkMoves(move{place: id}, g, p.end, state.start, 0, done)
			cost = s.chunker.gains[p.end]
			if g.count == 0 {
				return
			}
		}
	}
	// Most of the many jumps can be refused by what they lose against the place's own estimate.
	outlook, _ := s.chunker.outlook(state, p.end)
	hope := s.hypotheses[p.best].promise + p.future + outlook + s.jumpCost*float32(p.gaps)
	earliest := s.chunker.gaps[state.gaps].first
	for at := state.gaps; at < state.endGaps; at++ {
		g := s.chunker.gaps[at]
		for passed := int32(0); passed < min(g.count, g.end-g.start); passed++ {
			chunk := g.first + passed
			if chunk > earliest && chunk+1-earliest > s.limit {
				return
			}
			jump := feature.Jump(chunk, state.open+1)
			if jump > s.limit {
				continue
			}
			m, cost := move{place: id, entry: chunkEntry{true, int16(passed)}}, cost+s.chunker.jumpWeight*float32(jump)
			if passed == 0 {
				s.offerChunkMoves(m, g, g.start, g.start, cost, done)
				continue
			}
			for start := g.start + passed; start < g.end; start++ {
				there, back := feature.Jump(p.end, start), start+1-p.from
				slack := hope + s.distortion.PerWord*float32(there+back) + 2*s.chunker.jumpWeight*float32(passed) - (s.top - s.budget.beam)
				if slack < 0 && start >= p.end && s.distortion.PerWord <= 0 {
					break
				}
				if slack >= s.chunker.cutLoss(g, passed, start) {
					s.offerChunkMoves(m, g, start, start, cost+s.chunker.gains[start], done)
				}
			}
		}
	}
}

// cutLoss returns what it costs to cut the end of the sentence into so many chunks
// before start, where the best cuts of any number were expected.
func (c *chunker) cutLoss(g chunkGap, passed, start int32) float32 {
	if g.count != anyCount {
		return 0
	}
	loss := c.freeGains[g.start+1] - c.freeGains[start+1] - c.gains[start]
	if passed > 1 {
		loss -= c.bestCuts(g.start+1, start, passed-1)
	}
	return loss
}

// offerChunkMoves files a move for each span from start that fits in its gap and in a chunk from chunkStart.
func (s *Search) offerChunkMoves(blank move, g chunkGap, start, chunkStart int32, cost float32, done int32) {
	c, p := &s.chunker, &s.placeList[blank.place]
	end := min(g.end, chunkStart+c.maxWords)
	// The moves that go on in the plainest way are never pruned, so that one of them ends the sentence.
	plain := !blank.entry.opens || start == p.from
	for span, last := s.spansFrom(start); span < last && s.spans[span].end <= end; span++ {
		m := blank
		m.span = span
		if !s.estimate(&m, g.gap, done) {
			continue
		}
		m.cost += cost
		state := s.chunksAfter(p, m.entry, &s.spans[span])
		outlook, key := c.outlook(state, s.spans[span].end)
		c.gaps = c.gaps[:state.gaps]
		m.outlook, m.key = m.outlook+outlook, key
		if outlook > impossible/2 && (plain || s.promise(&m) >= s.moveFloor) {
			s.file(&m, done)
		}
	}
}

// chunksAfter returns the state after a span is translated, with its gaps at the end of chunker.gaps.
func (s *Search) chunksAfter(p *place, entry chunkEntry, sp *span) chunkState {
	c, state := &s.chunker, p.chunks
	state.gaps = int32(len(c.gaps))
	for _, g := range c.gaps[p.chunks.gaps:p.chunks.endGaps] {
		if sp.start < g.start || sp.start >= g.end {
			c.gaps = append(c.gaps, g)
			continue
		}
		if passed := int32(entry.passed); entry.opens {
			if passed > 0 {
				c.gaps = append(c.gaps, chunkGap{gap{g.start, sp.start}, g.first, passed})
			}
			state.open, state.start = g.first+passed, sp.start
			g.first = state.open + 1
			if g.count != anyCount {
				g.count -= passed + 1
			}
		}
		// A gap with no words but some chunks stays, for outlook to refuse.
		g.start = sp.end
		if g.start < g.end || g.count > 0 && g.count != anyCount {
			c.gaps = append(c.gaps, g)
		}
	}
	state.endGaps = int32(len(c.gaps))
	return state
}

// outlook returns the estimated score of the chunking and the jumps that are left
// after a phrase that ends at end, and a key that is equal for states with the same future.
func (c *chunker) outlook(state chunkState, end int32) (score float32, key uint64) {
	next := state.open + 1
	for _, g := range c.gaps[state.gaps:state.endGaps] {
		start, boundary, cuts := g.start, g.start+1, g.count-1
		if g.start == end {
			start, boundary, cuts = state.start, g.start, g.count
			if g.end-start > c.maxWords {
				key = flat.Mix(key, uint64(start))
			}
		}
		switch {
		case g.count == anyCount:
			score += c.freeGains[boundary]
		case cuts > g.end-boundary || g.end-start > (cuts+1)*c.maxWords:
			return impossible, 0
		case cuts > 0:
			score += c.bestCuts(boundary, g.end, cuts)
		}
		if g.count > 0 {
			score += c.jumpWeight * float32(feature.Jump(g.first, next))
			next = g.first + g.count
		}
		key = flat.Mix(key, flat.Pair(g.first-state.open, g.count))
	}
	return score, key
}

// bestCuts returns the most that so many cuts gain at the boundaries from first up to end.
func (c *chunker) bestCuts(first, end, cuts int32) float32 {
	key := flat.Pair(first, end<<16|cuts)
	if known := c.bestGains.Get(key); known != 0 {
		return math.Float32frombits(uint32(^known))
	}
	c.sorted = append(c.sorted[:0], c.gains[first:end]...)
	slices.Sort(c.sorted)
	var sum float32
	for _, gain := range c.sorted[end-first-cuts:] {
		sum += gain
	}
	*c.bestGains.At(key) = ^int32(math.Float32bits(sum))
	return sum
}
