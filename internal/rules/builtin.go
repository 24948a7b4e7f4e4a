package rules

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/trie"
)

// builtin lists the glue rules and the rules that copy a word. It makes no offer,
// since the parser knows where those apply.
type builtin struct {
	rule   grammar.Rule
	noTrie trie.Trie
}

// IsBuiltin reports whether a rule is glue or copies a word. Its gap then takes any label, even under strict matching.
func (s *Sentence) IsBuiltin(r *Rule) bool { return s.Chart.Sides[r.Side].Table < 0 }

// AddGlue adds a glue rule of a kind from package chart, for a search that joins spans itself.
func (s *Sentence) AddGlue(kind int32) int32 {
	side := s.Chart.AddSide(chart.Side{Table: kind, Arity: int32(len(s.builtin.glue(kind).Gaps))})
	s.sides = append(s.sides, sideLists{})
	return s.Heads(side)[0]
}

// List is as for a Source.
func (b *builtin) List(side chart.Side, list *List) {
	s := list.Sentence
	if side.Table != chart.CopyWord {
		rule := b.glue(side.Table)
		if side.Table == chart.GlueNext {
			rule.Features = append(rule.Features, list.Value(s.Model.Config.Glue.Feature, 1))
		}
		list.Add(rule)
		return
	}
	config, word := &s.Model.Config.Copy, s.Words[side.ID-1]
	for _, arc := range s.arcsOf(side) {
		word = arc.Word
	}
	list.ByLHS = true
	b.addCopy(list, word, config.Label, config.Value)
	for _, other := range config.Others {
		b.addCopy(list, word, other.Label, other.Value)
	}
}

func (b *builtin) glue(kind int32) *grammar.Rule {
	r := &b.rule
	r.Reset()
	switch first, second := grammar.Gap(0), grammar.Gap(1); kind {
	case chart.GlueBegin:
		r.Target = append(r.Target, grammar.Begin)
	case chart.GlueFirst:
		r.Target, r.Gaps = append(r.Target, grammar.Begin, first), append(r.Gaps, grammar.X)
	case chart.GlueNext:
		r.Target, r.Gaps = append(r.Target, first, second), append(r.Gaps, grammar.Goal, grammar.X)
	case chart.GlueEnd:
		r.Target, r.Gaps = append(r.Target, first, grammar.End), append(r.Gaps, grammar.Goal)
	case chart.GlueEmpty:
		r.Target = append(r.Target, grammar.Begin, grammar.End)
	}
	return r
}

// The value of the copy feature for a word that is dropped, and the base of the
// logarithm that sorts words by length, as Moses and cdec have them.
const (
	droppedValue = -100
	lengthBase   = 1.6
)

func (b *builtin) addCopy(list *List, word, label string, value float64) {
	s, r := list.Sentence, &b.rule
	config := &s.Model.Config.Copy
	r.Reset()
	r.LHS = s.Label(label)
	if config.Drop && !strings.ContainsAny(word, "0123456789") {
		value = droppedValue
	} else {
		r.Target, r.Links = append(r.Target, s.Lexicon.Symbol(word+config.Suffix)), append(r.Links, grammar.Link{})
	}
	r.Features = append(r.Features, list.Value(config.Feature, value))
	if classes := len(config.LengthFeatures); classes > 0 {
		class := int(math.Log(float64(utf8.RuneCountInString(word))) / math.Log(lengthBase))
		r.Features = append(r.Features, list.Value(config.LengthFeatures[min(class, classes-1)], 1))
	}
	list.Add(r)
}
