package score

import (
	"math"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/model"
)

// The features of a preference grammar (Venugopal et al. 2009).
const (
	// PreferenceFeature sums the log probability that a rule's fillers have labels that it was seen with.
	PreferenceFeature = "Preference"
	// PreferenceMismatchFeature counts the rules for which that probability is 0.
	PreferenceMismatchFeature = "PreferenceMismatch"
)

func isPreference(name string) bool {
	return name == PreferenceFeature || name == PreferenceMismatchFeature
}

// keptLabels is how many labels an item's distribution keeps.
const keptLabels = 2

type share struct {
	label       grammar.Label
	probability float32
}

// distribution is an item's likeliest labels, best first. A copied word has OOV
// alone, which stands for any label.
type distribution [keptLabels]share

func (d *distribution) of(label grammar.Label) float32 {
	for _, s := range d {
		if s.label == label || s.label == OOV {
			return s.probability
		}
	}
	return 0
}

type labeling struct {
	share
	gaps     int32 // where they start in Sentence.GapLabels
	repeated bool  // an earlier labelling of the rule has the same gaps
}

type ruleLabelings struct {
	first, end int32 // in preferences.labelings
	marginal   int32 // the distribution of its left-hand side, in preferences.distributions
}

type preferences struct {
	ofRule            []ruleLabelings
	labelings         []labeling
	distributions     []distribution
	distributionIDs   flat.Table
	totals            []share
	preferenceWeights [2]float32
}

func (p *preferences) reset() {
	p.ofRule, p.labelings, p.distributions = p.ofRule[:0], p.labelings[:0], append(p.distributions[:0], distribution{})
	p.distributionIDs.Clear()
}

// Preferring reports whether items carry distributions over labels.
func (s *Sentence) Preferring() bool { return s.Match == model.Preference }

// Prefer applies a loaded rule to fillers with the given distributions, which
// are ids that it returned before. It returns the new item's, and the score.
func (s *Sentence) Prefer(r *Rule, fillers []grammar.Label) (grammar.Label, float32) {
	result, phi := s.prefer(r, fillers)
	if phi == 0 {
		return result, s.preferenceWeights[1]
	}
	return result, s.preferenceWeights[0] * float32(math.Log(float64(phi)))
}

func (s *Sentence) prefer(r *Rule, fillers []grammar.Label) (result grammar.Label, phi float32) {
	if r.LHS == grammar.Goal {
		return 0, 1
	}
	rule := s.labelingsOf(r)
	if len(fillers) == 0 {
		return grammar.Label(rule.marginal), 1
	}
	s.totals = s.totals[:0]
	for _, l := range s.labelings[rule.first:rule.end] {
		fit := float32(1)
		for k := 0; k < len(fillers) && fit > 0; k++ {
			fit *= s.distributions[fillers[k]].of(s.GapLabels[int(l.gaps)+k])
		}
		if fit == 0 {
			continue
		}
		if !l.repeated {
			phi += fit
		}
		s.addShare(l.label, l.probability*fit)
	}
	if phi == 0 {
		return grammar.Label(rule.marginal), 0
	}
	// A copied word fits every labelling, which could take the sum past 1.
	return grammar.Label(s.internTotals()), min(phi, 1)
}

func (p *preferences) addShare(label grammar.Label, probability float32) {
	for i := range p.totals {
		if p.totals[i].label == label {
			p.totals[i].probability += probability
			return
		}
	}
	p.totals = append(p.totals, share{label, probability})
}

// internTotals normalises the totals, keeps the likeliest, and numbers the outcome.
func (p *preferences) internTotals() int32 {
	var d distribution
	var sum float32
	for _, total := range p.totals {
		sum += total.probability
		for i := range d {
			if total.probability > d[i].probability {
				d[i], total = total, d[i]
			}
		}
	}
	var key uint64
	for i := range d {
		if sum > 0 {
			d[i].probability /= sum
		}
		key = flat.Mix(key, flat.Pair(d[i].label, math.Float32bits(d[i].probability)))
	}
	id := p.distributionIDs.At(key)
	if *id == 0 {
		*id, p.distributions = int32(len(p.distributions)), append(p.distributions, d)
	}
	return *id
}

// labelingsOf reads a rule's labellings. A rule with none has just its own.
func (s *Sentence) labelingsOf(r *Rule) ruleLabelings {
	if r.labelings != 0 {
		return s.ofRule[r.labelings-1]
	}
	first := len(s.labelings)
	if table := int(s.Chart.Sides[r.Side].Table); s.isStored(int32(table)) {
		for _, read := range s.checked(r, s.readers[table].Rule(r.offset)).Labelings {
			l := labeling{share: share{s.label(table, read.LHS), read.Probability}, gaps: int32(len(s.GapLabels))}
			for _, label := range read.Gaps {
				s.GapLabels = append(s.GapLabels, s.label(table, label))
			}
			l.repeated = slices.ContainsFunc(s.labelings[first:], func(earlier labeling) bool {
				return slices.Equal(s.GapLabels[earlier.gaps:earlier.gaps+r.Arity], s.GapLabels[l.gaps:])
			})
			s.labelings = append(s.labelings, l)
		}
	}
	if len(s.labelings) == first {
		s.labelings = append(s.labelings, labeling{share: share{r.LHS, 1}, gaps: r.Gaps})
	}
	s.totals = s.totals[:0]
	for _, l := range s.labelings[first:] {
		s.addShare(l.label, l.probability)
	}
	s.ofRule = append(s.ofRule, ruleLabelings{int32(first), int32(len(s.labelings)), s.internTotals()})
	r.labelings = int32(len(s.ofRule))
	return s.ofRule[r.labelings-1]
}
