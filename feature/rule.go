package feature

import (
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/sequence"
	"github.com/stele-mt/stele/model"
)

// Sentence is the sentence being translated, with the rules that match it. It
// numbers those rules and their target words from 0, for this sentence alone.
// The slices that it returns must not be changed, and live until the feature returns.
type Sentence interface {
	// Words returns the input tokens.
	Words() []string
	// Match returns how labels are matched.
	Match() model.Match
	// Labels returns the names of the labels, or nil if no label can keep a rule from applying.
	Labels() *grammar.Vocabulary
	// Word spells a symbol of a target side. The markers are <s> and </s>, and a gap is empty.
	Word(symbol grammar.Symbol) string
	// InputFactor returns one factor of an input token. In a model without factors, factor 0 is the token.
	InputFactor(position, factor int) string
	// Factor returns the factor of a target word that one of the model's operation sequence models reads. With none, it is Word.
	Factor(word grammar.Symbol, factor int) string

	// Copies reports whether a rule is the built-in one that copies a word.
	Copies(rule int32) bool
	// Given reports whether markup or a glossary gives a rule.
	Given(rule int32) bool
	// Source returns a rule's source words, with "" for each gap and marker.
	Source(rule int32) []string
	// Target returns a rule's target side: words, gaps, and in a goal rule the markers.
	Target(rule int32) []grammar.Symbol
	// Links returns a rule's word links, by places in Source and Target.
	Links(rule int32) []grammar.Link
	// Inverted reports whether a rule's gaps change their order.
	Inverted(rule int32) bool
	// Labelings returns the distribution over labels of a preference grammar's rule.
	Labelings(rule int32) []grammar.Labeling
	// Columns sets values to a phrase pair's in the reordering models, 0 where it has none.
	Columns(rule int32, values []float32)
	// Positions returns the position in Words of each symbol of an applied rule's
	// source side, with -1 for each gap and marker.
	Positions(a *Application) []int
}

// Rule is one of a Sentence's rules.
type Rule struct {
	Sentence Sentence
	ID       int32
	LHS      grammar.Label
	Gaps     []grammar.Label // in source order
}

// Source is Sentence.Source for this rule.
func (r *Rule) Source() []string { return r.Sentence.Source(r.ID) }

// Target is Sentence.Target for this rule.
func (r *Rule) Target() []grammar.Symbol { return r.Sentence.Target(r.ID) }

// Links is Sentence.Links for this rule.
func (r *Rule) Links() []grammar.Link { return r.Sentence.Links(r.ID) }

// Word is Sentence.Word.
func (r *Rule) Word(symbol grammar.Symbol) string { return r.Sentence.Word(symbol) }

// Span is the input words from Start up to End, counted from 0.
type Span struct{ Start, End int16 }

// Filler is a hypothesis that fills a gap. In a phrase-based search, the Span of
// the translation so far is that of its last phrase.
type Filler struct {
	State State
	Span
}

// Application is one use of a rule. If its LHS is grammar.Goal, it makes a
// beginning of the translation: nothing will be put in front of it.
type Application struct {
	Rule
	Span
	Fillers []Filler // in source order
}

// Link aligns an input word with an output word, by their positions from 0: Source and Target.
type Link = sequence.Link

// Derivation is a whole translation.
type Derivation struct {
	Sentence Sentence
	// Source holds the input words, or those on the translation's path through a lattice.
	Source []string
	// Target holds the output words, which Sentence.Word spells.
	Target []grammar.Symbol
	// Links are in order of their source, and then of their target.
	Links []Link
}
