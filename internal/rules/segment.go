package rules

import (
	"maps"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/trie"
)

// segment is the Source of the grammar that a line names for itself. Its rules
// have the span limit of the model's first grammar.
type segment struct{}

// Offer implements Source. It adds the grammar's labels to the sentence's.
func (segment) Offer(s *Sentence) Offer {
	g := s.Extras.Grammar
	if g == nil {
		return Offer{}
	}
	for _, name := range g.Labels.All()[grammar.X+1:] {
		if _, known := s.Labels.ID(name); !known && s.Labels == &s.Model.Labels {
			s.Labels = s.Labels.Clone()
		}
		s.Labels.Add(name)
		s.Labeled = true
	}
	if side, ok := g.Trie.Find([]trie.Symbol{grammar.GapKey}); ok {
		unary := maps.Clone(s.Model.Unary)
		for _, rule := range g.Sides[side] {
			unary[s.Label(g.Labels.Name(int32(rule.LHS)))] = true
		}
		s.UnaryDepth = len(unary)
	}
	return Offer{Trie: &g.Trie, Limits: chart.Limits{MaxSpan: s.grammars[0].offer.MaxSpan}, Key: func(word string) trie.Symbol {
		if id, ok := g.Source.ID(word); ok {
			return grammar.WordKey(grammar.Symbol(id))
		}
		return chart.NoKey
	}}
}

// List implements Source.
func (segment) List(side chart.Side, list *List) {
	s := list.Sentence
	g := s.Extras.Grammar
	list.Limit = s.Options.TableLimit
	for _, read := range g.Sides[side.ID] {
		rule := &grammar.Rule{LHS: s.Label(g.Labels.Name(int32(read.LHS))), Links: read.Links}
		for _, label := range read.Gaps {
			rule.Gaps = append(rule.Gaps, s.Label(g.Labels.Name(int32(label))))
		}
		for _, symbol := range read.Target {
			if symbol >= 0 {
				symbol = s.Lexicon.Symbol(g.Target.Name(int32(symbol)))
			}
			rule.Target = append(rule.Target, symbol)
		}
		for _, f := range read.Features {
			rule.Features = append(rule.Features, list.Value(g.Features.Name(f.ID), float64(f.Value)))
		}
		list.Add(rule)
	}
}
