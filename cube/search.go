// Package cube searches a parsed sentence for its best translations under the
// language models, and writes what it keeps as a forest.
//
// A cube is one match of a source side. Its axes are the side's ranked rules
// and the ranked items of each gap. Two searches share the cubes, the scoring
// and the arenas. The textbook one pops the same number of candidates from a
// queue in every cell. The guided one first learns how far each cell lies from
// the best translation, and then sweeps each within a beam to match.
package cube

import (
	"context"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/search"
	"github.com/stele-mt/stele/lm"
)

// The two orders in which the items of a cell are chained, each best first.
const (
	anyLabel = iota
	sameLabel
)

// item is the search's side of the forest's node with the same index.
type item struct {
	fragment lm.Fragment
	score    float32
	label    grammar.Label
	next     [2]int32 // by chain; 0 at the end
	feature.Filler
}

// bin is the items that can fill a gap: those of a cell, or of one round of unary rules.
type bin struct {
	best     int32
	wildcard int32 // the best copied word or given translation; these fill a gap of any label
}

// Search is the memory of one worker. It allocates only while it grows.
type Search struct {
	Forest chart.Forest

	sentence     *rules.Sentence
	joiner       *lm.Joiner
	features     *feature.Set
	options      *search.Options
	guided       bool
	strict       bool
	stateful     bool // features other than the LMs look at a rule's fillers
	alternatives bool
	shuffleSeed  uint64

	items []item
	bins  []bin // by cell, then those of unary rounds
	labelIndex
	cell
	frontier
	estimates
	beams beams
	sweep
}

// Run searches a parsed sentence. If it has no translation, Forest.Root is 0.
func (s *Search) Run(ctx context.Context, sentence *rules.Sentence) error {
	s.sentence, s.joiner, s.features, s.options = sentence, sentence.Joiner(), sentence.Features, sentence.Options
	s.strict, s.stateful, s.alternatives = sentence.Strict(), len(s.features.Stateful) > 0, s.options.Alternatives()
	if s.options.Shuffle {
		s.shuffleSeed = s.options.Seed
		for _, word := range sentence.Words {
			s.shuffleSeed = flat.Mix(s.shuffleSeed, xxhash.Sum64String(word))
		}
		s.shuffleSeed |= 1
	}
	if _, ok := sentence.Chart.Root(); !ok {
		s.Forest.Reset()
		return nil
	}
	s.guided = s.options.Beamed()
	if s.guided {
		s.beams = newBeams(sentence)
		s.estimateInside(s.beams.features.Typical)
		s.estimateOutside()
		if err := s.fillChart(ctx); err != nil || s.Forest.Root != 0 {
			return err
		}
		// Only strict labels can strand the guided search, since its first pass ignores them.
		s.guided = false
	}
	return s.fillChart(ctx)
}

func (s *Search) fillChart(ctx context.Context) error {
	c := &s.sentence.Chart
	s.Forest.Reset()
	s.items = append(s.items[:0], item{})
	s.bins = append(s.bins[:0], make([]bin, len(c.Cells))...)
	s.clearLabels(len(c.Sides))
	for id := range int32(len(c.Cells)) {
		if b := s.budgetOf(id); b.limit > 0 {
			if err := s.fill(ctx, id, b); err != nil {
				return err
			}
		}
	}
	s.Forest.Root = s.bins[len(c.Cells)-1].best
	return nil
}

// apply scores a rule on the given items.
func (s *Search) apply(rule int32, fillers []int32) (fragment lm.Fragment, total float32, state feature.State) {
	r := s.sentence.Load(rule)
	total = r.Score
	for i, part := range s.sentence.Parts[r.Parts:r.EndParts] {
		if part.Left == 0 {
			filler := &s.items[fillers[part.Right]]
			part = filler.fragment
			total += filler.score
		}
		if i == 0 {
			fragment = part
			continue
		}
		var change float32
		fragment, change = s.joiner.Join(fragment, part)
		total += change
	}
	if s.stateful {
		var change float32
		state, change = s.applyFeatures(s.sentence.Application(rule, s.span), fillers)
		total += change
	}
	return fragment, total, state
}

// applyFeatures runs the stateful features on a rule with the given items as its fillers.
func (s *Search) applyFeatures(a *feature.Application, fillers []int32) (feature.State, float32) {
	a.Fillers = a.Fillers[:0]
	for _, id := range fillers {
		a.Fillers = append(a.Fillers, s.items[id].Filler)
	}
	return s.features.Apply(a)
}
