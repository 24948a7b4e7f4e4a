package hrscfg

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/train/label"
)

// span is a source span with all its phrase pairs. Their target sides are the
// aligned core, widened by any of the unaligned words around it.
type span struct {
	start, end         uint8 // in the source
	coreStart, coreEnd uint8
	wideStart, wideEnd uint8
	roles              uint8 // a bit for each
	firstLabel         int32 // in sentence.labels
	labelCount         int32
}

func (s *span) ends() int  { return int(s.wideEnd-s.coreEnd) + 1 }
func (s *span) pairs() int { return (int(s.coreStart-s.wideStart) + 1) * s.ends() }

// pairAt numbers the span's phrase pairs by their target sides, in the order of targets.
func (s *span) pairAt(from, to uint8) int { return int(from-s.wideStart)*s.ends() + int(to-s.coreEnd) }

func (s *span) targets() iter.Seq2[uint8, uint8] {
	return func(yield func(from, to uint8) bool) {
		for from := s.wideStart; from <= s.coreStart; from++ {
			for to := s.coreEnd; to <= s.wideEnd; to++ {
				if !yield(from, to) {
					return
				}
			}
		}
	}
}

// nonterminals returns how many can cover the span.
func (s *span) nonterminals() int { return bits.OnesCount8(s.roles) * int(s.labelCount) }

// roleAt returns the place of a role among the span's.
func (s *span) roleAt(role grammar.Role) int { return bits.OnesCount8(s.roles & (1<<role - 1)) }

// sentence is all that training needs of a sentence pair. Its items are each
// phrase pair of each span, as each of the span's nonterminals, in that order.
type sentence struct {
	spans     []span // narrowest first, so the last is the whole source; none if the pair is skipped
	labels    []int32
	firstItem int // among those of the corpus
}

func (s *sentence) labelsOf(of *span) []int32 { return s.labels[of.firstLabel:][:of.labelCount] }

// appendNonterminals appends those of a span, by role and then by label.
func (s *sentence) appendNonterminals(all []nonterminal, of *span) []nonterminal {
	for role := range grammar.Roles {
		for _, label := range s.labelsOf(of) {
			if of.roles>>role&1 == 1 {
				all = append(all, nonterminalOf(label, role))
			}
		}
	}
	return all
}

// spansOf gathers phrase pairs, as extract.PairFinder lists them, by their source spans.
func spansOf(pairs iter.Seq2[label.Span, label.Span]) []span {
	var spans []span
	for source, target := range pairs {
		start, end, from, to := uint8(source.Start), uint8(source.End), uint8(target.Start), uint8(target.End)
		if n := len(spans); n == 0 || spans[n-1].start != start || spans[n-1].end != end {
			spans = append(spans, span{start: start, end: end, wideStart: from, coreEnd: to})
		}
		last := &spans[len(spans)-1]
		last.coreStart, last.wideEnd = from, to
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.end-a.start, b.end-b.start) })
	return slices.Clone(spans) // with no room to spare, since it is kept
}

// split is a cut of a span into two that have phrase pairs.
type split struct {
	left, right int32 // in sentence.spans
	swap        bool
}

// splitter finds the splits of the spans of one sentence at a time.
type splitter struct {
	spans  []span
	spanAt [MaxWords + 1][MaxWords + 1]int16 // 1 + an index; stale unless that span agrees
	splits []split
}

func (x *splitter) load(spans []span) {
	x.spans = spans
	for i, s := range spans {
		x.spanAt[s.start][s.end] = int16(i + 1)
	}
}

func (x *splitter) find(start, end uint8) (int32, bool) {
	at := int32(x.spanAt[start][end]) - 1
	return at, uint(at) < uint(len(x.spans)) && x.spans[at].start == start && x.spans[at].end == end
}

// splitsOf returns the splits of a span. They live until the next call.
func (x *splitter) splitsOf(whole *span) []split {
	x.splits = x.splits[:0]
	for cut := whole.start + 1; cut < whole.end; cut++ {
		left, hasLeft := x.find(whole.start, cut)
		if right, hasRight := x.find(cut, whole.end); hasLeft && hasRight {
			x.splits = append(x.splits, split{left, right, x.spans[right].coreStart < x.spans[left].coreStart})
		}
	}
	return x.splits
}

// inTarget returns the two parts of a split in target order. The target may be
// cut anywhere between their cores.
func (x *splitter) inTarget(s split) (first, second *span) {
	if s.swap {
		return &x.spans[s.right], &x.spans[s.left]
	}
	return &x.spans[s.left], &x.spans[s.right]
}

// assignRoles makes a span Left or Right if it is that part of some swap, and
// otherwise Plain. No span is a part both of a swap and of a monotone split.
func (x *splitter) assignRoles() {
	for i := range x.spans {
		for _, s := range x.splitsOf(&x.spans[i]) {
			if s.swap {
				x.spans[s.left].roles |= 1 << grammar.Left
				x.spans[s.right].roles |= 1 << grammar.Right
			}
		}
	}
	for i := range x.spans {
		x.spans[i].roles = cmp.Or(x.spans[i].roles, 1<<grammar.Plain)
	}
}

// size returns the number of items, and the most edges that a forest over them can have.
func (x *splitter) size() (items, edges int) {
	for i := range x.spans {
		whole, ways := &x.spans[i], 1
		for _, s := range x.splitsOf(whole) {
			first, second := x.inTarget(s)
			ways += (int(second.coreStart-first.coreEnd) + 1) * int(first.labelCount) * int(second.labelCount)
		}
		own := whole.pairs() * whole.nonterminals()
		items, edges = items+own, edges+own*ways
	}
	return items, edges
}
