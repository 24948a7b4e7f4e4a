package cube

import (
	"math"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/search"
)

// The guided search keeps an item if the odds that the best translation uses it are
// high enough. On every model that was measured, the log odds fall in the same way:
// with the item's distance below the best of its cell, and more slowly with the cell's
// deficit and width. So each cell has a beam, and one number widens them all.
//
// What differs between models is how many items lie just outside a beam. That follows
// from how evenly the sentence's words spread their scores over their translations, and
// so each sentence sets its own beams. Scores are in units of the LM's log10.

// The beams at the default pop limit, for words that are easy to translate.
const (
	cellBeam = 4.0
	// A wrong prefix costs the whole sentence, and goal cells are few.
	goalBeam = 5.3
	// doublingStep widens the beams each time that the pop limit doubles, which about doubles the work.
	doublingStep = 0.6
	// itemShare of the default pop limit caps a cell, so that ties cannot make it huge.
	itemShare = 0.22
)

// What narrows a beam, and closes a match.
const (
	deficitShare = 0.4 // less than 1, as a deficit leaves the LM out and so is rough
	widthCost    = 0.2 // each time that a cell's width doubles: wide cells are many, and few are used
	matchShare   = 0.5 // of a match's lag
	gapCost      = 0.9 // for each of its gaps, since matches with gaps are many too
	matchMargin  = 1.5 // by which those two may exceed the beam
)

// What the LM is expected to add when it joins strings.
const (
	joinGain = 0.2 // in the first pass, which knows only the best rule of each side
	glueGain = 0.2 // besides, since glue can choose among all the ends of its fillers
	// A sweep takes the mean of the gains that it has seen, weighted by trust, and of a prior for each join.
	trust     = 0.6
	fade      = 0.2 // of a gain that was seen, with each further filler
	itemPrior = 0.5
	rulePrior = 0.5
	mostGain  = 5 // for a gap of a cube that is yet to be tried
)

// When a sweep gives up.
const (
	ruleSlack  = 0.5
	goalSlack  = 0.4
	slackShare = 0.25 // of any widening of the beams
	// The cubes of a cell mostly end in the same few words. So a sweep gives up sooner, by
	// these shares, when its match lags, and when its candidates lose in recombination.
	lagShare  = 0.05
	lossShare = 0.6
)

const (
	// usualSpread is how much a stateful feature can matter without wider beams. Tuned labels stay below it.
	usualSpread = 2
	// stateShare of that spread is how far an item may lie below one that differs only in such a feature's state.
	stateShare = 0.6
	// labelShortfall is how far the best filler with a given label is expected to lie below the best of all.
	labelShortfall = 0.5
	// fewRules is the number of rules below which a sentence is too cheap to risk a beam on.
	fewRules = 100
	// boundless widens the beams until only the caps on items are left.
	boundless = 1e6
)

// beams holds what sets the budgets of one sentence's cells.
type beams struct {
	widening float32
	slack    float32
	limit    int
	features feature.Range
}

func newBeams(sentence *rules.Sentence) beams {
	doublings := math.Log2(float64(sentence.Options.PopLimit)/search.DefaultPopLimit) + sentence.Difficulty()
	b := beams{widening: doublingStep * float32(doublings), features: sentence.Features.Range()}
	b.slack = slackShare * b.widening
	b.limit = int(min(itemShare*search.DefaultPopLimit*math.Exp2(doublings/2), 1<<29)) + 4
	b.widening += max(b.features.Spread-usualSpread, 0)
	if !sentence.HasRules(fewRules) {
		b.widening, b.slack = boundless, boundless
	}
	return b
}

// of returns the beam of a cell with the given deficit. Below 0, the cell is not worth searching.
func (b *beams) of(cell chart.Cell, deficit float32) float32 {
	beam := b.widening - deficitShare*deficit
	if cell.IsGoal() {
		return beam + goalBeam
	}
	return beam + cellBeam - widthCost*float32(math.Log2(float64(cell.End-cell.Start)))
}

// budget is how much search a cell gets.
type budget struct {
	// limit is the number of pops or, in the guided search, of items.
	limit int
	// beam is how far below the cell's best a candidate may be.
	beam float32
	// optimism is the most that joining one filler to a rule is expected to add.
	optimism float32
	// slack is added to what a sweep expects of the next filler, before it gives up.
	slack float32
}

func (s *Search) budgetOf(id int32) budget {
	switch {
	case s.options.Exhaustive():
		return budget{limit: math.MaxInt32}
	case !s.guided:
		return budget{limit: s.options.PopLimit, optimism: -labelShortfall}
	case s.deficits[id] == skipped:
		return budget{}
	}
	cell, b := s.sentence.Chart.Cells[id], &s.beams
	result := budget{b.limit, max(b.of(cell, s.deficits[id]), 0), mostGain + b.features.High + b.slack, b.slack}
	if cell.IsGoal() {
		result.slack += goalSlack
	}
	return result
}
