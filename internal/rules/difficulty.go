package rules

import "math"

// A word's ambiguity is the logarithm of the sum, over its one-word rules, of e to the
// power of the rule's distance below the best. It is 0 if one translation stands out.
const (
	// easyAmbiguity is about that of words between two European languages.
	easyAmbiguity = 0.75
	// doublingsPerUnit keeps the search error level as ambiguity grows, up to mostDoublings.
	doublingsPerUnit = 4.5
	mostDoublings    = 1.8
)

// Difficulty returns how many times a search must double its effort on this sentence to
// err no more than on an easy one. The more evenly its words' translations score, the more
// hypotheses lie just outside a beam, and the likelier that the LM lifts one of them to the top.
func (s *Sentence) Difficulty() float64 {
	c := &s.Chart
	var total float64
	for _, cell := range c.Cells {
		if cell.End-cell.Start == 1 && !cell.IsGoal() && cell.LastMatch > cell.FirstMatch {
			total += s.ambiguity(c.Matches[cell.FirstMatch].Side)
		}
	}
	// A short sentence is taken with a few easy words, as its own say little.
	const priorWords = 5
	excess := (total - easyAmbiguity*float64(len(s.Words))) / float64(len(s.Words)+priorWords)
	return min(max(doublingsPerUnit*excess, 0), mostDoublings)
}

// ambiguity reads the rough scores of a side's first list, and loads no stored rule.
func (s *Sentence) ambiguity(side int32) float64 {
	heads := s.Heads(side)
	if len(heads) == 0 {
		return 0
	}
	r := &s.Rules[heads[0]]
	best, sum := r.Score, 1.0
	for r.Next != 0 {
		r = &s.Rules[r.Next]
		sum += math.Exp(float64(r.Score - best))
	}
	for rest := s.openLists[r.list]; rest.left > 0; {
		l, _ := rest.next()
		sum += math.Exp(float64(l.score() + s.sides[side].score - best))
	}
	return math.Log(sum)
}
