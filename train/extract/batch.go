package extract

import "github.com/stele-mt/stele/grammar"

// batch holds scored rules on their way to the sink, with no pointers for the collector to scan.
type batch struct {
	rules       []packedRule
	symbols     []grammar.Symbol
	links       []grammar.Link
	values      []float32 // of the features, rule after rule
	preferences []preference
}

type packedRule struct {
	source, target, links, preferences span
	labels                             labeling
	gaps                               int32
	counts                             grammar.Counts
}

type preference struct {
	labels      labeling
	probability float32
}

// spanOf returns the span from start to the end of items.
func spanOf[T any](start int, items []T) span { return span{int32(start), int32(len(items))} }

func within[T any](items []T, s span) []T { return items[s.start:s.end:s.end] }

func (b *batch) reset() {
	*b = batch{b.rules[:0], b.symbols[:0], b.links[:0], b.values[:0], b.preferences[:0]}
}

// each unpacks the rules one by one into rule, which owns its storage, so that the sink may change it.
func (b *batch) each(rule *grammar.Rule, sink func(*grammar.Rule) error) error {
	for i := range b.rules {
		packed, features := &b.rules[i], len(b.values)/len(b.rules)
		rule.Reset()
		rule.LHS, rule.Counts = packed.labels[0], packed.counts
		rule.Source = append(rule.Source, within(b.symbols, packed.source)...)
		rule.Target = append(rule.Target, within(b.symbols, packed.target)...)
		rule.Gaps = append(rule.Gaps, packed.labels[1:1+packed.gaps]...)
		rule.Links = append(rule.Links, within(b.links, packed.links)...)
		for id, value := range b.values[i*features:][:features] {
			rule.Features = append(rule.Features, grammar.Feature{ID: int32(id), Value: value})
		}
		for j := packed.preferences.start; j < packed.preferences.end; j++ {
			p := &b.preferences[j]
			rule.Labelings = append(rule.Labelings,
				grammar.Labeling{LHS: p.labels[0], Gaps: p.labels[1 : 1+packed.gaps : 1+packed.gaps], Probability: p.probability})
		}
		if err := sink(rule); err != nil {
			return err
		}
	}
	return nil
}
