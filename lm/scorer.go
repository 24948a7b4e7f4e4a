package lm

// Scorer scores text from left to right, for one goroutine. It remembers each step
// until Reset, so texts that share most of their n-grams cost little more than one.
type Scorer struct{ automaton automaton }

// Context stands for all that matters of the words that a Scorer has read. It is valid until Reset.
type Context uint32

// NewScorer returns a Scorer of the model.
func NewScorer(m *Model) *Scorer {
	s := &Scorer{automaton{model: m}}
	s.automaton.reset()
	return s
}

// Reset tells the Scorer that no Context of its is in use any more.
func (s *Scorer) Reset() {
	if s.automaton.known > maxTransitions {
		s.automaton.reset()
	}
}

// Begin returns the context at the start of a sentence.
func (s *Scorer) Begin() Context {
	context, _ := s.Score(root, s.automaton.model.Begin)
	return context
}

// Score returns the context after a word, and the word's log probability.
func (s *Scorer) Score(before Context, word Word) (Context, float32) {
	match, logProb := s.automaton.step(uint32(before), word)
	return Context(s.automaton.nodes[match].relevant), logProb
}
