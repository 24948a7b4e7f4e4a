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

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/score"
)

// Options control one search.
type Options struct {
	// PopLimit is the effort; 0 searches everything. See Textbook.
	PopLimit int
	// Textbook runs plain cube pruning, with PopLimit pops in every cell.
	// Otherwise PopLimit sets the widths of the beams.
	Textbook bool
	// Alternatives is how many translations the forest should hold. Above 1, it
	// keeps the edges that lose in recombination.
	Alternatives int
	// Shuffle seeds the order in which each cell's cubes are taken, which
	// decides ties. 0 keeps the order of the parser.
	Shuffle uint64
}

// The two orders in which the items of a cell are chained, each best first.
const (
	anyLabel = iota
	sameLabel
)

// item is the search's side of the forest's node with the same index.
type item struct {
	fragment lm.Fragment
	score    float32
	label    grammar.Label // under preferences, a distribution over labels
	next     [2]int32      // by chain; 0 at the end
}

// pile is the items that can fill a gap: those of a cell, or of one round of unary rules.
type pile struct {
	best     int32
	wildcard int32 // the best copied word or given translation; these fill a gap of any label
}

// Search is the memory of one worker. It allocates only while it grows.
type Search struct {
	Forest chart.Forest

	sentence *score.Sentence
	joiner   *lm.Joiner
	options  Options
	guided   bool
	strict   bool
	labeled  bool // fillers' labels add to the score
	divided  bool // items with different labels do not recombine

	items  []item
	piles  []pile // by cell, then those of unary rounds
	labels []grammar.Label
	labelIndex
	cell
	frontier
	scout
	sweep
}

// Run searches a parsed sentence. If it has no translation, Forest.Root is 0.
func (s *Search) Run(ctx context.Context, sentence *score.Sentence, options Options) error {
	s.sentence, s.joiner, s.options = sentence, sentence.Joiner(), options
	s.strict, s.labeled = sentence.Strict(), sentence.Soft() || sentence.Preferring()
	// A distribution keeps items apart only when the search is to be exact.
	s.divided = sentence.Labeled && (!sentence.Preferring() || options.PopLimit == 0)
	if _, ok := sentence.Chart.Root(); !ok {
		s.Forest.Reset()
		return nil
	}
	if s.guided = options.PopLimit > 0 && !options.Textbook; s.guided {
		s.explore()
		if err := s.fillChart(ctx); err != nil || s.Forest.Root != 0 {
			return err
		}
		// Only strict labels can strand the guided search, since the scout ignores them.
		s.guided = false
	}
	return s.fillChart(ctx)
}

func (s *Search) fillChart(ctx context.Context) error {
	c := &s.sentence.Chart
	s.Forest.Reset()
	s.items = append(s.items[:0], item{})
	s.piles = append(s.piles[:0], make([]pile, len(c.Cells))...)
	s.clearLabels(len(c.Sides))
	for id := range int32(len(c.Cells)) {
		if b := s.budgetOf(id); b.limit > 0 {
			if err := s.fill(ctx, id, b); err != nil {
				return err
			}
		}
	}
	s.Forest.Root = s.piles[len(c.Cells)-1].best
	return nil
}

// apply scores a loaded rule on the given items.
func (s *Search) apply(r *score.Rule, fillers []int32) (fragment lm.Fragment, total float32, label grammar.Label) {
	total, label = r.Score, r.LHS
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
	if s.labeled {
		label, total = s.applyLabels(r, fillers, total)
	}
	return fragment, total, label
}

// applyLabels returns the label of what a rule makes, and adds its fillers' share to total.
func (s *Search) applyLabels(r *score.Rule, fillers []int32, total float32) (grammar.Label, float32) {
	labels := s.labels[:0]
	for _, filler := range fillers {
		labels = append(labels, s.items[filler].label)
	}
	s.labels = labels
	if s.sentence.Preferring() {
		distribution, change := s.sentence.Prefer(r, labels)
		return distribution, total + change
	}
	return r.LHS, total + s.sentence.Substitute(r, labels)
}
