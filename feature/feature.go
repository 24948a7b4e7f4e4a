// Package feature says what a feature of a translation is, and holds the built-in ones.
//
// A translation's score is the sum of its features' values times their weights. A
// Feature names some values, and computes them in one of three ways:
//
//   - A Local feature looks at one rule, out of context.
//   - A Stateful feature looks at a rule together with the states of the hypotheses
//     that fill its gaps, and gives the new hypothesis a state.
//   - A Rescorer looks at whole translations, after the search.
//
// Each reports its values to a Values. While the decoder searches, that keeps only
// their weighted sum. When it reads a finished translation out, it runs the same
// method again and lists the values by name, which is also what tuning sees.
//
// The same feature serves the chart searches and the phrase-based one. There a
// phrase pair is a rule with no gaps, and a glue rule joins it to what came before.
//
// To decode or tune with a feature of your own, pass it to stele.Model.WithFeatures.
package feature

import "math"

// Feature is one of Local, Stateful and Rescorer, or several of them. All the
// decoder's threads call it at once, unless it is a Binder.
type Feature interface {
	Scores() []Score
}

// Score describes one named value of a Feature.
type Score struct {
	Name string
	// Initial is the weight that tuning starts from, and that stele.Model.WithFeatures gives
	// a score which the weights do not name. The built-in ones are near what tuning finds,
	// so a corpus too small to tune on still gives a usable model.
	Initial float64
	// Unit is the factor that makes the value a natural logarithm or a whole count,
	// so that a tuner can treat all scores alike. 0 is 1.
	Unit float64
	// Optional scores are tuned, and missed, only if the weights name them.
	Optional bool
}

// logScore describes a score that is a log10 probability.
func logScore(name string, initial float64) Score {
	return Score{Name: name, Initial: initial, Unit: math.Ln10}
}

// Local is a feature of a rule alone. It reorders the rules that the table limit lets through.
type Local interface {
	Feature
	ScoreRule(r *Rule, v *Values)
}

// State is all that a Stateful feature needs to remember of a hypothesis. Hypotheses
// with different states do not recombine, so fewer states make a better search.
type State uint32

// Stateful is a feature that depends on what fills a rule's gaps.
type Stateful interface {
	Feature
	Apply(a *Application, v *Values) State
}

// Rescorer is a feature of a whole translation. It reorders the best that the search finds.
type Rescorer interface {
	Feature
	Rescore(d *Derivation, v *Values)
}

// Sparse is a Feature that also makes up names as it goes, too many to list as Scores.
type Sparse interface {
	Owns(name string) bool
}

// Binder is a Feature that keeps scratch memory, or looks up its IDs in advance.
// Each of the decoder's threads calls Bind once, and uses the result in its place.
type Binder interface {
	Bind(v *Values) Feature
}

// Starter is a bound Feature that is told of each sentence before it scores any of
// it. Start reports whether the feature takes part in that sentence.
type Starter interface {
	Start(s Sentence) bool
}

// Approximate is a Stateful feature with too many states to keep hypotheses apart.
// Unless the search is exhaustive they recombine all the same, and the best one's state stays.
type Approximate interface {
	IgnoredInRecombination()
}

// Bounded is a Stateful feature that tells the search how much it can change a
// score. For any other, the search assumes that its values are about 1.
type Bounded interface {
	Range() Range
}

// Range says what filling one gap adds to a score, in the units of Weights.Scaled.
type Range struct {
	Typical float32
	High    float32 // the most that is likely
	Spread  float32 // how much the choice of the filler can matter
}

// Declared is a Feature whose values stand in the rules themselves.
type Declared []Score

// Scores returns d.
func (d Declared) Scores() []Score { return d }
