package score

import "github.com/stele-mt/stele/grammar"

// WithoutLMs returns a Scorer of every feature but the language models'. It
// shares w's files, lives as long as they do, and needs no Release.
func (w *Scorer) WithoutLMs() *Scorer {
	system := *w.System
	system.LMs, system.Config.LMs = nil, nil
	return system.weigh(w.Weights)
}

// Spelling returns a word of a rule's Target. It lives until another rule is read.
func (s *Sentence) Spelling(word grammar.Symbol) []byte { return s.spellingOf(word) }

// Adopt adds and loads a rule that a search found by itself, outside the ranked
// lists: the one at offset, of a side in Chart.Sides. Its Score is that of read,
// which is the stored rule but for any feature values that the caller changed.
func (s *Sentence) Adopt(side int32, offset grammar.Offset, read *grammar.Rule) int32 {
	source := s.Chart.Sides[side]
	s.Rules = append(s.Rules, Rule{Arity: source.Arity, Side: side, offset: offset})
	id := int32(len(s.Rules) - 1)
	rule := s.checked(&s.Rules[id], read)
	s.Rules[id].Score = s.ruleWeights[source.Table].score(rule.Features) + s.targetScore(int(source.Table), rule.Target) + s.sideScore(source)
	s.load(id)
	return id
}
