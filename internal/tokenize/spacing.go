package tokenize

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// spacing holds the gap between two shapes of token, wherever the training text
// departs from usualGap. Its keys are boundary.String.
type spacing map[string]string

// shape is what the spacing of a token depends on.
type shape struct {
	role role
	mark string // empty for a word or a number
}

type boundary struct{ left, right shape }

func boundaryBefore(i int, tokens []string, roles []role) boundary {
	at := func(i int) shape {
		if roles[i] <= number {
			return shape{role: roles[i]}
		}
		return shape{roles[i], tokens[i]}
	}
	return boundary{at(i - 1), at(i)}
}

func (b boundary) hasMark() bool { return b.left.mark != "" || b.right.mark != "" }

func (b boundary) String() string {
	const letters = "wnocs" // by role
	return string(letters[b.left.role]) + b.left.mark + " " + string(letters[b.right.role]) + b.right.mark
}

func (b boundary) usualGap() string {
	left, right := b.left, b.right
	switch {
	case left.role == opening, right.role == closing,
		left.mark == "/", right.mark == "/", left.mark == `\`, right.mark == `\`,
		left.mark == "°" && right.role == word,
		right.role == number && unicode.Is(unicode.Sc, first(left.mark)),
		isFullWidth(left.mark), isFullWidth(right.mark):
		return ""
	}
	return " "
}

// isFullWidth reports whether mark is East Asian punctuation, which has its space built in.
func isFullWidth(mark string) bool {
	r := first(mark)
	return '\u3001' <= r && r <= '\u30ff' || '\uff01' <= r && r <= '\uff65'
}

func (s spacing) join(tokens []string, roles []role) string {
	var text strings.Builder
	for i, token := range tokens {
		if i > 0 {
			previous := tokens[i-1]
			if token == "." && roles[i-1] <= number && strings.HasSuffix(previous, ".") {
				continue // an abbreviation's stop ends the sentence too
			}
			b := boundaryBefore(i, tokens, roles)
			switch {
			case roles[i] == word && isEnclitic(token), roles[i-1] <= number && roles[i] <= number && isApostrophe(last(previous)):
			case b.hasMark():
				text.WriteString(s.gap(b))
			default:
				text.WriteByte(' ')
			}
		}
		text.WriteString(token)
	}
	return text.String()
}

func (s spacing) gap(b boundary) string {
	if gap, ok := s[b.String()]; ok {
		return gap
	}
	return b.usualGap()
}

// gapKinds are no space, a space, a no-break space and a narrow one.
func gapKinds() [4]string { return [...]string{"", " ", "\u00a0", "\u202f"} }

// gapCounts counts each of gapKinds at each boundary.
type gapCounts map[boundary][4]int

func (c gapCounts) add(s sentence, roles []role) {
	for i := 1; i < len(s.tokens); i++ {
		b := boundaryBefore(i, s.tokens, roles)
		if !b.hasMark() {
			continue
		}
		kind := min(utf8.RuneCountInString(s.gaps[i]), 1)
		for exact, gap := range gapKinds() {
			if gap == s.gaps[i] {
				kind = exact
			}
		}
		counts := c[b]
		counts[kind]++
		c[b] = counts
	}
}

func (c gapCounts) spacing() spacing {
	learnt := spacing{}
	for b, counts := range c {
		usual, best, most := b.usualGap(), "", 0
		for kind, gap := range gapKinds() {
			votes := 2 * counts[kind]
			if gap == usual {
				votes += 3 // a single slip in the text does not overturn a rule
			}
			if votes > most {
				best, most = gap, votes
			}
		}
		if best != usual {
			learnt[b.String()] = best
		}
	}
	return learnt
}
