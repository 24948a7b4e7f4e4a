package phrase

import (
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/model"
)

// turns holds an option's reordering scores, with what the search expects of them.
type turns struct {
	ahead [2]float32 // the forward score to expect if the first gap is next in order, and if not
	feature.Turns
}

func (t *turns) inOrder() float32 { return t.Backward.Of(model.Monotone) + t.ahead[0] }

func (t *turns) most() float32 {
	b := &t.Backward
	return max(b[0], b[1], b[2], b[3]) + max(b[4], b[5], b[6], b[7]) + max(t.ahead[0], t.ahead[1])
}

// turn says which reordering scores a move takes.
type turn struct {
	feature.Turn
	ahead uint8
}

func (s *Search) reorders() bool { return len(s.reordering.Models) > 0 }

func (s *Search) weighTurns(t *turns, rule int32) {
	if s.reorders() {
		s.reordering.Tabulate(rule, &t.Turns)
		t.ahead = [2]float32{t.Forward.Of(model.Monotone), max(t.Forward.Of(model.Swap), t.Forward.Of(model.JumpLeft))}
	}
}

// estimateJumps sets jumpCost from the best option of each span.
func (s *Search) estimateJumps() {
	const jumpShare = 0.5 // since the search picks the phrases that mind a jump least
	var sum float32
	for _, span := range s.spans {
		t := &s.optionList[span.first].turns
		sum += t.Backward.Of(model.JumpRight) + t.Forward.Of(model.JumpRight) - t.inOrder()
	}
	s.jumpCost = jumpShare * sum / float32(max(len(s.spans), 1))
}
