package rules

import (
	"slices"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
)

// Description is what output and features need of a rule, and a search does not.
// Its words are numbered by the sentence's Lexicon, and its features by feature.ID.
type Description struct {
	Target   []grammar.Symbol
	Features []grammar.Feature
	Links    []grammar.Link

	columns []grammar.Feature // the values for reordering models, by column
}

// descriptions holds Descriptions end to end, numbered from 1.
type descriptions struct {
	all  Description
	ends []descriptionEnds
}

type descriptionEnds struct{ target, features, links, columns int32 }

func (d *descriptions) reset() {
	d.all = Description{d.all.Target[:0], d.all.Features[:0], d.all.Links[:0], d.all.columns[:0]}
	d.ends = append(d.ends[:0], descriptionEnds{})
}

func (d *descriptions) add(rule *grammar.Rule, columns []feature.ID) int32 {
	all := &d.all
	all.Target, all.Links = append(all.Target, rule.Target...), append(all.Links, rule.Links...)
	for _, f := range rule.Features {
		if column := slices.Index(columns, feature.ID(f.ID)); column >= 0 {
			all.columns = append(all.columns, grammar.Feature{ID: int32(column), Value: f.Value})
		} else {
			all.Features = append(all.Features, f)
		}
	}
	d.ends = append(d.ends, descriptionEnds{int32(len(all.Target)), int32(len(all.Features)), int32(len(all.Links)), int32(len(all.columns))})
	return int32(len(d.ends) - 1)
}

func (d *descriptions) at(id int32) Description {
	from, to, all := d.ends[id-1], d.ends[id], &d.all
	return Description{all.Target[from.target:to.target], all.Features[from.features:to.features], all.Links[from.links:to.links], all.columns[from.columns:to.columns]}
}

func (s *Sentence) describe(id int32) int32 {
	if s.Rules[id].description == 0 {
		g := s.grammarOf(id)
		s.Rules[id].description = s.described.add(g.renumber(g.read(id)), s.columns)
	}
	return s.Rules[id].description
}

// Describe returns a loaded rule's description, which lives as long as the sentence.
func (s *Sentence) Describe(id int32) Description { return s.described.at(s.describe(id)) }

// Target is a quicker Describe for the target side alone.
func (s *Sentence) Target(id int32) []grammar.Symbol {
	at, d := s.describe(id), &s.described
	return d.all.Target[d.ends[at-1].target:d.ends[at].target]
}

// IsLearnt reports whether a loaded rule comes from a learnt pair.
func (s *Sentence) IsLearnt(id int32) bool {
	learnt := int32(s.Features.Values.ID(feature.LearntRules))
	return slices.ContainsFunc(s.Describe(id).Features, func(f grammar.Feature) bool { return f.ID == learnt })
}
