package phrase

import (
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/flat"
)

// place is how far some hypotheses have come. A gap is a run of untranslated words.
type place struct {
	start, end  int32 // of the last phrase
	coverage    int32 // where it starts in places.coverages
	hash        uint64
	from, to    int32   // the start of the first gap, and the end of the last
	gaps        int32   // their number
	future      float32 // the estimated score of their words
	block       int32   // the top of its stack of blocks, for hierarchical reordering
	chunks      chunkState
	best, worst int32 // of its hypotheses
}

// move leads from a place to another by translating a span.
type move struct {
	place, span int32
	key         uint64  // equal for places that have the same future
	cost        float32 // what it adds to a score, whatever the option
	outlook     float32 // the estimated score of all that is left
	future      float32 // of the new place
	turn        turn
	entry       chunkEntry
}

type places struct {
	placeList  []place
	firstPlace int32 // of the last stack filled
	coverages  []uint64
	stride     int32
	moves      [][]move // by the stack that they lead to
	moveFloor  float32  // what a move must promise
}

func (s *Search) startPlaces() {
	s.stride = s.words/64 + 1
	s.coverages = append(s.coverages[:0], make([]uint64, s.stride)...)
	first := place{to: s.words, gaps: 1, future: s.future(0, s.words), best: 1}
	if s.chunking() {
		first.chunks = s.startChunks()
	}
	s.placeList, s.firstPlace, s.top = append(s.placeList[:0], first), 0, impossible
	for int32(len(s.moves)) <= s.words {
		s.moves = append(s.moves, nil)
	}
	for i := range s.moves {
		s.moves[i] = s.moves[i][:0]
	}
}

func (s *Search) coverageOf(p *place) Coverage { return s.coverages[p.coverage : p.coverage+s.stride] }

// gap is a run of untranslated words.
type gap struct{ start, end int32 }

// findMoves files the moves out of the last stack, which covers the given number of words.
func (s *Search) findMoves(done int32) {
	s.moveFloor = s.top - s.budget.moveReach
	for id := s.firstPlace; id < int32(len(s.placeList)); id++ {
		if s.chunking() {
			s.findChunkMoves(id, done)
		} else {
			s.findPhraseMoves(id, done)
		}
	}
}

// findPhraseMoves allows the jumps within the limit after which the first gap is
// still within it. That gap can then always be translated next, so no hypothesis is stranded.
func (s *Search) findPhraseMoves(id, done int32) {
	p := &s.placeList[id]
	c, reach := s.coverageOf(p), min(p.from+max(s.limit, 1), s.words)
	for g := (gap{start: p.from}); g.start < reach; g.start = c.next(uncovered, g.end, s.words) {
		g.end = c.next(covered, g.start, s.words)
		for start := max(g.start, p.end-s.limit); start < min(g.end, reach) && start <= p.end+s.limit; start++ {
			end := g.end
			if start > p.from {
				end = min(end, reach)
			}
			for span, last := s.spansFrom(start); span < last && s.spans[span].end <= end; span++ {
				m := move{place: id, span: span}
				if s.estimate(&m, g, done) && (start == p.from || s.promise(&m) >= s.moveFloor) {
					s.file(&m, done)
				}
			}
		}
	}
}

// remains returns the bounds and the number of the gaps that are left once a span in the gap g is translated.
func (s *Search) remains(p *place, g gap, sp *span) (from, to, gaps int32) {
	from, to, gaps = p.from, p.to, p.gaps+1
	if sp.start == g.start {
		gaps--
	}
	if sp.end == g.end {
		gaps--
	}
	if sp.start == from {
		from = s.coverageOf(p).next(uncovered, sp.end, s.words)
	}
	if sp.end == to {
		to = s.coverageOf(p).previous(uncovered, sp.start)
	}
	return from, to, gaps
}

// estimate sets the scores of a move into the gap g, and reports whether the rest
// can still be translated. The outlook includes the jumps that the gaps will need
// (Moore and Quirk 2007); without them, hypotheses that put off hard words would crowd a stack.
func (s *Search) estimate(m *move, g gap, done int32) bool {
	p, sp := &s.placeList[m.place], &s.spans[m.span]
	m.cost = s.distortion.PerWord * float32(feature.Jump(p.end, sp.start))
	m.future = p.future - s.future(g.start, g.end) + s.future(g.start, sp.start) + s.future(sp.end, g.end)
	m.outlook = m.future
	from, to, gaps := s.remains(p, g, sp)
	if s.config.FinalJump && gaps == 0 {
		m.cost += s.distortion.PerWord * float32(s.words-sp.end)
	} else if s.config.FinalJump {
		m.outlook += s.distortion.PerWord * float32(s.words-to)
	}
	if gaps > 0 {
		left := s.words - done - (sp.end - sp.start)
		m.outlook += s.jumpCost*float32(gaps-1) + s.distortion.PerWord*float32(feature.Jump(sp.end, from)+to-from-left)
		if sp.end != from {
			m.turn.ahead, m.outlook = 1, m.outlook+s.jumpCost/2
		}
	}
	return m.future > impossible/2
}

// promise returns about the best that a move can come to, before the LM sees its context.
func (s *Search) promise(m *move) float32 {
	return s.hypotheses[s.placeList[m.place].best].promise + m.cost + m.outlook + s.spans[m.span].estimate
}

// file completes a move and adds it to those of its stack.
func (s *Search) file(m *move, done int32) {
	p, sp := &s.placeList[m.place], &s.spans[m.span]
	if s.allows != nil && !s.allows(s.coverageOf(p), int(sp.start), int(sp.end)) {
		return
	}
	// Where a phrase starts matters later only if another can swap with it.
	start := int32(0)
	if s.reorders() {
		c := s.coverageOf(p)
		m.turn.Turn = s.reordering.Orient(p.start, p.end, p.block, sp.start, sp.end, p.start > 0 && c.Has(int(p.start-1)), c.Has(int(p.end)))
		if sp.start > 0 && !c.Has(int(sp.start-1)) {
			start = sp.start
		}
	}
	m.key = flat.Mix(m.key+p.hash+sp.hash, flat.Pair(start, sp.end))
	if s.reordering.Hierarchical {
		m.key = flat.Mix(m.key, s.reordering.Merged(p.block, sp.start, sp.end).Hash)
	}
	if s.stateful { // such features see the span of the last phrase
		m.key = flat.Mix(m.key, uint64(sp.start))
	}
	done += sp.end - sp.start
	if done == s.words {
		m.key, m.outlook = 0, 0
	}
	s.moves[done] = append(s.moves[done], *m)
}

// addPlace adds the place that a move leads to.
func (s *Search) addPlace(m *move) int32 {
	p, sp := &s.placeList[m.place], &s.spans[m.span]
	next := place{start: sp.start, end: sp.end, coverage: int32(len(s.coverages)), block: s.reordering.Push(p.block, sp.start, sp.end)}
	c := s.coverageOf(p)
	for _, word := range c {
		s.coverages = append(s.coverages, word)
	}
	s.coverageOf(&next).add(sp.start, sp.end)
	next.hash, next.future = p.hash+sp.hash, m.future
	next.from, next.to, next.gaps = s.remains(p, gap{c.previous(covered, sp.start), c.next(covered, sp.end, s.words)}, sp)
	if s.chunking() {
		next.chunks = s.chunksAfter(p, m.entry, sp)
	}
	s.placeList = append(s.placeList, next)
	return int32(len(s.placeList) - 1)
}
