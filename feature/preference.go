package feature

import (
	"math"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/model"
)

// The names of Preference's scores.
const (
	// PreferenceName sums the log probability that a rule's fillers have labels that it was seen with.
	PreferenceName = "Preference"
	// PreferenceMismatchName counts the rules for which that probability is 0.
	PreferenceMismatchName = "PreferenceMismatch"
)

// Preference scores a preference grammar (Venugopal et al. 2009). Each rule has a
// distribution over the ways in which it was labelled. The state of a hypothesis
// numbers a distribution over its own label, which follows from those of its fillers.
type Preference struct {
	logProb, mismatch ID

	ofRule        []ruleLabelings // by rule, once it is used
	labelings     []labeling
	gaps          []grammar.Label
	distributions []distribution // by State
	states        flat.Table
	totals        []share
}

// keptLabels is how many labels a hypothesis's distribution keeps.
const keptLabels = 2

type share struct {
	label       grammar.Label
	probability float32
}

// distribution is a hypothesis's likeliest labels, best first. A copied word has
// grammar.Unknown alone, which stands for any label.
type distribution [keptLabels]share

func (d *distribution) of(label grammar.Label) float32 {
	for _, s := range d {
		if s.label == label || s.label == grammar.Unknown {
			return s.probability
		}
	}
	return 0
}

type labeling struct {
	share
	gaps     int32 // where they start in Preference.gaps
	repeated bool  // an earlier labelling of the rule has the same gaps
}

type ruleLabelings struct {
	first, end int32 // in Preference.labelings
	marginal   State // the distribution of its left-hand side
}

// Scores implements Feature.
func (*Preference) Scores() []Score {
	return []Score{{Name: PreferenceName, Initial: 0.01, Optional: true}, {Name: PreferenceMismatchName, Initial: -0.03, Optional: true}}
}

// Bind implements Binder.
func (*Preference) Bind(v *Values) Feature {
	return &Preference{logProb: v.ID(PreferenceName), mismatch: v.ID(PreferenceMismatchName)}
}

// IgnoredInRecombination implements Approximate.
func (*Preference) IgnoredInRecombination() {}

// Range implements Bounded. Nearly all of its values are costs, which need no wider beam.
func (*Preference) Range() Range { return Range{} }

// Start implements Starter.
func (p *Preference) Start(s Sentence) bool {
	p.ofRule, p.labelings, p.gaps = p.ofRule[:0], p.labelings[:0], p.gaps[:0]
	p.distributions = append(p.distributions[:0], distribution{})
	p.states.Clear()
	return s.Match() == model.Preference
}

// Apply implements Stateful.
func (p *Preference) Apply(a *Application, v *Values) State {
	if a.LHS == grammar.Goal {
		return 0
	}
	rule := p.labelingsOf(&a.Rule)
	if len(a.Fillers) == 0 {
		return rule.marginal
	}
	var phi float32
	p.totals = p.totals[:0]
	for _, l := range p.labelings[rule.first:rule.end] {
		fit := float32(1)
		for k := 0; k < len(a.Fillers) && fit > 0; k++ {
			fit *= p.distributions[a.Fillers[k].State].of(p.gaps[int(l.gaps)+k])
		}
		if fit == 0 {
			continue
		}
		if !l.repeated {
			phi += fit
		}
		p.addShare(l.label, l.probability*fit)
	}
	if phi == 0 {
		v.AddID(p.mismatch, 1)
		return rule.marginal
	}
	// A copied word fits every labelling, which could take the sum past 1.
	v.AddID(p.logProb, math.Log(float64(min(phi, 1))))
	return p.stateOfTotals()
}

func (p *Preference) addShare(label grammar.Label, probability float32) {
	for i := range p.totals {
		if p.totals[i].label == label {
			p.totals[i].probability += probability
			return
		}
	}
	p.totals = append(p.totals, share{label, probability})
}

// stateOfTotals normalises the totals, keeps the likeliest, and numbers the outcome.
func (p *Preference) stateOfTotals() State {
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
	id := p.states.At(key)
	if *id == 0 {
		*id, p.distributions = int32(len(p.distributions)), append(p.distributions, d)
	}
	return State(*id)
}

// labelingsOf reads a rule's labellings. A rule with none has just its own.
func (p *Preference) labelingsOf(r *Rule) ruleLabelings {
	if missing := int(r.ID) + 1 - len(p.ofRule); missing > 0 {
		p.ofRule = append(p.ofRule, make([]ruleLabelings, missing)...)
	}
	if known := p.ofRule[r.ID]; known.end > 0 {
		return known
	}
	all := r.Sentence.Labelings(r.ID)
	if len(all) == 0 {
		all = []grammar.Labeling{{LHS: r.LHS, Gaps: r.Gaps, Probability: 1}}
	}
	first := len(p.labelings)
	p.totals = p.totals[:0]
	for i, l := range all {
		repeated := slices.ContainsFunc(all[:i], func(earlier grammar.Labeling) bool { return slices.Equal(earlier.Gaps, l.Gaps) })
		p.labelings = append(p.labelings, labeling{share{l.LHS, l.Probability}, int32(len(p.gaps)), repeated})
		p.gaps = append(p.gaps, l.Gaps...)
		p.addShare(l.LHS, l.Probability)
	}
	p.ofRule[r.ID] = ruleLabelings{int32(first), int32(len(p.labelings)), p.stateOfTotals()}
	return p.ofRule[r.ID]
}
