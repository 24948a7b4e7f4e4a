// Package cube searches a parsed sentence for its best translations under the
// language models, by cube pruning, and writes what it keeps as a forest.
//
// The textbook search gives every cell the same number of pops. The default
// search first scouts the whole chart with one hypothesis a cell, to learn how
// far each cell and each match lies from the best translation, and then spends
// its pops only where they can matter.
package cube

import (
	"context"
	"math"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/score"
)

// Options control one search.
type Options struct {
	// PopLimit is the effort; 0 searches everything. See Textbook.
	PopLimit int
	// Textbook runs plain cube pruning, with PopLimit pops in every cell.
	// Otherwise PopLimit sets the width of the beams, and caps the pops.
	Textbook bool
	// Alternatives is how many translations the forest should hold. Above 1, it
	// keeps the edges that lose in recombination.
	Alternatives int
	// Shuffle seeds the order in which each cell's cubes are queued, which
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
	wildcard int32 // a copied word that fills a gap of any label
}

// Search is the memory of one worker. It holds no pointers into itself, and
// allocates only while it grows.
type Search struct {
	Forest chart.Forest
	// Pops counts the candidates taken from queues, over all sentences.
	Pops, Pushes, Seeds int64

	sentence *score.Sentence
	joiner   *lm.Joiner
	options  Options
	strict   bool
	labeled  bool // fillers' labels add to the score

	items   []item
	piles   []pile     // by cell, then those of unary rounds
	byLabel flat.Table // the best item of a pile and label, under strict matching
	cell
	scout
}

// Run searches a parsed sentence. If it has no translation, Forest.Root is 0.
func (s *Search) Run(ctx context.Context, sentence *score.Sentence, options Options) error {
	s.sentence, s.joiner, s.options = sentence, sentence.Joiner(), options
	s.strict, s.labeled = sentence.Strict(), sentence.Soft() || sentence.Preferring()
	if _, ok := sentence.Chart.Root(); !ok {
		s.Forest.Reset()
		return nil
	}
	if options.PopLimit > 0 && !options.Textbook {
		s.explore()
		if err := s.fillChart(ctx, s.guidedBudget); err != nil || s.Forest.Root != 0 {
			return err
		}
		// Only strict labels can strand the guided search, since the scout ignores them.
		s.options.Textbook = true
	}
	return s.fillChart(ctx, s.textbookBudget)
}

// budget is how much search a cell gets.
type budget struct {
	pops int
	// beam is how far below the cell's best a candidate may be.
	beam float32
	// reach is how far below the cell's best the scout may have found a match.
	reach float32
}

func (s *Search) textbookBudget(int32) budget {
	pops, unlimited := s.options.PopLimit, float32(math.Inf(1))
	if pops == 0 {
		pops = math.MaxInt
	}
	return budget{pops, unlimited, unlimited}
}

func (s *Search) fillChart(ctx context.Context, budgetOf func(cell int32) budget) error {
	c := &s.sentence.Chart
	s.Forest.Reset()
	s.items = append(s.items[:0], item{})
	s.piles = append(s.piles[:0], make([]pile, len(c.Cells))...)
	s.byLabel.Clear()
	for id := range int32(len(c.Cells)) {
		if b := budgetOf(id); b.pops > 0 {
			if err := s.fill(ctx, id, b); err != nil {
				return err
			}
		}
	}
	s.Forest.Root = s.piles[len(c.Cells)-1].best
	return nil
}

// apply scores a loaded rule on the given items.
func (s *Search) apply(r *score.Rule, fillers []int32, items []item) item {
	made := item{score: r.Score, label: r.LHS}
	for i, part := range s.sentence.Parts[r.Parts:r.EndParts] {
		if part.Left == 0 {
			filler := &items[fillers[part.Right]]
			part = filler.fragment
			made.score += filler.score
		}
		if i == 0 {
			made.fragment = part
			continue
		}
		var change float32
		made.fragment, change = s.joiner.Join(made.fragment, part)
		made.score += change
	}
	if s.labeled {
		s.applyLabels(&made, r, fillers, items)
	}
	return made
}

func (s *Search) applyLabels(made *item, r *score.Rule, fillers []int32, items []item) {
	labels := s.labels[:0]
	for _, filler := range fillers {
		labels = append(labels, items[filler].label)
	}
	s.labels = labels
	if s.sentence.Preferring() {
		var change float32
		made.label, change = s.sentence.Prefer(r, labels)
		made.score += change
	} else {
		made.score += s.sentence.Substitute(r, labels)
	}
}
