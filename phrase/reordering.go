package phrase

import (
	"math"

	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/model"
)

// Every reordering model sees one of four orientations, towards the previous
// phrase or, if it is hierarchical, towards the previous block of phrases. So the
// weighted sum over any number of models is two entries of a row of eight.
type row [2 * model.Orientations]float32

// slots are the two entries of a row that count.
type slots [2]uint8

func (r *row) at(s slots) float32 { return r[s[0]&7] + r[s[1]&7] }

func slotsOf(towardsPhrase, towardsBlock model.Orientation) slots {
	return slots{uint8(towardsPhrase), uint8(model.Orientations + towardsBlock)}
}

func (r *row) of(o model.Orientation) float32 { return r.at(slotsOf(o, o)) }

// turns holds an option's weighted reordering scores.
type turns struct {
	ahead             [2]float32 // the forward score to expect if the first gap is next in order, and if not
	signature         uint64     // of forward
	backward, forward row
}

func (t *turns) inOrder() float32 { return t.backward.of(model.Monotone) + t.ahead[0] }

func (t *turns) most() float32 {
	b := &t.backward
	return max(b[0], b[1], b[2], b[3]) + max(b[4], b[5], b[6], b[7]) + max(t.ahead[0], t.ahead[1])
}

// turn says which reordering scores a move takes.
type turn struct {
	backward slots // of the new phrase
	forward  slots // of the one before
	ahead    uint8
}

// block is a run of words that some phrases cover together (Galley and Manning
// 2008), on a stack of those that could not be merged with it.
type block struct {
	start, end int32
	below      int32
	hash       uint64 // of the whole stack
}

// term is one value of a rule as it adds to a row.
type term struct {
	column  int
	forward bool
	slot    uint8
	feature string
	weight  float32
}

type reordering struct {
	models       []model.Reordering
	terms        []term
	hierarchical bool
	blocks       []block // block 0 is the empty stack
	values       []float32
	jumpCost     float32 // what a phrase out of order is expected to lose
}

func (s *Search) weighReorderings() {
	s.models, s.terms, s.hierarchical = s.config.Reorderings, s.terms[:0], false
	first := 0
	for _, r := range s.models {
		t, _ := model.ParseReorderingType(r.Type) // the model's configuration was validated
		s.hierarchical = s.hierarchical || t.Hierarchical && t.Backward
		for o := range model.Orientations {
			slot := slotsOf(o, o)[0]
			if t.Hierarchical {
				slot = slotsOf(o, o)[1]
			}
			for _, forward := range [...]bool{false, true} {
				if column, ok := t.Column(forward, o); ok {
					named, _ := t.Feature(forward, o)
					feature := r.Columns[named]
					s.terms = append(s.terms, term{first + column, forward, slot, feature, s.sentence.Weight(feature)})
				}
			}
		}
		first += len(r.Columns)
	}
	s.values = make([]float32, first)
}

func (s *Search) weighTurns(t *turns, rule int32) {
	if len(s.terms) == 0 {
		return
	}
	s.sentence.ReadColumns(rule, s.values)
	for i := range s.terms {
		term := &s.terms[i]
		score := term.weight * s.values[term.column]
		if term.forward {
			t.forward[term.slot&7] += score
			t.signature = flat.Mix(t.signature, uint64(math.Float32bits(score)))
		} else {
			t.backward[term.slot&7] += score
		}
	}
	t.ahead = [2]float32{t.forward.of(model.Monotone), max(t.forward.of(model.Swap), t.forward.of(model.JumpLeft))}
}

// estimateJumps sets jumpCost from the best option of each span.
func (s *Search) estimateJumps() {
	const jumpShare = 0.5 // since the search picks the phrases that mind a jump least
	var sum float32
	for _, span := range s.spans {
		t := &s.optionList[span.first].turns
		sum += t.backward.of(model.JumpRight) + t.forward.of(model.JumpRight) - t.inOrder()
	}
	s.jumpCost = jumpShare * sum / float32(max(len(s.spans), 1))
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

// orient sets the slots for translating some words next.
func (s *Search) orient(t *turn, p *place, start, end int32) {
	plain, top := orientation(p.start, p.end, start, end), &s.blocks[p.block]
	// The next block is not known yet, so it counts as adjacent while it still can become so.
	hopeful, c := plain, s.coverageOf(p)
	if plain == model.JumpRight && !c.Has(int(p.end)) {
		hopeful = model.Monotone
	} else if plain == model.JumpLeft && !c.Has(int(p.start-1)) {
		hopeful = model.Swap
	}
	t.backward, t.forward = slotsOf(plain, orientation(top.start, top.end, start, end)), slotsOf(plain, hopeful)
}

// merged returns the top of a stack of blocks after some words are pushed onto it.
func (s *Search) merged(top, start, end int32) block {
	for b := &s.blocks[top]; top != 0 && (b.end == start || b.start == end); b = &s.blocks[top] {
		start, end, top = min(start, b.start), max(end, b.end), b.below
	}
	return block{start, end, top, flat.Mix(s.blocks[top].hash, flat.Pair(start, end))}
}
