// Package grammar defines synchronous rules, their text dialects, and the
// compiled, mapped form that decoders read. A phrase pair is a rule with no
// gaps, and plain Hiero is a grammar with one label.
package grammar

import "slices"

// Symbol is one position on a side of a rule: a word's id in that side's
// vocabulary, or one of the negative values below.
type Symbol int32

const (
	// Begin and End are the sentence markers, which only goal rules hold. The
	// words "<s>" and "</s>" are ordinary words.
	Begin Symbol = -1
	End   Symbol = -2

	firstGap Symbol = -3
)

// Gap returns the symbol, on either side, of the rule's k-th gap in source order, from 0.
func Gap(k int) Symbol { return firstGap - Symbol(k) }

// IsGap reports whether s is a gap.
func (s Symbol) IsGap() bool { return s <= firstGap }

// GapIndex undoes Gap.
func (s Symbol) GapIndex() int { return int(firstGap - s) }

// Label is a nonterminal's id in the vocabulary of labels.
type Label int32

const (
	// Goal labels a translated prefix of the sentence. It matches only itself.
	Goal Label = 0
	// X is the label of plain Hiero.
	X Label = 1
	// Unknown labels a copied word that fills any gap. Only a whole model numbers its labels so: no grammar has this one.
	Unknown Label = 2

	// The names of those. Goal and Unknown are reserved: any other label may have the same name.
	GoalName    = "GOAL"
	XName       = "X"
	UnknownName = "OOV"
	// PartSeparator joins the two parts of a double label.
	PartSeparator = "&&"
)

// Feature is a value for the feature with the given id in Names.Features.
type Feature struct {
	ID    int32
	Value float32
}

// Link aligns two words of a rule by their positions, gaps counted.
type Link struct{ Source, Target uint16 }

// Labeling is one way to label a rule, for preference grammars.
type Labeling struct {
	LHS         Label
	Gaps        []Label
	Probability float32
}

// Counts are the corpus counts behind a rule's relative frequencies.
type Counts struct{ Joint, Source, Target float32 }

// MaxSymbols is the most symbols that one side of a rule may have.
const MaxSymbols = 1000

// Rule is a synchronous rule. Its ids refer to a Names.
type Rule struct {
	LHS      Label
	Source   []Symbol
	Target   []Symbol
	Gaps     []Label   // in source order
	Features []Feature // those not listed are 0
	Links    []Link

	Counts    Counts     // optional
	Labelings []Labeling // optional, likeliest first
}

// Reset empties the rule and keeps its storage.
func (r *Rule) Reset() {
	*r = Rule{
		Source: r.Source[:0], Target: r.Target[:0], Gaps: r.Gaps[:0],
		Features: r.Features[:0], Links: r.Links[:0], Labelings: r.Labelings[:0],
	}
}

// Clone returns a copy that shares no storage with r.
func (r *Rule) Clone() *Rule {
	c := &Rule{
		LHS: r.LHS, Source: slices.Clone(r.Source), Target: slices.Clone(r.Target), Gaps: slices.Clone(r.Gaps),
		Features: slices.Clone(r.Features), Links: slices.Clone(r.Links), Counts: r.Counts,
	}
	for _, labeling := range r.Labelings {
		labeling.Gaps = slices.Clone(labeling.Gaps)
		c.Labelings = append(c.Labelings, labeling)
	}
	return c
}

// Names gives the ids in rules their spellings.
type Names struct {
	Source, Target, Labels, Features *Vocabulary
}

// NewNames returns empty vocabularies, but for the labels Goal and X.
func NewNames() *Names {
	names := &Names{new(Vocabulary), new(Vocabulary), new(Vocabulary), new(Vocabulary)}
	names.Labels.Reserve(GoalName)
	names.Labels.Add(XName)
	return names
}
