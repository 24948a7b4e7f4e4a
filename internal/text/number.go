package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// numerals says how a language writes numbers. A zero field is unknown.
type numerals struct {
	Decimal, Group string
	Zero           rune
	// Ordinals holds a suffix for each ending, where the suffix depends on it: 1st, 2nd, 11th.
	Ordinals []string
}

// numberEnd returns the length of the number that text starts with, or 0.
func numberEnd(text string, joined *token) int {
	at := 0
	if r, size := utf8.DecodeRuneInString(text); !unicode.IsDigit(r) {
		isFree := joined == nil || joined.kind == tag && joined.direction == opens || joined.kind == mark && strings.Contains(`([="$€£`, joined.spelling)
		if !isFree || !strings.ContainsRune("+-−±.", r) {
			return 0
		}
		if at = size; r != '.' && strings.HasPrefix(text[at:], ".") {
			at++
		}
	}
	digits := runOf(text[at:], unicode.IsDigit)
	if digits == 0 {
		return 0
	}
	for mayGroup := length(text[at:at+digits]) <= 3; ; {
		at += digits
		r, size := utf8.DecodeRuneInString(text[at:])
		digits = runOf(text[at+size:], unicode.IsDigit)
		switch {
		case digits == 0:
			return at
		case isGroupBlank(r) && mayGroup && length(text[at+size:at+size+digits]) == 3:
		case strings.ContainsRune(".,:/'’٫٬", r):
			mayGroup = false
		case isHyphen(r): // a range, a date or a score, whose parts must stay in order
			mayGroup = length(text[at+size:at+size+digits]) <= 3
		default:
			return at
		}
		at += size
	}
}

func isGroupBlank(r rune) bool { return strings.ContainsRune(" \u00a0\u202f\u2009\u2007", r) }

// digitValue relies on Unicode's keeping each set of ten digits together and in order.
func digitValue(r rune) rune {
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return (r - zero) % 10
}

// digitsOf returns the digits of text, in ASCII.
func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsDigit(r) {
			return -1
		}
		return '0' + digitValue(r)
	}, text)
}

// splitNumber returns the runs of digits of a number with no sign, and what parts them. Any blank is given as a space.
func splitNumber(text string) (runs, separators []string) {
	for {
		digits := runOf(text, unicode.IsDigit)
		if runs = append(runs, text[:digits]); digits == len(text) {
			return runs, separators
		}
		r, size := utf8.DecodeRuneInString(text[digits:])
		switch {
		case isGroupBlank(r):
			r = ' '
		case r == '’':
			r = '\''
		}
		separators, text = append(separators, string(r)), text[digits+size:]
	}
}

// classOf returns the class token of a number. The classes are those that change the words around them.
func (n *numerals) classOf(text string) string {
	digits := digitsOf(text)
	switch extra := length(text) - len(digits); {
	case extra == 0 && digits == "1":
		return classOne
	case extra == 0 && len(digits) == 4 && digits >= "1100" && digits < "2100":
		return classYear
	case extra == 1 && len(digits) >= 3 && len(digits) <= 4:
		runs, separators := splitNumber(text)
		if length(runs[1]) == 2 && (separators[0] == ":" || separators[0] == "." && n.Decimal == ",") {
			return classTime
		}
	}
	return classNumber
}

// rewrite writes a number of the language from in the language n. It changes the
// separators only of what is plainly a quantity, so dates and versions stay.
func (n *numerals) rewrite(text string, from *numerals, followsName bool) string {
	var out strings.Builder
	for isFirst := true; text != ""; isFirst = false {
		r, size := utf8.DecodeRuneInString(text)
		if !isHyphen(r) && r != '±' {
			size = 0
		}
		if isFirst {
			out.WriteString(text[:size])
		} else {
			out.WriteByte('-')
		}
		end := size + runOf(text[size:], func(r rune) bool { return !isHyphen(r) })
		out.WriteString(n.separate(text[size:end], from, followsName))
		text = text[end:]
	}
	text = out.String()
	if n.Zero == 0 {
		return text
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return n.Zero + digitValue(r)
		}
		return r
	}, text)
}

// separate gives a number with no sign the separators of n.
func (n *numerals) separate(text string, from *numerals, followsName bool) string {
	runs, separators := splitNumber(text)
	if n.Decimal == "" || !from.isQuantity(runs, separators, followsName) {
		return text
	}
	for i, separator := range separators {
		if separator == from.Decimal {
			runs[i] += n.Decimal
		} else {
			runs[i] += n.Group
		}
	}
	return strings.Join(runs, "")
}

func (n *numerals) isQuantity(runs, separators []string, followsName bool) bool {
	if n.Decimal == "" || len(separators) == 0 || runs[0] == "" {
		return false
	}
	groups := separators
	if separators[len(separators)-1] == n.Decimal {
		groups = separators[:len(separators)-1]
	}
	if len(groups) == 0 {
		return !followsName || n.Decimal != "." // Python 3.10
	}
	for i, separator := range groups {
		isGroup := separator == n.Group || separator == " " && isGroupBlank(first(n.Group)) || separator == otherSeparator(n.Decimal)
		if !isGroup || length(runs[i+1]) != 3 {
			return false
		}
	}
	return length(runs[0]) <= 3 && digitValue(first(runs[0])) != 0
}

func otherSeparator(separator string) string {
	if separator == "." {
		return ","
	}
	return "."
}

// endings counts the ways in which a number can end: in a digit, or in 10 to 19.
const endings = 20

func endingOf(number string) int {
	digits := "00" + digitsOf(number)
	ending := int(digits[len(digits)-1] - '0')
	if digits[len(digits)-2] == '1' {
		ending += 10
	}
	return ending
}

// agree returns the variant of a suffix that suits the number before it.
func (n *numerals) agree(suffix, number string) string {
	if len(n.Ordinals) != endings || !slices.Contains(n.Ordinals, suffix) {
		return suffix
	}
	return n.Ordinals[endingOf(number)]
}
