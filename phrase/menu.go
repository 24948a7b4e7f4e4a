package phrase

import (
	"cmp"
	"slices"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/lm"
)

// option is one translation of a span.
type option struct {
	score     float32 // out of context
	ceiling   float32 // the most that it or a later option of its span scores, reordering included
	fragment  lm.Fragment
	rule      int32
	state     feature.State
	lookahead float32 // what the next phrase is expected to gain from following it
	turns
}

// span is a run of words, counted from 0, that has options.
type span struct {
	start, end  int32
	first, last int32   // a half-open range of menu.optionList, best first
	estimate    float32 // of its best option, if it is translated in order
	hash        uint64  // the sum of a random number for each word
}

func (sp *span) words() feature.Span { return feature.Span{Start: int16(sp.start), End: int16(sp.end)} }

// menu holds all that can be done with the words of one sentence.
type menu struct {
	optionList []option // option 0 stands before the first phrase
	spans      []span   // by start, then by end
	spansAt    []int32  // for each word, the first span that starts there or later
	cells      []chart.Cell
	ranked     []uint64
}

func (s *Search) gatherOptions() {
	s.cells = slices.DeleteFunc(append(s.cells[:0], s.sentence.Chart.Cells...), chart.Cell.IsGoal)
	slices.SortFunc(s.cells, func(a, b chart.Cell) int { return int(cmp.Or(a.Start-b.Start, a.End-b.End)) })
	s.optionList, s.spans, s.spansAt = append(s.optionList[:0], option{}), s.spans[:0], s.spansAt[:0]
	for _, cell := range s.cells {
		for int32(len(s.spansAt)) < cell.Start {
			s.spansAt = append(s.spansAt, int32(len(s.spans)))
		}
		s.addSpan(cell)
	}
	for int32(len(s.spansAt)) <= s.words {
		s.spansAt = append(s.spansAt, int32(len(s.spans)))
	}
}

// addSpan merges the rules of a cell, which may come from several tables.
func (s *Search) addSpan(cell chart.Cell) {
	sentence, ranked, best := s.sentence, s.ranked[:0], impossible
	for _, match := range sentence.Chart.Matches[cell.FirstMatch:cell.LastMatch] {
		for _, rule := range sentence.Heads(match.Side) {
			for rule != 0 && best-sentence.Rules[rule].Score <= s.budget.optionReach {
				r := sentence.Load(rule)
				best, ranked = max(best, r.Score), append(ranked, chart.Priority(r.Score, rule))
				rule = r.Next
			}
		}
	}
	s.ranked = ranked
	if len(ranked) == 0 {
		return
	}
	slices.Reverse(ranked)
	slices.Sort(ranked)
	sp := span{start: cell.Start - 1, end: cell.End - 1, first: int32(len(s.optionList))}
	sp.last, sp.hash = sp.first+int32(len(ranked)), scramble(uint64(sp.end))-scramble(uint64(sp.start))
	s.optionList = append(s.optionList, make([]option, len(ranked))...)
	for i, priority := range ranked {
		rule := chart.IDOf(priority)
		r, o := &sentence.Rules[rule], &s.optionList[sp.last-1-int32(i)]
		o.score, o.fragment, o.rule = r.Score+s.distortion.PerPhrase, sentence.Parts[r.Parts], rule
		s.weighTurns(&o.turns, rule)
		if s.stateful {
			var change float32
			o.state, change = sentence.Features.Apply(sentence.Application(rule, sp.words()))
			o.score += change
		}
	}
	s.spans = append(s.spans, sp)
}

// scramble is the finaliser of SplitMix64.
func scramble(x uint64) uint64 {
	x = (x + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (s *Search) spansFrom(start int32) (first, last int32) {
	return s.spansAt[start], s.spansAt[start+1]
}
