package score

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
)

// A loose rule is in no mapped grammar: a sentence brings it, or it is a variant
// of the copy rule. It is a grammar.Rule with the system's labels and with the
// readout's numbers for words and features, and is loaded and described at once.

func (s *Sentence) isLoose(side chart.Side) bool {
	return side.Table == s.ownTable() || side.Table == chart.CopyWord && (s.Chart.Arcs != nil || !s.Config.Copy.IsPlain())
}

// fetchLoose adds the lists of a side to s.heads.
func (s *Sentence) fetchLoose(side int32) {
	var rules []*grammar.Rule
	source, limit := s.Chart.Sides[side], 0
	if choice := s.choiceOf(source); choice != nil {
		rules = s.givenRules(choice)
	} else if source.Table == chart.CopyWord {
		rules = s.copyRules(source)
	} else {
		rules, limit = s.ownRules(source.ID), s.TableLimit
	}
	ids := make([]int32, len(rules))
	for i, rule := range rules {
		ids[i] = s.addLoose(side, rule)
	}
	slices.SortStableFunc(ids, s.byScore)
	type list struct{ last, length int32 }
	var lists []list
	for _, id := range ids {
		at := slices.IndexFunc(lists, func(l list) bool {
			// The copy rules have a list each, so that no label is out of a search's reach.
			return source.Table != chart.CopyWord && (!s.Strict() || slices.Equal(s.GapsOf(&s.Rules[l.last]), s.GapsOf(&s.Rules[id])))
		})
		if at < 0 {
			s.heads, lists = append(s.heads, id), append(lists, list{id, 1})
		} else if l := &lists[at]; int(l.length) != limit {
			s.Rules[l.last].Next, *l = id, list{id, l.length + 1}
		}
	}
}

func (s *Sentence) byScore(a, b int32) int { return cmp.Compare(s.Rules[b].Score, s.Rules[a].Score) }

func (s *Sentence) addLoose(side int32, rule *grammar.Rule) int32 {
	r := Rule{
		Score: s.lists[side].score, LHS: rule.LHS, Arity: int32(len(rule.Gaps)), Side: side,
		Gaps: int32(len(s.GapLabels)), Parts: int32(len(s.Parts)),
	}
	s.GapLabels = append(s.GapLabels, rule.Gaps...)
	for _, f := range rule.Features {
		r.Score += float32(s.sums.weights[f.ID]/s.Scale) * f.Value
	}
	for target := rule.Target; len(target) > 0; {
		n := slices.IndexFunc(target, grammar.Symbol.IsGap)
		if n == 0 {
			s.Parts, target = append(s.Parts, gapPart(target[0].GapIndex())), target[1:]
			continue
		} else if n < 0 {
			n = len(target)
		}
		for which := range s.words {
			s.words[which] = s.words[which][:0]
			for _, word := range target[:n] {
				s.words[which] = append(s.words[which], s.wordLMs[int(word)*len(s.LMs)+which])
			}
		}
		r.Score, target = r.Score+s.wordsScore(n), target[n:]
		s.addWords()
	}
	if len(rule.Target) == 0 {
		s.Parts = append(s.Parts, lm.Empty())
	}
	var d detail
	s.targets, d.target = appendRange(s.targets, rule.Target)
	s.features, d.features = appendRange(s.features, rule.Features)
	s.links, d.links = appendRange(s.links, rule.Links)
	s.details = append(s.details, d)
	r.EndParts, r.detail = int32(len(s.Parts)), int32(len(s.details))
	s.Rules = append(s.Rules, r)
	return int32(len(s.Rules) - 1)
}

func appendRange[T any](arena, values []T) ([]T, [2]int32) {
	return append(arena, values...), [2]int32{int32(len(arena)), int32(len(arena) + len(values))}
}

func (s *Sentence) spelledWords(words []string) []grammar.Symbol {
	symbols := make([]grammar.Symbol, len(words))
	for i, word := range words {
		symbols[i] = s.spelledWord(word)
	}
	return symbols
}

func (s *Sentence) appendFeature(features []grammar.Feature, name string, value float64) []grammar.Feature {
	if name == "" {
		return features
	}
	s.spelling = append(s.spelling[:0], name...)
	return append(features, grammar.Feature{ID: s.featureID(s.spelling), Value: float32(value)})
}

// labelNamed returns one of the system's labels, or else that of a copied word.
func (s *Sentence) labelNamed(name string) grammar.Label {
	if id, ok := s.Labels.ID(name); ok {
		return grammar.Label(id)
	}
	return s.copyLabel
}

// givenRules links each word of a span to each word of its translations.
func (s *Sentence) givenRules(choice *input.Choice) (rules []*grammar.Rule) {
	features := s.Config.Input.MarkupFeatures
	if len(features) == 0 {
		features = []string{model.InputProbability}
	}
	for _, t := range choice.Translations {
		rule := &grammar.Rule{LHS: s.labelNamed(t.Label), Target: s.spelledWords(t.Words)}
		for _, name := range features {
			rule.Features = s.appendFeature(rule.Features, name, t.LogProb/float64(len(features)))
		}
		for source := range uint16(choice.End - choice.Start) {
			for target := range uint16(len(t.Words)) {
				rule.Links = append(rule.Links, grammar.Link{Source: source, Target: target})
			}
		}
		rules = append(rules, rule)
	}
	return rules
}

// storedTwin returns the features of a stored rule that translates a span as
// target, if there is one. A given translation reorders as that rule does.
func (s *Sentence) storedTwin(span input.Span, target []grammar.Symbol) (int32, []grammar.Feature) {
	for table, g := range s.Grammars {
		keys := s.tables[table].Keys[span.Start+1 : span.End+1]
		side, ok := g.Trie.Find(keys)
		if !ok || slices.Contains(keys, chart.NoKey) {
			continue
		}
		for at, end := s.readers[table].Rules(side); at < end; {
			rule, next := s.readers[table].Next(at, end)
			if at = next; rule != nil && slices.EqualFunc(rule.Target, target, func(stored, word grammar.Symbol) bool {
				s.spelling = g.Target.Append(s.spelling[:0], int32(stored))
				return bytes.Equal(s.spelling, s.spellingOf(word))
			}) {
				return int32(table), rule.Features
			}
		}
	}
	return 0, nil
}

func (s *Sentence) ownRules(side grammar.Side) (rules []*grammar.Rule) {
	g := s.Extras.Grammar
	for _, read := range g.Sides[side] {
		rule := &grammar.Rule{LHS: s.labelNamed(g.Labels.Name(int32(read.LHS))), Links: read.Links}
		for _, label := range read.Gaps {
			rule.Gaps = append(rule.Gaps, s.labelNamed(g.Labels.Name(int32(label))))
		}
		for _, symbol := range read.Target {
			if symbol >= 0 {
				symbol = s.spelledWord(g.Target.Name(int32(symbol)))
			}
			rule.Target = append(rule.Target, symbol)
		}
		for _, f := range read.Features {
			rule.Features = s.appendFeature(rule.Features, g.Features.Name(f.ID), float64(f.Value))
		}
		rules = append(rules, rule)
	}
	return rules
}

// The value of the copy feature for a word that is dropped, and the base of the
// logarithm that sorts words by length, as Moses and cdec have them.
const (
	droppedValue = -100
	lengthBase   = 1.6
)

func (s *Sentence) copyRules(side chart.Side) (rules []*grammar.Rule) {
	c, word := &s.Config.Copy, s.Words[side.ID-1]
	for _, arc := range s.arcsOf(side) {
		word = arc.Word
	}
	for _, variant := range append([]model.CopyLabel{{Label: c.Label, Value: c.Value}}, c.Others...) {
		rule := &grammar.Rule{LHS: s.labelNamed(variant.Label)}
		if c.Drop && !strings.ContainsAny(word, "0123456789") {
			variant.Value = droppedValue
		} else {
			rule.Target, rule.Links = []grammar.Symbol{s.spelledWord(word + c.Suffix)}, []grammar.Link{{}}
		}
		rule.Features = s.appendFeature(nil, c.Feature, variant.Value)
		if classes := len(c.LengthFeatures); classes > 0 {
			class := int(math.Log(float64(utf8.RuneCountInString(word))) / math.Log(lengthBase))
			rule.Features = s.appendFeature(rule.Features, c.LengthFeatures[min(class, classes-1)], 1)
		}
		rules = append(rules, rule)
	}
	return rules
}
