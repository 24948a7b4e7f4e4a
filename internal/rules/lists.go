package rules

import (
	"slices"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/lm"
)

// This file is what a search sees of a Sentence: the best rule of each list, and rules loaded on demand.

// Heads returns the best rule of each list of a side in Chart.Sides, best
// first. Under strict matching they have their gap labels even before they are loaded.
func (s *Sentence) Heads(side int32) []int32 {
	if s.sides[side].end == 0 {
		s.listSide(side)
	}
	return s.heads[s.sides[side].first:s.sides[side].end]
}

// AppendBests appends, for each side in Chart.Sides, about the score of its best
// rule, or none if it has no rules. That takes far less than to list the sides.
func (s *Sentence) AppendBests(bests []float32, none float32) []float32 {
	const meanRounding = 0.5 / levelsPerUnit
	for id, side := range s.Chart.Sides {
		b := farBest
		if uint32(side.Table) < uint32(len(s.grammars)) && s.sides[id].end == 0 && !s.reorders(int32(id)) {
			b = s.grammars[side.Table].best(side, &s.sides[id].place)
		}
		if b != farBest {
			bests = append(bests, b.level().score()-meanRounding+s.sideScore(side))
		} else if heads := s.Heads(int32(id)); len(heads) > 0 {
			bests = append(bests, s.Rules[heads[0]].Score)
		} else {
			bests = append(bests, none)
		}
	}
	return bests
}

// reorders reports whether something in the sentence may change which rule of a side is best.
func (s *Sentence) reorders(side int32) bool {
	return len(s.Features.Local) > 0 || s.Chart.Required(side) != nil
}

// HasRules reports whether the lists of all sources hold at least so many rules.
func (s *Sentence) HasRules(count int) bool {
	for side := int32(0); len(s.sides) < count && s.listed < count && int(side) < len(s.sides); side++ {
		s.Heads(side)
	}
	return max(len(s.sides), s.listed) >= count
}

// sideScore returns the score of the values that all the rules of a side have.
func (s *Sentence) sideScore(side chart.Side) float32 {
	if s.Model.Config.RuleCounts == nil && s.Chart.Arcs == nil {
		return 0
	}
	s.addSideValues(side)
	return s.Features.Values.Score()
}

func (s *Sentence) listSide(id int32) {
	side, first, list := s.Chart.Sides[id], len(s.heads), &s.list
	s.sides[id].score = s.sideScore(side)
	list.side, list.added, list.Limit, list.ByLHS = id, list.added[:0], 0, false
	if side.Table < 0 {
		s.builtin.List(side, list)
	} else {
		s.sources[side.Table].List(side, list)
	}
	list.finish(first)
	s.sides[id].first, s.sides[id].end = int32(first), int32(len(s.heads))
}

// addSideValues adds the values that all the rules of a side have, by their shape or their place in a lattice.
func (s *Sentence) addSideValues(side chart.Side) {
	config, values := &s.Model.Config, s.Features.Values
	for _, count := range config.RuleCounts {
		if side.Table >= chart.CopyWord && count.Counts(int(side.Table), int(side.Arity)) {
			values.Add(count.Feature, 1)
		}
	}
	for _, arc := range s.arcsOf(side) {
		values.Add(config.Input.WordFeature, config.Input.WordValue)
		if config.Input.LatticeSkipsCopies && side.Table == chart.CopyWord {
			continue
		}
		for _, f := range arc.Features {
			values.Add(f.Name, f.Value)
		}
	}
}

// scoreLocally adds the local features to the score of a loaded rule.
func (s *Sentence) scoreLocally(id int32) {
	for _, local := range s.Features.Local {
		local.ScoreRule(&s.Application(id, feature.Span{}).Rule, s.Features.Values)
		s.Rules[id].Score += s.Features.Values.Score()
	}
}

// AddValues adds all the values that a loaded rule has out of context, but for those of its words.
func (s *Sentence) AddValues(id int32) {
	for _, f := range s.Describe(id).Features {
		s.Features.Values.AddID(feature.ID(f.ID), float64(f.Value))
	}
	s.addSideValues(s.Chart.Sides[s.Rules[id].Side])
	if s.cache != nil {
		s.addCacheValue(s.Target(id))
	}
	for _, local := range s.Features.Local {
		local.ScoreRule(&s.Application(id, feature.Span{}).Rule, s.Features.Values)
	}
}

func (s *Sentence) addCacheValue(target []grammar.Symbol) {
	for len(target) > 0 {
		n := leadingWords(target)
		s.Lexicon.ToRun(target[:n], s.ranker.run)
		s.Features.Values.AddID(s.cacheID, float64(s.cache.Score(s.ranker.run[0])))
		target = target[max(n, 1):]
	}
}

// Load returns a rule with all its fields set. The pointer lives until another rule is loaded.
func (s *Sentence) Load(id int32) *Rule {
	if s.Rules[id].EndParts == 0 {
		s.load(id)
	}
	return &s.Rules[id]
}

// Only a mapped grammar lists rules that are not loaded.
func (s *Sentence) load(id int32) { s.grammarOf(id).load(id) }

// grammarOf returns the grammar that holds a rule, or nil.
func (s *Sentence) grammarOf(id int32) *stored {
	if table := s.Chart.Sides[s.Rules[id].Side].Table; uint32(table) < uint32(len(s.grammars)) {
		return s.grammars[table]
	}
	return nil
}

// addParts adds the parts of a target side, and returns the score of its words. No two runs of words are adjacent.
// toRun puts such words into s.ranker.run.
func (s *Sentence) addParts(target []grammar.Symbol, toRun func(words []grammar.Symbol)) (score float32) {
	if len(target) == 0 {
		s.Parts = append(s.Parts, lm.Empty())
	}
	for len(target) > 0 {
		n := leadingWords(target)
		if n == 0 {
			s.Parts, target = append(s.Parts, lm.Fragment{Right: uint32(target[0].GapIndex())}), target[1:]
			continue
		}
		toRun(target[:n])
		fragment, own := s.words.Phrase(s.ranker.run, n)
		if s.cache != nil {
			own += s.Features.Values.Scaled(s.cacheID) * s.cache.Score(s.ranker.run[0])
		}
		s.Parts, target, score = append(s.Parts, fragment), target[n:], score+own
	}
	return score
}

// leadingWords returns how many symbols come before the first gap.
func leadingWords(target []grammar.Symbol) int {
	if n := slices.IndexFunc(target, grammar.Symbol.IsGap); n >= 0 {
		return n
	}
	return len(target)
}

// GapsOf returns the labels of a rule's gaps.
func (s *Sentence) GapsOf(r *Rule) []grammar.Label { return s.GapLabels[r.Gaps : r.Gaps+r.Arity] }

// Application returns a loaded rule over a span as features take it, as yet without fillers. It lives until the next call.
func (s *Sentence) Application(id int32, span feature.Span) *feature.Application {
	a, r := &s.view.application, &s.Rules[id]
	a.ID, a.LHS, a.Gaps, a.Span, a.Fillers = id, r.LHS, s.GapsOf(r), span, a.Fillers[:0]
	return a
}

// Span returns the words between two positions of the chart, which has <s> at 0.
func (s *Sentence) Span(start, end int32) feature.Span {
	return feature.Span{Start: int16(max(start-1, 0)), End: int16(min(max(int(end)-1, 0), len(s.Words)))}
}

// View returns the sentence as features see it.
func (s *Sentence) View() feature.Sentence { return &s.view }
