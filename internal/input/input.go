// Package input reads what a line of input can bring besides its words: Moses's
// markup, cdec's segments with their own grammars, and word lattices. All of
// them, and the terms of a glossary, become Extras, which last for one sentence.
package input

import (
	"fmt"
	"slices"
	"strings"
)

// Policy says how translations given for a span stand to the model's rules.
type Policy string

// The policies, as Moses names them.
const (
	// Ignore drops the given translations.
	Ignore Policy = "ignore"
	// Inclusive lets them compete with the rules.
	Inclusive Policy = "inclusive"
	// Exclusive bans every rule that translates a word of the span.
	Exclusive Policy = "exclusive"
	// Constraint is Exclusive, but for the rules that hold all the words of the
	// span and one of the given translations.
	Constraint Policy = "constraint"
)

// PassThrough is Moses's name for reading no markup, whatever the model says.
const PassThrough = "pass-through"

// Validate returns an error unless p is one of the policies.
func (p Policy) Validate() error {
	if p != Ignore && p != Inclusive && p != Exclusive && p != Constraint {
		return fmt.Errorf("unknown markup mode %q: want ignore, inclusive, exclusive or constraint", p)
	}
	return nil
}

// MaxPhrase is the most words in a given translation, and in the span that it is for.
const MaxPhrase = 100

// Span is a half-open range of word positions, from 0.
type Span struct{ Start, End int }

// Translation is a target phrase that the input gives.
type Translation struct {
	Words []string
	// Text is the phrase as it was written.
	Text string
	// LogProb is a natural logarithm.
	LogProb float64
	// Label is its left-hand side; if empty, that of a copied word.
	Label string
}

// Choice gives a span its translations.
type Choice struct {
	Span
	Policy       Policy
	Translations []Translation
}

// Extras are the rules and constraints of one sentence.
type Extras struct {
	Choices []Choice
	// Walls and Zones limit reordering in a phrase-based search. A wall stands
	// before the word with its number.
	Walls []int
	Zones []Span
	// Arcs, in order of their starts, replace the words, which then only stand
	// for the steps from one node of the lattice to the next.
	Arcs []Arc
	// Grammar adds to the model's grammars.
	Grammar *Grammar
}

// AddPunctuationWalls puts walls around each mark of punctuation, as Moses does: but for those next to the first word.
func (e *Extras) AddPunctuationWalls(words []string) {
	for i, word := range words {
		if i > 0 && len(word) == 1 && strings.Contains(`,.!?:;"`, word) {
			if e.Walls = append(e.Walls, i+1); i > 1 {
				e.Walls = append(e.Walls, i)
			}
		}
	}
}

// CutBefore returns the last position after start and up to end that lies inside no choice, or else start.
func (e *Extras) CutBefore(start, end int) int {
	for e != nil && end > start && slices.ContainsFunc(e.Choices, func(c Choice) bool { return c.Start < end && end < c.End }) {
		end--
	}
	return end
}

// Piece returns the extras of some of the words, as a sentence of their own.
func (e *Extras) Piece(start, end int) *Extras {
	if e == nil {
		return nil
	}
	piece := &Extras{Grammar: e.Grammar}
	for _, c := range e.Choices {
		if c.Start >= start && c.End <= end {
			c.Span = Span{c.Start - start, c.End - start}
			piece.Choices = append(piece.Choices, c)
		}
	}
	for _, wall := range e.Walls {
		if wall > start && wall < end {
			piece.Walls = append(piece.Walls, wall-start)
		}
	}
	for _, zone := range e.Zones {
		if zone.End > start && zone.Start < end {
			piece.Zones = append(piece.Zones, Span{max(zone.Start, start) - start, min(zone.End, end) - start})
		}
	}
	return piece
}

// Options say what a line may hold besides words. With the zero value, all of it is words, unless the model asks for markup.
type Options struct {
	// Markup, unless empty, reads Moses's tags, and says what becomes of the translations that they give.
	Markup Policy
	// Lattices reads each line as a lattice in Python Lattice Format.
	Lattices bool
	// Segments reads a line that is wrapped in <seg id="7"> and </seg>.
	Segments bool
	// GrammarFiles is Segments, and also reads the files that <seg grammar="...">
	// names. Whoever writes the input can then have any file read.
	GrammarFiles bool
}
