package stele

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/stele-mt/stele/score"
)

// ErrNoParse is the Failure of a sentence that the grammar's own glue cannot cover.
var ErrNoParse = errors.New("the grammar has no parse for the sentence")

// The parts of a Hypothesis.
type (
	Feature = score.Feature
	Link    = score.Link
	Tree    = score.Tree
)

// Features lists the features that are not 0, by name. In JSON it is an object.
type Features []Feature

// MarshalJSON implements json.Marshaler.
func (f Features) MarshalJSON() ([]byte, error) {
	values := make(map[string]float64, len(f))
	for _, feature := range f {
		values[feature.Name] = feature.Value
	}
	return json.Marshal(values)
}

// Hypothesis is one translation.
type Hypothesis struct {
	Text string `json:"text"`
	// Tokens are the output tokens, joined by spaces. They differ from Text only
	// for a model that takes raw text.
	Tokens string `json:"tokens"`
	// Score is the sum of the Features times their weights.
	Score    float64  `json:"score"`
	Features Features `json:"features"`
	// Links and Tree count in tokens.
	Links []Link `json:"links,omitzero"`
	Tree  *Tree  `json:"tree,omitempty"`
}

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

// AppendNBest appends a line for each hypothesis:
//
//	id ||| translation ||| Name=value ... ||| score
//
// Links and a tree, where the hypothesis has them, follow as further fields.
func (r *Result) AppendNBest(out []byte) []byte {
	for i := range r.Hypotheses {
		h := &r.Hypotheses[i]
		out = append(r.AppendID(out), " ||| "...)
		out = append(append(out, EscapeField(h.Text)...), " |||"...)
		if len(h.Features) == 0 {
			out = append(out, ' ') // so that the line still splits at " ||| "
		}
		for _, f := range h.Features {
			out = appendNumber(append(append(append(out, ' '), f.Name...), '='), f.Value)
		}
		out = appendNumber(append(out, " ||| "...), h.Score)
		out = append(h.AppendExtras(out), '\n')
	}
	return out
}

// AppendID appends the id that the line gave itself, or else its number.
func (r *Result) AppendID(out []byte) []byte {
	if r.Segment != "" {
		return append(out, r.Segment...)
	}
	return strconv.AppendInt(out, int64(r.ID), 10)
}

// EscapeField respells "|||" so that text can be a field of an n-best line.
func EscapeField(text string) string {
	return strings.ReplaceAll(text, "|||", "&#124;&#124;&#124;")
}

// appendNumber writes as many digits as the model's 32-bit values carry.
func appendNumber(out []byte, value float64) []byte {
	return strconv.AppendFloat(out, float64(float32(value)), 'g', -1, 32)
}

// AppendExtras appends the links and the tree, those that it has, each after " |||".
func (h *Hypothesis) AppendExtras(out []byte) []byte {
	if h.Links != nil {
		out = append(out, " |||"...)
		if len(h.Links) == 0 {
			out = append(out, ' ')
		}
		for _, link := range h.Links {
			out = append(strconv.AppendInt(append(out, ' '), int64(link.Source), 10), '-')
			out = strconv.AppendInt(out, int64(link.Target), 10)
		}
	}
	if h.Tree != nil {
		out = appendTree(append(out, " ||| "...), h.Tree, strings.NewReplacer("(", "-LRB-", ")", "-RRB-", "|||", EscapeField("|||")))
	}
	return out
}

// appendTree writes the target side in brackets, each label with the input words it covers: (X{0-2} the (X{1-2} cat)).
func appendTree(out []byte, t *Tree, escaper *strings.Replacer) []byte {
	out = append(append(append(out, '('), escaper.Replace(t.Label)...), '{')
	out = append(strconv.AppendInt(out, int64(t.Start), 10), '-')
	out = append(strconv.AppendInt(out, int64(t.End), 10), '}')
	for _, element := range t.Target {
		if out = append(out, ' '); element.Gap > 0 {
			out = appendTree(out, t.Children[element.Gap-1], escaper)
		} else {
			out = append(out, escaper.Replace(element.Word)...)
		}
	}
	return append(out, ')')
}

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
