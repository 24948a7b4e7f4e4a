package score

import (
	"cmp"
	"slices"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
)

// Link aligns an input word with an output word, by their positions from 0.
type Link struct {
	Source int `json:"source"`
	Target int `json:"target"`
}

// Tree is a synchronous derivation: a rule, and the trees that fill its gaps.
type Tree struct {
	Label string `json:"label"`
	// Start and End delimit the input words that it covers, as a half-open range.
	Start int `json:"start"`
	End   int `json:"end"`
	// Source and Target are the two sides of the rule.
	Source []Element `json:"source"`
	Target []Element `json:"target"`
	// Children fill the gaps, in source order.
	Children []*Tree `json:"children,omitempty"`
}

// Element is a word of a rule or, if Gap is not 0, a gap.
type Element struct {
	Word  string `json:"word,omitempty"`
	Gap   int    `json:"gap,omitempty"`   // 1 + the index of its filler among the children
	Label string `json:"label,omitempty"` // of the gap, which under soft matching need not be its filler's
}

// eachSource calls visit for each source symbol of the first step, with its
// position in the chart, and either the index of its gap or -1 and its word. A marker has none.
func (s *Sentence) eachSource(steps []chart.Step, visit func(position int32, gap int, word string)) {
	gap, arcs := 0, s.arcsOf(s.Chart.Sides[s.Rules[steps[0].Rule].Side])
	for position := steps[0].Start; position < steps[0].End; {
		switch {
		case gap < int(steps[0].Arity) && filler(steps, gap)[0].Start == position:
			visit(position, gap, "")
			position, gap = filler(steps, gap)[0].End, gap+1
		case position == 0 || int(position) > len(s.Words):
			visit(position, -1, "")
			position++
		case len(arcs) > 0:
			visit(position, -1, arcs[0].Word)
			position, arcs = int32(arcs[0].End+1), arcs[1:]
		default:
			visit(position, -1, s.Words[position-1])
			position++
		}
	}
}

// Links returns the word links of a derivation, in order.
func (s *Sentence) Links(steps []chart.Step) []Link {
	links, _ := s.appendLinks([]Link{}, steps, 0)
	slices.SortFunc(links, func(a, b Link) int { return cmp.Or(a.Source-b.Source, a.Target-b.Target) })
	return slices.Compact(links)
}

// appendLinks takes the number of output words before the subtree, and returns the number after it.
func (s *Sentence) appendLinks(links []Link, steps []chart.Step, written int) ([]Link, int) {
	var storage [16]int32
	positions := storage[:0]
	s.eachSource(steps, func(position int32, _ int, _ string) { positions = append(positions, position) })
	d := *s.detailOf(steps[0].Rule)
	for t, symbol := range s.Target(steps[0].Rule) {
		if symbol.IsGap() {
			links, written = s.appendLinks(links, filler(steps, symbol.GapIndex()), written)
		}
		if symbol < 0 {
			continue
		}
		for _, link := range s.links[d.links[0]:d.links[1]] {
			if int(link.Target) != t || int(link.Source) >= len(positions) {
				continue
			}
			if word := int(positions[link.Source]) - 1; word >= 0 && word < len(s.Words) {
				links = append(links, Link{word, written})
			}
		}
		written++
	}
	return links, written
}

// Tree returns a derivation as a tree. The sentence markers are left out, and
// with them any rule that does no more than add one.
func (s *Sentence) Tree(steps []chart.Step) *Tree {
	r := &s.Rules[steps[0].Rule]
	t := &Tree{
		Label: s.Labels.Name(int32(r.LHS)), Source: []Element{}, Target: []Element{},
		Start: max(int(steps[0].Start)-1, 0), End: min(int(steps[0].End)-1, len(s.Words)),
	}
	gaps := make([]Element, r.Arity) // the zero Element for one that is left out
	s.eachSource(steps, func(_ int32, gap int, word string) {
		if gap < 0 {
			if word != "" {
				t.Source = append(t.Source, Element{Word: word})
			}
		} else if child := s.Tree(filler(steps, gap)); len(child.Source)+len(child.Target) > 0 {
			t.Children = append(t.Children, child)
			gaps[gap] = Element{Gap: len(t.Children), Label: s.Labels.Name(int32(s.GapsOf(r)[gap]))}
			t.Source = append(t.Source, gaps[gap])
		}
	})
	for _, symbol := range s.Target(steps[0].Rule) {
		if symbol >= 0 {
			t.Target = append(t.Target, Element{Word: string(s.spellingOf(symbol))})
		} else if symbol.IsGap() && gaps[symbol.GapIndex()].Gap != 0 {
			t.Target = append(t.Target, gaps[symbol.GapIndex()])
		}
	}
	if len(t.Source) == 1 && len(t.Target) == 1 && t.Source[0].Label == grammar.GoalName {
		return t.Children[0]
	}
	return t
}
