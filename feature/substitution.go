package feature

import (
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/model"
)

// Substitution is soft label matching (Wenniger, Sima'an and Way 2017). Any
// hypothesis may fill any gap, and these features count what goes where:
//
//	MATCH, NOMATCH    the labels are equal, or not; neither for glue or a copied word
//	subst(FILLER,GAP) one for each pair; the gap of a glue rule is GLUE
//	sparse(LHS;GAP,GAP;monotone;FILLER,FILLER)  one for each way to fill a rule
//
// Double labels have a set for each part, numbered: MATCH1, subst2(A,B).
// The state of a hypothesis is its label.
type Substitution struct {
	// Labels are those of the model.
	Labels *grammar.Vocabulary
	// ByRule turns on the features for each way to fill a rule.
	ByRule bool

	values   *Values
	parts    []labelPart
	spelling []byte
}

// glueGap stands for the label of an ordinary gap in a goal rule.
const glueGap = grammar.Goal

// Scores implements Feature.
func (s *Substitution) Scores() (scores []Score) {
	suffixes := partSuffixes(s.Labels)
	for _, suffix := range suffixes {
		share := 1 / float64(len(suffixes))
		scores = append(scores,
			Score{Name: matchName + suffix, Initial: 0.07 * share, Optional: true},
			Score{Name: mismatchName + suffix, Initial: -0.025 * share, Optional: true})
	}
	return scores
}

// Owns implements Sparse.
func (s *Substitution) Owns(name string) bool {
	return isSubstitution(name) && name[len(name)-1] == ')'
}

// Bind implements Binder.
func (s *Substitution) Bind(v *Values) Feature { return &Substitution{ByRule: s.ByRule, values: v} }

// Start implements Starter.
func (s *Substitution) Start(sentence Sentence) bool {
	labels := sentence.Labels()
	if labels == nil || sentence.Match() != model.Soft {
		return false
	}
	if labels != s.Labels {
		s.Labels, s.parts = labels, newLabelParts(labels, s.values)
	}
	return true
}

// Range implements Bounded.
func (s *Substitution) Range() (r Range) {
	for i := range s.parts {
		p := &s.parts[i]
		match, mismatch := s.values.Scaled(p.match), s.values.Scaled(p.mismatch)
		r.Typical += (match + mismatch) / 2
		r.High += max(match, mismatch, 0) + p.bestPair/2
		r.Spread += max(match-mismatch, mismatch-match) + p.largest
	}
	return r
}

// Apply implements Stateful.
func (s *Substitution) Apply(a *Application, v *Values) State {
	for i := range s.parts {
		p := &s.parts[i]
		for k, filler := range a.Fillers {
			gap, label := a.Gaps[k], grammar.Label(filler.State)
			if gap == grammar.Goal {
				continue
			}
			if a.LHS == grammar.Goal {
				gap = glueGap
			}
			g, f := &p.of[gap], &p.of[label]
			pair := p.pairs[g.row+f.column]
			if pair == 0 && v.Listing() {
				s.spelling = p.appendPairName(s.spelling[:0], label, gap)
				pair = v.IDOfBytes(s.spelling)
			}
			v.AddID(pair, 1)
			switch {
			case gap == glueGap || label == grammar.Unknown:
			case g.id == f.id:
				v.AddID(p.match, 1)
			default:
				v.AddID(p.mismatch, 1)
			}
		}
		if s.ByRule && len(a.Fillers) > 0 && (p.hasRuleWeights || v.Listing()) {
			v.AddID(s.ruleFeature(p, a, v), 1)
		}
	}
	return State(a.LHS)
}

// ruleFeature returns the feature for this way to fill the rule, or 0 if it has no weight and need not be listed.
func (s *Substitution) ruleFeature(p *labelPart, a *Application, v *Values) ID {
	inverted := a.Sentence.Inverted(a.ID)
	if v.Listing() {
		s.spelling = p.appendRuleName(s.spelling[:0], a, inverted)
		return v.IDOfBytes(s.spelling)
	}
	key := flat.Mix(orderKey(inverted), uint64(p.of[a.LHS].id))
	for _, gap := range a.Gaps {
		if a.LHS == grammar.Goal {
			gap = glueGap
		}
		key = flat.Mix(key, uint64(p.of[gap].id))
	}
	for _, filler := range a.Fillers {
		key = flat.Mix(key, uint64(p.of[filler.State].id))
	}
	return ID(p.rules.Get(key))
}

func orderKey(inverted bool) uint64 {
	if inverted {
		return 2
	}
	return 1
}
