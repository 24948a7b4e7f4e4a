package extract

import (
	"math"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/label"
)

// span is the words from start up to, but not including, end.
type span struct{ start, end int32 }

func (s span) len() int32               { return s.end - s.start }
func (s span) holds(other span) bool    { return s.start <= other.start && other.end <= s.end }
func (s span) overlaps(other span) bool { return s.start < other.end && other.start < s.end }
func (s span) union(other span) span    { return span{min(s.start, other.start), max(s.end, other.end)} }
func (s span) empty() bool              { return s.end <= s.start }
func (s span) forLabels() label.Span    { return label.Span{Start: int(s.start), End: int(s.end)} }

// nowhere is the span that adds nothing to a union.
func nowhere() span { return span{math.MaxInt32, 0} }

// phrasePair is one occurrence of a phrase pair.
type phrasePair struct {
	source, target span
	links          int32
	labels         span // in sentencePair.labels
}

// gapSet lists, in source order, the phrase pairs that a rule's gaps replace.
type gapSet struct {
	pairs [MaxGaps]int32
	n     int32
}

// sentencePair finds the phrase pairs of one sentence pair, and the rules that each gives.
type sentencePair struct {
	options *Options
	labeler *label.Worker // nil without labels

	links              []corpus.Link
	firstLink          []int32 // by source position, and one past the end
	toTarget, toSource []span  // by position: the extent of the word's links

	pairs     []phrasePair // by source start, then source end
	firstPair []int32      // by source start and length up to MaxSpan, and one past the end
	labels    []grammar.Label
	gapSets   []gapSet
}

func (s *sentencePair) load(text *corpus.Parallel, n int) {
	sourceLen, targetLen := len(text.Source.Sentence(n)), len(text.Target.Sentence(n))
	s.links = text.Links[n]
	s.toTarget, s.toSource = unlinked(s.toTarget, sourceLen), unlinked(s.toSource, targetLen)
	s.firstLink = append(s.firstLink[:0], make([]int32, sourceLen+1)...)
	for _, link := range s.links {
		i, j := int32(link.Source), int32(link.Target)
		s.toTarget[i] = s.toTarget[i].union(span{j, j + 1})
		s.toSource[j] = s.toSource[j].union(span{i, i + 1})
		s.firstLink[i+1]++
	}
	for i := range sourceLen {
		s.firstLink[i+1] += s.firstLink[i]
	}
	if s.labeler != nil {
		s.labeler.Load(n)
	}
	s.pairs, s.labels = s.pairs[:0], s.labels[:0]
	for start := range int32(sourceLen) {
		s.findPairsFrom(start)
	}
	if s.options.MaxGaps > 0 {
		s.indexPairs(int32(sourceLen))
	}
}

func (s *sentencePair) indexPairs(sourceLen int32) {
	lengths := int32(s.options.MaxSpan)
	s.firstPair = flat.Zeroed(s.firstPair, int(sourceLen*lengths+1))
	for i := range s.pairs {
		source := s.pairs[i].source
		s.firstPair[source.start*lengths+source.len()]++
	}
	var sum int32
	for i, n := range s.firstPair {
		sum += n
		s.firstPair[i] = sum
	}
}

func unlinked(extents []span, n int) []span {
	extents = extents[:0]
	for range n {
		extents = append(extents, nowhere())
	}
	return extents
}

func (s *sentencePair) findPairsFrom(start int32) {
	limit, loose := int32(s.options.MaxSpan), s.options.Loose
	if !loose && s.toTarget[start].empty() {
		return
	}
	core := nowhere()
	for end := start + 1; end <= min(start+limit, int32(len(s.toTarget))); end++ {
		core = core.union(s.toTarget[end-1])
		if core.empty() || !loose && s.toTarget[end-1].empty() {
			continue
		}
		if core.len() > limit {
			return
		}
		source, back := span{start, end}, nowhere()
		for _, extent := range s.toSource[core.start:core.end] {
			back = back.union(extent)
		}
		if !source.holds(back) {
			continue
		}
		widest := core
		if loose {
			widest = s.widen(core, limit)
		}
		for from := widest.start; from <= core.start; from++ {
			for to := core.end; to <= min(widest.end, from+limit); to++ {
				s.addPair(source, span{from, to})
			}
		}
	}
}

// widen adds to a target span the unaligned words that could join it within the limit.
func (s *sentencePair) widen(core span, limit int32) span {
	wide := core
	for wide.start > max(core.end-limit, 0) && s.toSource[wide.start-1].empty() {
		wide.start--
	}
	for wide.end < min(core.start+limit, int32(len(s.toSource))) && s.toSource[wide.end].empty() {
		wide.end++
	}
	return wide
}

func (s *sentencePair) addPair(source, target span) {
	pair := phrasePair{source: source, target: target, links: s.firstLink[source.end] - s.firstLink[source.start]}
	if s.labeler != nil {
		pair.labels.start = int32(len(s.labels))
		s.labels = append(s.labels, s.labeler.Labels(source.forLabels(), target.forLabels())...)
		if pair.labels.end = int32(len(s.labels)); pair.labels.empty() {
			return
		}
	}
	s.pairs = append(s.pairs, pair)
}

// rulesOf returns the gaps of every rule that the pair gives. They live until the next call.
func (s *sentencePair) rulesOf(whole *phrasePair) []gapSet {
	s.gapSets = append(s.gapSets[:0], gapSet{})
	if whole.source.len() > int32(s.options.MaxSourceSymbols) {
		s.gapSets = s.gapSets[:0]
	}
	if s.options.MaxGaps > 0 {
		s.addGaps(whole, &gapSet{}, whole.source.start, int32(s.options.MaxSourceSymbols), whole.links)
	}
	return s.gapSets
}

// addGaps finds the rules that begin with the given gaps and have more. The last of
// those ends at from, where the source side has room for the given number of symbols.
// links counts those outside the gaps.
func (s *sentencePair) addGaps(whole *phrasePair, gaps *gapSet, from, room, links int32) {
	n, end, minGap := gaps.n, whole.source.end, int32(s.options.MinGapWords)
	final := int(n)+1 == s.options.MaxGaps
	first, last := from+min(n, 1), min(from+room-1, end-minGap) // a word must part two gaps
	for start := first; start <= last; start++ {
		left := room - (start - from + 1)
		minEnd := start + minGap
		if final || left < 2 {
			minEnd = max(minEnd, end-left)
		}
		for i := s.firstEnding(start, minEnd); i < s.firstEnding(start, end+1); i++ {
			gap := &s.pairs[i]
			if gap.links >= links || !whole.target.holds(gap.target) || s.overlapsInTarget(gaps, gap) {
				continue
			}
			if end-gap.source.end <= left {
				s.gapSets = append(s.gapSets, *gaps)
				added := &s.gapSets[len(s.gapSets)-1]
				added.pairs[n], added.n = i, n+1
			}
			if !final && left >= 2 && end-gap.source.end > minGap {
				gaps.pairs[n], gaps.n = i, n+1
				s.addGaps(whole, gaps, gap.source.end, left, links-gap.links)
				gaps.n = n
			}
		}
	}
}

// firstEnding returns the first of the pairs from a source start that end at end or later.
func (s *sentencePair) firstEnding(start, end int32) int32 {
	return s.firstPair[start*int32(s.options.MaxSpan-1)+end-1]
}

// overlapsInTarget can hold for loose pairs, which may both claim an unaligned word.
func (s *sentencePair) overlapsInTarget(gaps *gapSet, pair *phrasePair) bool {
	for _, i := range gaps.pairs[:gaps.n] {
		if s.pairs[i].target.overlaps(pair.target) {
			return true
		}
	}
	return false
}

// orientations looks for links at the corners of the pair, as Moses's word-based model does.
func (s *sentencePair) orientations(pair *phrasePair) (back, next orientation) {
	left, right := pair.source.start-1, pair.source.end
	before, after := pair.target.start-1, pair.target.end
	return orient(s.linked(left, before), s.linked(right, before)), orient(s.linked(right, after), s.linked(left, after))
}

func orient(straight, crossed bool) orientation {
	switch {
	case straight == crossed:
		return discontinuous
	case straight:
		return monotone
	default:
		return swap
	}
}

// linked counts the starts of the two sentences as linked, and their ends.
func (s *sentencePair) linked(i, j int32) bool {
	sourceLen, targetLen := int32(len(s.toTarget)), int32(len(s.toSource))
	if i < 0 || i == sourceLen {
		return i < 0 && j < 0 || i == sourceLen && j == targetLen
	}
	return slices.ContainsFunc(s.linksOf(i), func(link corpus.Link) bool { return int32(link.Target) == j })
}

func (s *sentencePair) linksOf(position int32) []corpus.Link {
	return s.links[s.firstLink[position]:s.firstLink[position+1]]
}
