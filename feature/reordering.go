package feature

import (
	"math"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/model"
)

// Reordering is the lexicalised reordering models of a phrase-based system.
//
// When a phrase follows another, each model sees one of four orientations: towards
// that phrase or, if the model is hierarchical, towards a block of phrases. It scores
// the new phrase for lying there (backward), and the old one for being followed from
// there (forward). A term says which column of a phrase pair counts in which case.
//
// Apply adds the terms of one step. A search would repeat that for every hypothesis,
// so it has Tabulate sum each phrase pair's terms for all cases at once.
type Reordering struct {
	Models []model.Reordering
	// Hierarchical, which Bind sets, reports whether orientations depend on blocks.
	Hierarchical bool

	terms    []term
	columns  []float32
	values   *Values
	sentence Sentence
	blocks   []Block     // by id; 0 is the empty stack
	history  []placement // by State
}

type term struct {
	column  int
	forward bool
	slot    uint8
	feature ID
}

// Row holds a weighted score for each orientation towards a phrase, and then towards a block.
type Row [2 * model.Orientations]float32

// Slots are the two entries of a Row that count.
type Slots [2]uint8

// At returns the sum of the entries that count.
func (r *Row) At(s Slots) float32 { return r[s[0]&7] + r[s[1]&7] }

// Of returns the score if all models see the same orientation.
func (r *Row) Of(o model.Orientation) float32 { return r.At(slotsOf(o, o)) }

func slotsOf(towardsPhrase, towardsBlock model.Orientation) Slots {
	return Slots{uint8(towardsPhrase), uint8(model.Orientations + towardsBlock)}
}

// Turns holds a phrase pair's weighted scores.
type Turns struct {
	// Signature is equal for pairs with the same Forward scores.
	Signature         uint64
	Backward, Forward Row
}

// Turn says which scores one step takes.
type Turn struct {
	Backward Slots // of the new phrase
	Forward  Slots // of the one before
}

// Block is a run of words that some phrases cover together (Galley and Manning
// 2008), on a stack of those that could not be merged with it.
type Block struct {
	start, end int32
	below      int32
	Hash       uint64 // of the whole stack
}

// placement is a phrase, or the phrases of a translation so far, last first.
type placement struct {
	rule     int32
	span     Span
	block    int32
	previous State
}

func (*Reordering) isTabulated() {}

// Scores implements Feature.
func (r *Reordering) Scores() (scores []Score) {
	for _, m := range r.Models {
		t, _ := model.ParseReorderingType(m.Type) // the model's configuration was validated
		for _, name := range m.Columns[:t.Features()] {
			scores = append(scores, Score{Name: name, Initial: 0.09})
		}
	}
	return scores
}

// Bind implements Binder.
func (r *Reordering) Bind(v *Values) Feature {
	bound := &Reordering{Models: r.Models, values: v}
	for _, m := range r.Models {
		t, _ := model.ParseReorderingType(m.Type)
		bound.Hierarchical = bound.Hierarchical || t.Hierarchical && t.Backward
		for o := range model.Orientations {
			slot := slotsOf(o, o)[0]
			if t.Hierarchical {
				slot = slotsOf(o, o)[1]
			}
			for _, forward := range [...]bool{false, true} {
				if column, ok := t.Column(forward, o); ok {
					named, _ := t.Feature(forward, o)
					bound.terms = append(bound.terms, term{len(bound.columns) + column, forward, slot, v.ID(m.Columns[named])})
				}
			}
		}
		bound.columns = append(bound.columns, make([]float32, len(m.Columns))...)
	}
	return bound
}

// Start implements Starter.
func (r *Reordering) Start(s Sentence) bool {
	r.sentence, r.blocks = s, append(r.blocks[:0], Block{})
	return len(r.Models) > 0
}

// Tabulate fills in a phrase pair's scores, which must be 0.
func (r *Reordering) Tabulate(rule int32, t *Turns) {
	r.sentence.Columns(rule, r.columns)
	for i := range r.terms {
		term := &r.terms[i]
		score := r.values.Scaled(term.feature) * r.columns[term.column]
		if term.forward {
			t.Forward[term.slot&7] += score
			t.Signature = flat.Mix(t.Signature, uint64(math.Float32bits(score)))
		} else {
			t.Backward[term.slot&7] += score
		}
	}
}

// Apply implements Stateful, for one derivation at a time.
func (r *Reordering) Apply(a *Application, v *Values) State {
	next := placement{rule: a.ID, span: a.Span}
	if len(a.Fillers) == 0 && a.LHS == grammar.Goal {
		r.history = r.history[:0]
	}
	if len(a.Fillers) == 2 {
		last := a.Fillers[0].State
		next = r.history[a.Fillers[1].State]
		before, start, end := r.history[last], int32(next.span.Start), int32(next.span.End)
		turn := r.Orient(int32(before.span.Start), int32(before.span.End), before.block, start, end,
			r.covers(last, before.span.Start-1), r.covers(last, before.span.End))
		r.addTerms(next.rule, false, turn.Backward, v)
		r.addTerms(before.rule, true, turn.Forward, v)
		next.previous, next.block = last, r.Push(before.block, start, end)
	}
	r.history = append(r.history, next)
	return State(len(r.history) - 1)
}

func (r *Reordering) covers(state State, word int16) bool {
	for ; state != 0; state = r.history[state].previous {
		if span := r.history[state].span; span.Start <= word && word < span.End {
			return true
		}
	}
	return false
}

func (r *Reordering) addTerms(rule int32, forward bool, taken Slots, v *Values) {
	r.sentence.Columns(rule, r.columns)
	for _, t := range r.terms {
		if t.forward == forward && (t.slot == taken[0] || t.slot == taken[1]) {
			v.AddID(t.feature, float64(r.columns[t.column]))
		}
	}
}

func orientation(previousStart, previousEnd, start, end int32) model.Orientation {
	switch {
	case start == previousEnd:
		return model.Monotone
	case start > previousEnd:
		return model.JumpRight
	case end == previousStart:
		return model.Swap
	}
	return model.JumpLeft
}

// Orient returns the turn from the last phrase, on top of the given block, to the words from
// start up to end. leftDone and rightDone say whether the words beside the last phrase are translated.
func (r *Reordering) Orient(lastStart, lastEnd, block, start, end int32, leftDone, rightDone bool) Turn {
	plain, top := orientation(lastStart, lastEnd, start, end), &r.blocks[block]
	// The next block is not known yet, so it counts as adjacent while it still can become so.
	hopeful := plain
	if plain == model.JumpRight && !rightDone {
		hopeful = model.Monotone
	} else if plain == model.JumpLeft && !leftDone {
		hopeful = model.Swap
	}
	return Turn{slotsOf(plain, orientation(top.start, top.end, start, end)), slotsOf(plain, hopeful)}
}

// Merged returns the top of a stack of blocks after some words are put onto it.
func (r *Reordering) Merged(top, start, end int32) Block {
	for b := &r.blocks[top]; top != 0 && (b.end == start || b.start == end); b = &r.blocks[top] {
		start, end, top = min(start, b.start), max(end, b.end), b.below
	}
	return Block{start, end, top, flat.Mix(r.blocks[top].Hash, flat.Pair(start, end))}
}

// Push keeps the block that Merged returns, if any model needs it, and returns its id.
func (r *Reordering) Push(top, start, end int32) int32 {
	if !r.Hierarchical {
		return 0
	}
	r.blocks = append(r.blocks, r.Merged(top, start, end))
	return int32(len(r.blocks) - 1)
}
