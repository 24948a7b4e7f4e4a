package compat

import (
	"math"
	"strconv"
	"strings"

	"github.com/stele-mt/stele"
)

// AppendNBest appends a line for each hypothesis:
//
//	id ||| translation ||| Name=value ... ||| score
//
// Links and a tree, where the hypothesis has them, follow as further fields.
func AppendNBest(out []byte, r *stele.Result) []byte {
	for i := range r.Hypotheses {
		h := &r.Hypotheses[i]
		out = append(AppendID(out, r), " ||| "...)
		out = append(append(out, EscapeField(h.Text)...), " |||"...)
		if len(h.Features) == 0 {
			out = append(out, ' ') // so that the line still splits at " ||| "
		}
		for _, f := range h.Features {
			out = appendNumber(append(append(append(out, ' '), f.Name...), '='), f.Value)
		}
		out = appendNumber(append(out, " ||| "...), h.Score)
		out = append(AppendExtras(out, h), '\n')
	}
	return out
}

// AppendID appends the id that the line gave itself, or else its number.
func AppendID(out []byte, r *stele.Result) []byte {
	if r.Segment != "" {
		return append(out, r.Segment...)
	}
	return strconv.AppendInt(out, int64(r.ID), 10)
}

// EscapeField respells "|||" so that text can be a field of an n-best line.
func EscapeField(text string) string {
	return strings.ReplaceAll(text, "|||", "&#124;&#124;&#124;")
}

// appendNumber writes as many digits as the model's 32-bit values carry, and never an infinity.
func appendNumber(out []byte, value float64) []byte {
	return strconv.AppendFloat(out, float64(float32(max(min(value, math.MaxFloat32), -math.MaxFloat32))), 'g', -1, 32)
}

// AppendExtras appends the links and the tree, those that it has, each after " |||".
func AppendExtras(out []byte, h *stele.Hypothesis) []byte {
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
func appendTree(out []byte, t *stele.Tree, escaper *strings.Replacer) []byte {
	out = append(append(append(out, '('), escaper.Replace(t.Label)...), '{')
	out = append(strconv.AppendInt(out, int64(t.Start), 10), '-')
	out = append(strconv.AppendInt(out, int64(t.End), 10), '}')
	for _, element := range t.Target {
		out = append(out, ' ')
		if element.Gap > 0 {
			out = appendTree(out, t.Children[element.Gap-1], escaper)
		} else {
			out = append(out, escaper.Replace(element.Word)...)
		}
	}
	return append(out, ')')
}
