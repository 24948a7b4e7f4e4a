package cube

import "math"

// budget is how much search a cell gets. Scores are in units of the LM's log10,
// whatever the scale of the weights.
type budget struct {
	// limit is the number of pops or, in the guided search, of items.
	limit int
	// beam is how far below the cell's best a candidate may be.
	beam float32
	// reach is how far below the cell's best the scout may have found a match.
	reach float32
	// optimism is the most that joining one filler to a rule is expected to add.
	optimism float32
	// slack and ruleSlack are added to a loop's gain, over items and over rules, before it gives up.
	slack, ruleSlack float32
}

// The guided search's constants were fitted for the least work at equal search
// error. Those of a budget hold at a pop limit of basePopLimit, and move by
// their step each time that it doubles.
const (
	basePopLimit = 100

	baseBeam      = 4.8
	baseGoalBeam  = 6.3
	beamStep      = 0.55
	baseReach     = 8.5
	reachStep     = 0.9
	baseOptimism  = 1.8
	baseSlack     = 0.0
	baseGoalSlack = 0.7
	baseRuleSlack = 0.4
	slackStep     = 0.15
	itemShare     = 0.3 // of the pop limit
	goalItemShare = 0.4

	// A cell's beam narrows by this share of its deficit, and by widthCost each time its width doubles.
	deficitShare     = 0.58
	goalDeficitShare = 0.4
	widthCost        = 0.1

	// What the scout expects a join to add, and a glue rule besides.
	joinGain = 0.2
	glueGain = 0.2

	// How much of a loop's gain fades with each member.
	itemFade = 0.3
	ruleFade = 0.1

	// The cubes of a cell mostly end in the same few boundary words. So a loop
	// gives up sooner, by these shares, when its match lags, and when its
	// candidates lose in recombination.
	lagShare  = 0.2
	lossShare = 0.6

	// Rare, large gains cause the errors that are left at high pop limits, so the
	// shares above shrink by this factor each time that the limit doubles.
	cautionStep = 0.88
)

// labelShortfall is how far the best filler with a given label is expected to lie below the best of all.
const labelShortfall = 0.5

// fewRules is the number of rules below which a sentence is too cheap to risk a beam on.
const fewRules = 100

// boundless widens the beams until only the limits on items are left.
const boundless = 1e6

// usualSpread is how much a filler's label can matter without wider beams. Tuned weights stay below it.
const usualSpread = 2

// effort holds the budgets of cells on the scout's best translation.
type effort struct {
	ordinary, goal budget
	boldness       float32 // multiplies the shares
}

func newEffort(popLimit int, labelGain float32) effort {
	level := float32(math.Log2(float64(popLimit) / basePopLimit))
	items := func(share float64) int { return int(min(share*float64(popLimit), 1<<29)) + 4 }
	e := effort{ordinary: budget{
		limit:     items(itemShare),
		beam:      baseBeam + beamStep*level,
		reach:     baseReach + reachStep*level,
		optimism:  baseOptimism + slackStep*level + labelGain,
		slack:     baseSlack + slackStep*level,
		ruleSlack: baseRuleSlack + slackStep*level,
	}}
	e.boldness = float32(math.Pow(cautionStep, float64(max(level, 0))))
	e.goal = e.ordinary
	e.goal.limit, e.goal.beam, e.goal.slack = items(goalItemShare), baseGoalBeam+beamStep*level, baseGoalSlack+slackStep*level
	return e
}

// widen allows for scores that can change by so much more than usual.
func (e *effort) widen(by float32) {
	for _, b := range [...]*budget{&e.ordinary, &e.goal} {
		b.beam, b.reach, b.optimism = b.beam+by, b.reach+by, b.optimism+by
	}
}

func (s *Search) budgetOf(id int32) budget {
	switch {
	case s.options.Exhaustive():
		return budget{limit: math.MaxInt32}
	case !s.guided:
		return budget{limit: s.options.PopLimit, optimism: -labelShortfall}
	}
	span, deficit := s.sentence.Chart.Cells[id], s.deficits[id]
	b := s.effort.goal
	if deficit > b.reach {
		return budget{}
	}
	if span.IsGoal() {
		b.beam -= goalDeficitShare * s.effort.boldness * deficit
	} else {
		b = s.effort.ordinary
		b.beam -= deficitShare*s.effort.boldness*deficit + widthCost*float32(math.Log2(float64(span.End-span.Start)/4))
	}
	b.beam, b.reach = max(b.beam, 0), b.reach-deficit
	return b
}
