package rules

import (
	"slices"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/model"
)

// given is the Source of the translations that markup or a glossary gives for spans.
// Each input.Choice is a side and, unless it is inclusive, a claim on its words.
type given struct{ anchors []chart.Anchor }

// Offer implements Source.
func (g *given) Offer(s *Sentence) Offer {
	g.anchors = g.anchors[:0]
	for i, choice := range s.Extras.Choices {
		anchor := chart.Anchor{Start: choice.Start + 1, End: choice.End + 1, ID: grammar.Side(i)}
		g.anchors = append(g.anchors, anchor)
		if choice.Policy != input.Inclusive {
			s.Chart.Claims = append(s.Chart.Claims, chart.Claim{Anchor: anchor, Exclusive: choice.Policy != input.Constraint})
		}
	}
	return Offer{Anchors: g.anchors}
}

// List implements Source. It links each word of the span to each word of a translation.
func (g *given) List(side chart.Side, list *List) {
	s := list.Sentence
	choice, features := &s.Extras.Choices[side.ID], s.Model.Config.Input.MarkupFeatures
	if len(features) == 0 {
		features = []string{model.InputProbability}
	}
	for _, t := range choice.Translations {
		rule := &grammar.Rule{LHS: s.Label(t.Label), Target: s.Lexicon.Symbols(t.Words)}
		for _, name := range features {
			rule.Features = append(rule.Features, list.Value(name, t.LogProb/float64(len(features))))
		}
		rule.Features = append(rule.Features, reorderingOf(s, s.Words[choice.Start:choice.End], rule.Target)...)
		for source := range uint16(choice.End - choice.Start) {
			for target := range uint16(len(t.Words)) {
				rule.Links = append(rule.Links, grammar.Link{Source: source, Target: target})
			}
		}
		list.Add(rule)
	}
}

// reorderingOf returns the reordering values of the stored phrase pair with the given sides, if there is one.
func reorderingOf(s *Sentence, source []string, target []grammar.Symbol) []grammar.Feature {
	if len(s.columns) == 0 {
		return nil
	}
	for _, g := range s.grammars {
		if rule := g.find(source, target); rule != nil {
			return slices.DeleteFunc(rule.Features, func(f grammar.Feature) bool { return !slices.Contains(s.columns, feature.ID(f.ID)) })
		}
	}
	return nil
}

// agrees reports whether a rule's target holds a translation of each of some choices, no word serving twice.
func (*given) agrees(s *Sentence, rule int32, choices []grammar.Side) bool {
	const used = grammar.End
	target := slices.Clone(s.Describe(rule).Target)
	take := func(t input.Translation) bool {
		words := s.Lexicon.Symbols(t.Words)
		for at := 0; at+len(words) <= len(target) && len(words) > 0; at++ {
			if slices.Equal(target[at:at+len(words)], words) {
				copy(target[at:], slices.Repeat([]grammar.Symbol{used}, len(words)))
				return true
			}
		}
		return false
	}
	return !slices.ContainsFunc(choices, func(choice grammar.Side) bool {
		return !slices.ContainsFunc(s.Extras.Choices[choice].Translations, take)
	})
}
