package learnt

import (
	"slices"

	"github.com/stele-mt/stele/grammar"
)

// span is the words from start up to end. The zero value is none.
type span struct{ start, end int }

func (s span) size() int { return s.end - s.start }

func (s span) holds(position int) bool { return s.start <= position && position < s.end }

// phrase is a rule as it stands in a learnt pair. It may have one gap.
type phrase struct {
	pair                 uint32
	source, target       span
	sourceGap, targetGap span
}

// project returns the words of to that translate some words of from, if no link leads out of the two spans.
// At an edge of both sentences that takes in the words without links.
func project(from, to sentence, s span) (t span, ok bool) {
	t = span{len(to.words), 0}
	for _, l := range from.links[s.start:s.end] {
		if first, end := l.span(); l != 0 {
			t = span{min(t.start, first), max(t.end, end)}
		}
	}
	if t.size() <= 0 {
		return span{}, false
	}
	for _, l := range to.links[t.start:t.end] {
		if first, end := l.span(); l != 0 && (first < s.start || end > s.end) {
			return span{}, false
		}
	}
	isLinked := func(l links) bool { return l != 0 }
	if s.start == 0 && !slices.ContainsFunc(to.links[:t.start], isLinked) {
		t.start = 0
	}
	if s.end == len(from.words) && !slices.ContainsFunc(to.links[t.end:], isLinked) {
		t.end = len(to.words)
	}
	return t, true
}

// extract returns the rule for some source words of a pair, with those in gap left open.
func (x *index) extract(pair uint32, source, gap span) (p phrase, ok bool) {
	from, to := x.source.of(pair), x.target.of(pair)
	p = phrase{pair: pair, source: source, sourceGap: gap}
	p.target, ok = project(from, to, source)
	if ok && gap.size() > 0 {
		p.targetGap, ok = project(from, to, gap)
		ok = ok && p.targetGap.size() < p.target.size() && p.target.holds(p.targetGap.start) && p.target.holds(p.targetGap.end-1)
		// A word with no link beside the gap may well belong to what filled it.
		isLoose := func(j int) bool { return p.target.holds(j) && to.links[j] == 0 }
		ok = ok && !isLoose(p.targetGap.start-1) && !isLoose(p.targetGap.end)
	}
	return p, ok
}

func (x *index) targetOf(p *phrase) []uint32 {
	return x.target.of(p.pair).words[p.target.start:p.target.end]
}

// unlinked counts the words of a span that have no link, leaving out a gap.
func (s sentence) unlinked(within, gap span) (count int) {
	for i := within.start; i < within.end; i++ {
		if s.links[i] == 0 && !gap.holds(i) {
			count++
		}
	}
	return count
}

// placeIn returns the place of a word in the side of a rule, where a gap is one symbol.
func placeIn(side, gap span, position int) uint16 {
	if gap.size() > 0 && position >= gap.end {
		position -= gap.size() - 1
	}
	return uint16(position - side.start)
}

// fill sets the target and the links of a rule. symbol numbers a word.
func (x *index) fill(rule *grammar.Rule, p *phrase, symbol func(spelling []byte) grammar.Symbol) {
	to := x.target.of(p.pair)
	for j := p.target.start; j < p.target.end; j++ {
		if p.targetGap.holds(j) {
			rule.Target, rule.Gaps, j = append(rule.Target, grammar.Gap(0)), append(rule.Gaps, grammar.X), p.targetGap.end-1
			continue
		}
		for i, end := to.links[j].span(); i < end; i++ {
			rule.Links = append(rule.Links, grammar.Link{Source: placeIn(p.source, p.sourceGap, i), Target: uint16(len(rule.Target))})
		}
		rule.Target = append(rule.Target, symbol(x.spelling(to.words[j])))
	}
}
