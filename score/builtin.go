package score

import (
	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
)

// builtinShape returns the target side and the gap labels of a glue rule.
func builtinShape(kind int32) (target [2]grammar.Symbol, gaps [2]grammar.Label) {
	switch kind {
	case chart.GlueFirst:
		return [2]grammar.Symbol{grammar.Begin, grammar.Gap(0)}, [2]grammar.Label{grammar.X}
	case chart.GlueNext:
		return [2]grammar.Symbol{grammar.Gap(0), grammar.Gap(1)}, [2]grammar.Label{grammar.Goal, grammar.X}
	case chart.GlueEnd:
		return [2]grammar.Symbol{grammar.Gap(0), grammar.End}, [2]grammar.Label{grammar.Goal}
	}
	return [2]grammar.Symbol{grammar.Begin, grammar.End}, gaps
}

// IsBuiltin reports whether a rule is one that no grammar holds. Such a rule's
// gap takes any label, even under strict matching.
func (s *Sentence) IsBuiltin(r *Rule) bool { return s.Chart.Sides[r.Side].Table < 0 }

// addBuiltin adds the one rule, already loaded, of a built-in side.
func (s *Sentence) addBuiltin(side int32) int32 {
	source := s.Chart.Sides[side]
	r := Rule{LHS: grammar.Goal, Arity: source.Arity, Side: side, Gaps: int32(len(s.GapLabels)), Parts: int32(len(s.Parts))}
	if source.Table == chart.CopyWord {
		s.spelling = append(s.spelling[:0], s.Words[source.ID-1]...)
		for which := range s.LMs {
			s.words[which] = append(s.words[which][:0], s.lmIndex(s.spelling, -1, which))
		}
		s.addWords()
		r.LHS, r.Score = s.copyLabel, s.wordsScore(1)+s.scaled(s.Config.Copy.Feature)*float32(s.Config.Copy.Value)
	} else {
		s.addGlueParts(&r, source.Table)
	}
	r.EndParts = int32(len(s.Parts))
	s.Rules = append(s.Rules, r)
	return int32(len(s.Rules) - 1)
}

func (s *Sentence) addGlueParts(r *Rule, kind int32) {
	target, gaps := builtinShape(kind)
	s.GapLabels = append(s.GapLabels, gaps[:r.Arity]...)
	r.Score = s.targetScore(0, target[:])
	s.addParts(0, target[:])
	if kind == chart.GlueNext {
		r.Score += s.scaled(s.Config.Glue.Feature)
	}
}
