package stele

import (
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/decode"
	"github.com/stele-mt/stele/internal/translate"
)

// ErrNoParse is the Failure of a sentence that the grammar's own glue cannot cover.
var ErrNoParse = translate.ErrNoParse

// ErrFactors is the Failure of a line with a word that lacks the factors that the model reads.
var ErrFactors = translate.ErrFactors

// ErrDenseLattice is the Failure of a lattice that would take too much memory.
var ErrDenseLattice = decode.ErrDenseLattice

// Hypothesis is one translation.
//
//	Text     string
//	Tokens   string    the output tokens, joined by spaces
//	Score    float64   the sum of the Features times their weights
//	Features Features
//	Links    []Link    if Options.Links asks for them; they count tokens
//	Tree     *Tree     if Options.Tree asks for it
type Hypothesis = decode.Hypothesis

// The parts of a Hypothesis.
type (
	// Features lists the features that are not 0, by name. In JSON it is an object.
	Features = decode.Features
	Feature  = feature.Value
	Link     = feature.Link
	// Tree is a rule with its Label, the input tokens from Start up to End, its Source
	// and Target sides, and the Children that fill its gaps.
	Tree = decode.Tree
	// Element is a Word of a rule or else a Gap, which numbers a child from 1, with its Label.
	Element = decode.Element
)

// Result is the translation of one line.
type Result struct {
	// ID is the number of the line in its stream, from 0.
	ID int `json:"id"`
	// Segment is the id that the line gave itself, if it was read as a segment.
	Segment string `json:"segment,omitempty"`
	// Source holds the input tokens.
	Source []string `json:"source"`
	// Hypotheses come best first. There is always one.
	Hypotheses []Hypothesis `json:"hypotheses"`
	// Failure says why the only hypothesis is a copy of the input, if it is.
	Failure error `json:"-"`
}

// Text returns the best translation.
func (r *Result) Text() string { return r.Hypotheses[0].Text }

// Report is a Result as JSON shows it.
type Report struct {
	Result
	Text    string `json:"text"`              // the best translation
	Failure string `json:"failure,omitempty"` // why that is a copy of the input
}

// Report returns the result in the form that is written as JSON.
func (r *Result) Report() Report {
	report := Report{Result: *r, Text: r.Text()}
	if r.Failure != nil {
		report.Failure = r.Failure.Error()
	}
	return report
}
