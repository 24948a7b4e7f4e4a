package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// role is what a token does for spacing.
type role uint8

const (
	plain   role = iota // a word or a protected span
	numeral             // a number
	opening             // leans on what follows
	closing             // leans on what precedes
	symbol              // any other mark
)

func roleOf(form string) role {
	r, size := utf8.DecodeRuneInString(form)
	switch {
	case unicode.IsDigit(r) || isNumberClass(form):
		return numeral
	case isWord(r) || isWord(first(form[size:])) && !unicode.IsMark(first(form[size:])):
		return plain
	case form == openQuote || unicode.Is(unicode.Ps, r) || strings.ContainsRune("¿¡<#@", r):
		return opening
	case form == closeQuote || unicode.In(r, unicode.Pe, unicode.Terminal_Punctuation) || strings.ContainsRune("…%‰°>™®'"+suffixMark, r):
		return closing
	}
	return symbol
}

// shape is what the spacing of a token depends on.
type shape struct {
	role role
	mark string // empty for a word or a number
}

func shapeOf(r role, form string) shape {
	if r <= numeral {
		return shape{role: r}
	}
	return shape{r, form}
}

type boundary struct{ left, right shape }

func boundaryOf(left, right string) boundary {
	return boundary{shapeOf(roleOf(left), left), shapeOf(roleOf(right), right)}
}

func (b boundary) hasMark() bool { return b.left.mark != "" || b.right.mark != "" }

func (b boundary) String() string {
	const letters = "wnocs" // by role
	return letters[b.left.role:b.left.role+1] + b.left.mark + " " + letters[b.right.role:b.right.role+1] + b.right.mark
}

func (b boundary) usualGap() string {
	left, right := b.left, b.right
	switch {
	case left.role == opening, right.role == closing,
		left.mark == "/", right.mark == "/", left.mark == `\`, right.mark == `\`, left.mark == "-", right.mark == "-",
		left.mark == "°" && right.role == plain,
		right.role == numeral && unicode.Is(unicode.Sc, first(left.mark)),
		isFullWidth(first(left.mark)), isFullWidth(first(right.mark)):
		return ""
	}
	return " "
}

// spacing holds the gap between two shapes of token, wherever the training text
// departs from usualGap. Its keys are boundary.String.
type spacing map[string]string

func (s spacing) gap(b boundary) string {
	if !b.hasMark() {
		return " "
	}
	if gap, ok := s[b.String()]; ok {
		return gap
	}
	return b.usualGap()
}

// gapBetween returns the blanks between two pieces of a translation.
func (w *writer) gapBetween(left, right *piece) string {
	if gap, ok := w.carriedGap(left, right); ok {
		return gap
	}
	if w.target.Mode == Characters {
		if right.isParted {
			return " "
		}
		return ""
	}
	switch {
	case right.isVerbatim:
	case strings.HasPrefix(right.form, suffixMark) && (left.role == numeral || isHangul(first(right.text))), right.role == plain && isEnclitic(right.form):
		return ""
	}
	if left.role == plain && !left.isVerbatim && right.role <= numeral && isApostrophe(last(left.form)) {
		return ""
	}
	return w.target.Spacing.gap(boundary{shapeOf(left.role, left.form), shapeOf(right.role, right.form)})
}

// carriedGap returns the blanks of the source, where they decide those between two pieces.
func (w *writer) carriedGap(left, right *piece) (string, bool) {
	from, to := w.originOf(left, true), w.originOf(right, false)
	a, b := w.tokenAt(from), w.tokenAt(to)
	if a != nil && b != nil && (to == from+1 || to == from+2 && w.tokenAt(from+1) == nil) {
		gap := w.gapBefore(to)
		if (a.kind == protected || b.kind == protected) && (isUnspaced(last(left.text)) || isUnspaced(first(right.text))) && w.line.language.Mode == w.target.Mode {
			return gap, true
		}
		return gap, w.keepsGap(a, b, gap)
	}
	// A rare mark leans on the same side as in the source, whatever is there now.
	if a != nil && left.source != none && a.leansAsTyped() {
		if next := w.tokenAt(from + 1); next != nil && next.isWordLike() == (right.role <= numeral) {
			return w.gapBefore(from + 1), true
		}
	}
	if b != nil && right.source != none && b.leansAsTyped() {
		if before := w.tokenAt(to - 1); before != nil && before.isWordLike() == (left.role <= numeral) {
			return w.gapBefore(to), true
		}
	}
	return "", false
}

// leansAsTyped reports whether the training text cannot say how a kept token is spaced.
func (t *token) leansAsTyped() bool {
	return t.form == classEntity || t.kind == mark && t.direction == alone && !isConventional(t.form)
}

// isConventional reports whether languages have rules for the blanks around a mark.
func isConventional(mark string) bool {
	r := first(mark)
	return isTerminal(r) || mark == dash || mark == "%" || strings.HasPrefix(mark, suffixMark) || unicode.In(r, unicode.Sc, unicode.Ps, unicode.Pe, unicode.Pi, unicode.Pf)
}

// keepsGap reports whether the gap between two neighbours in the source also holds between their translations.
func (w *writer) keepsGap(a, b *token, gap string) bool {
	isGlued := func(t *token) bool { // these scripts join words that others part
		return t.kind == word && (isUnspaced(first(t.spelling)) || isHangul(first(t.spelling)) || isEnclitic(t.spelling) || isApostrophe(last(t.spelling)))
	}
	isRuled := func(t *token) bool { return t.kind == mark && isConventional(t.form) }
	hasProtected := a.kind == protected || b.kind == protected
	switch {
	case a.kind == word && b.kind == word, isGlued(a), isGlued(b), strings.HasPrefix(b.form, suffixMark), a.isQuote && a.direction == opens, b.isQuote && b.direction == closes:
		return false
	case w.target.Mode == Characters:
		return hasProtected
	case !isRuled(a) && !isRuled(b):
		return hasProtected || gap == "" || gap == " " && (a.kind == mark || b.kind == mark)
	}
	isUsual := (gap == "") == (w.line.language.Spacing.gap(boundaryOf(a.form, b.form)) == "")
	if a.is(dash) || b.is(dash) {
		return a.isKept && a.is(dash) || b.isKept && b.is(dash)
	}
	return !isUsual && (gap == "" || hasProtected || a.isKept && a.kind == mark || b.isKept && b.kind == mark)
}

// originOf returns the source word that a piece stands for at its end or its start, or none.
func (w *writer) originOf(p *piece, atEnd bool) int {
	if p.source != none || len(p.links) == 0 {
		return p.source
	}
	origin := p.links[0]
	if atEnd {
		origin = p.links[len(p.links)-1]
	}
	if t := w.tokenAt(origin); t == nil || !p.isVerbatim && (t.isKept || (t.kind == mark || p.role > numeral) && t.form != p.form) {
		return none
	}
	return origin
}
