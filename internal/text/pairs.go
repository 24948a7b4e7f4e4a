package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// family is a set of quotation marks that pair with each other. Which of them
// opens depends on the language: „a“, “a”, ”a”, «a», »a«.
type family uint8

const (
	notQuotes family = iota
	doubleQuotes
	singleQuotes
	guillemets
	singleGuillemets
	corners
)

func familyOf(r rune) family {
	switch r {
	case '"', '“', '”', '„', '‟', '＂':
		return doubleQuotes
	case '\'', '‘', '’', '‚', '`', '´', 'ʼ':
		return singleQuotes
	case '«', '»':
		return guillemets
	case '‹', '›':
		return singleGuillemets
	case '「', '」', '『', '』':
		return corners
	}
	return notQuotes
}

// bracketDirection returns alone for a token that is no bracket.
func bracketDirection(token string) direction {
	r, size := utf8.DecodeRuneInString(token)
	switch {
	case size != len(token) || isASCIILetter(r) || familyOf(r) != notQuotes:
		return alone
	case unicode.Is(unicode.Ps, r):
		return opens
	case unicode.Is(unicode.Pe, r):
		return closes
	}
	return alone
}

// bracketsFit relies on Unicode's putting a closing bracket just after its opening one.
func bracketsFit(opener, closer string) bool {
	distance := first(closer) - first(opener)
	return distance == 1 || distance == 2
}

// pairMarks finds the direction and the partner of each quote and bracket.
func (l *Line) pairMarks() {
	var open []int
	for i := range l.tokens {
		t := &l.tokens[i]
		switch {
		case t.kind != mark:
			continue
		case t.spelling == `"` || t.spelling == "'":
			open = l.pairQuote(open, i)
			continue
		}
		if t.direction = bracketDirection(t.spelling); t.direction == opens {
			open = append(open, i)
		} else if t.direction == closes {
			open = l.closePair(open, i, func(opener *token) bool { return bracketsFit(opener.spelling, t.spelling) })
		}
	}
	for i := range l.tokens {
		t := &l.tokens[i]
		if t.kind != mark {
			continue
		}
		if t.spelling == "'" && t.partner == none { // an apostrophe
			t.isQuote, t.direction = false, alone
		}
		if t.isKept = t.direction != alone || t.spelling == `"` || l.language.isRare(t.spelling); t.isQuote {
			t.form = openQuote
			if t.direction == closes {
				t.form = closeQuote
			}
		}
	}
}

// pairQuote decides by its neighbours whether the quote at i opens or closes.
func (l *Line) pairQuote(open []int, i int) []int {
	t, before, after := &l.tokens[i], l.joinedBefore(i), l.joinedAfter(i)
	r := first(l.text[t.start:])
	leansLeft := before != nil && before.direction != opens && !before.is(":") && !before.is(dash)
	leansRight := after != nil && (after.kind != tag || after.direction != closes) &&
		(after.kind != mark || after.is(ellipsis) || !isTerminal(first(after.spelling)) && bracketDirection(after.spelling) != closes)
	if !strings.ContainsRune("„‚「『", r) && (leansLeft || !leansRight) {
		open = l.closePair(open, i, func(opener *token) bool { return familyOf(first(l.text[opener.start:])) == familyOf(r) })
	}
	followsWord := leansLeft && before.isWordLike() && !isUnspaced(last(before.spelling))
	switch {
	case t.partner != none:
		t.isQuote, t.direction = true, closes
	case followsWord && before.kind == number: // inches
	case followsWord || leansLeft && !leansRight:
		t.isQuote, t.direction = true, closes // of a quotation from an earlier line
	case leansRight || t.spelling == `"`:
		t.isQuote, t.direction = true, opens
		open = append(open, i)
	}
	return open
}

// isRare reports whether the training text has too few of a mark to show how it is translated.
func (l *Language) isRare(mark string) bool {
	switch {
	case mark == "-" || mark == "'" || l.Mode == Characters:
		return false
	case l.Common != nil:
		return !l.Common[mark]
	}
	return !isTerminal(first(mark)) && !strings.Contains("¿¡%$&"+dash, mark) || mark == ";" || mark == ellipsis
}

// quote returns the mark that opens or closes a quotation. typed is the source's mark, if it has one.
func (l *Language) quote(d direction, isInner bool, typed string) string {
	pair := [2]string{`"`, `"`}
	switch {
	case isInner && len(l.Quotes) > 1:
		pair = l.Quotes[1]
	case !isInner && len(l.Quotes) > 0:
		pair = l.Quotes[0]
	case isInner || typed == "'":
		pair = [2]string{"'", "'"}
	}
	if d == opens {
		return pair[0]
	}
	return pair[1]
}

// markInnerQuotes notes the quotations that stand inside another.
func (l *Line) markInnerQuotes() {
	depth := 0
	for i := range l.tokens {
		switch t := &l.tokens[i]; {
		case !t.isQuote || t.partner == none:
		case t.direction == opens:
			t.isInner = depth%2 == 1
			depth++
		default:
			depth--
			t.isInner = depth%2 == 1
		}
	}
}
