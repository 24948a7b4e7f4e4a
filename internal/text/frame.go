package text

import (
	"regexp"
	"strings"
	"unicode"
)

// The frame of a sentence is what stands around it and is not translated.

var labelPattern = regexp.MustCompile(`^(?:\d\d?\d?(?:\.\d\d?)*[.)]|\d\d?(?:\.\d\d?){2,}|\(?(?:\d\d?\d?|\pL|[ivx]+|[IVX]+)\)|(?:[a-hA-H]|[ivx]+|[IVX]+)\.|\[(?:\d+|[xX]?)\])$`)

// labelEnd returns the end of the list label that starts at the token i, or i.
func (l *Line) labelEnd(i int) int {
	const longest = 3 // tokens
	end := i + 1
	for end < len(l.tokens) && end < i+longest && l.tokens[end].gap == "" && l.tokens[end].kind != tag {
		end++
	}
	following := l.nextWord(end)
	if following == nil || l.tokens[end].gap == "" && l.tokens[end].kind != tag || hasLineBreak(l.tokens[end].gap) || l.tokens[i].kind == word && end == i+1 {
		return i
	}
	label := l.text[l.tokens[i].start:l.tokens[end-1].end]
	isHeading := end == i+1 && l.tokens[i].kind == number && strings.Contains(label, ".") && l.isUnusuallyCapitalized(following) // 1.2 The house
	isAbbreviation := l.tokens[i].kind == word && strings.HasSuffix(label, ".") && (length(following.spelling) == 1 || unicode.IsLower(first(following.spelling)))
	if isHeading || !isAbbreviation && labelPattern.MatchString(label) {
		return end
	}
	return i
}

// trimFrame returns the part of the tokens from first to end that is left without
// the frame: labels, bullets, and the tags, quotes and brackets around all of it.
func (l *Line) trimFrame(first, end int) (int, int) {
	for first < end {
		head, tail := &l.tokens[first], &l.tokens[end-1]
		isFree := func(t *token) bool {
			return !t.isHeld && (t.kind == tag || t.direction != alone) && (t.partner < first || t.partner >= end)
		}
		switch {
		case head.isFrame && !head.isHeld, isFree(head), head.kind == absorbed, l.isBullet(first, end):
			first++
		case head.partner == first+1 && !head.isHeld:
			first++
		case head.partner == end-1 && !head.isHeld && !tail.isHeld:
			first, end = first+1, end-1
		case isFree(tail), tail.kind == tag && tail.partner == end-2, l.isOrnament(end - 1):
			end--
		default:
			return first, end
		}
	}
	return first, end
}

// isBullet reports whether the token at i is a bullet or a dialogue dash, or a part of one.
func (l *Line) isBullet(i, end int) bool {
	t := &l.tokens[i]
	if t.kind != mark || t.isHeld || t.direction != alone || i+1 == end || strings.ContainsAny(t.spelling, "¿¡") {
		return false
	}
	next := &l.tokens[i+1]
	if t.is(dash) || t.is("-") && l.language.Mode == Words || t.is("•") {
		return true
	}
	if r := first(t.spelling); next.kind == number && (unicode.Is(unicode.Sc, r) || strings.ContainsRune("§№<>~", r)) && length(t.spelling) == 1 {
		return false
	}
	return next.gap != "" || next.kind == mark && next.direction == alone || unicode.Is(unicode.So, first(t.spelling))
}

// isOrnament reports whether the token at i is a rare mark that stands apart, as an emoji at the end does.
func (l *Line) isOrnament(i int) bool {
	t := &l.tokens[i]
	return i > 0 && t.kind == mark && t.isKept && !t.isHeld && t.direction == alone && t.gap != "" &&
		l.tokens[i-1].kind != number && !isTerminal(first(t.spelling))
}

// partsTurns reports whether one quotation closes at the token i and another opens at j.
func (l *Line) partsTurns(i, j int) bool {
	return i >= 0 && j < len(l.tokens) && l.tokens[i].isQuote && l.tokens[i].direction == closes && l.tokens[j].isQuote && l.tokens[j].direction == opens
}

// HasFrame reports whether anything stands before the first sentence or after the last.
func (l *Line) HasFrame() bool { return l.Sentences[0].before != "" || l.after != "" }

// Join returns the translation of the line, given that of each sentence.
func (l *Line) Join(translations []string) string {
	if len(translations) == 1 && !l.HasFrame() {
		return translations[0]
	}
	var out strings.Builder
	for i, translation := range translations {
		out.WriteString(l.Sentences[i].before)
		out.WriteString(translation)
	}
	return out.String() + l.after
}

// frameBefore returns the frame from the token framed up to a sentence that starts at
// start and has its first word at first. A full-width stop has its blank built in,
// so where the target has no such stop, a blank is added.
func (l *Line) frameBefore(framed, start, first int) string {
	isJoined := framed > 0 && l.tokens[start].gap == "" && l.target != nil && !l.target.Common["。"]
	for i := start - 1; isJoined && i >= framed-1; i-- {
		if r := last(l.text[:l.tokens[i].end]); isFullWidth(r) && endsSentence(r) {
			return l.frame(framed, start) + " " + l.frame(start, first)
		}
	}
	return l.frame(framed, first)
}

// frame returns the text between the token before first and the token at end.
// It is as it was typed, except that quotes are those of the target language.
func (l *Line) frame(first, end int) string {
	at, stop := 0, len(l.text)
	if first > 0 {
		at = l.tokens[first-1].end
	}
	if end < len(l.tokens) {
		stop = l.tokens[end].start
	}
	var out strings.Builder
	for i := first; i < end && l.target != nil; i++ {
		t := &l.tokens[i]
		if t.is(dash) && i > first && l.partsTurns(i-1, i+1) && l.language.TurnDashes > 0 && l.target.TurnDashes < 0 {
			at = t.end
		}
		if !t.isQuote {
			continue
		}
		quote := l.target.quote(t.direction, t.isInner, t.spelling)
		if t.direction == opens {
			out.WriteString(l.text[at:t.start] + quote + l.target.Spacing.gap(boundary{left: shape{opening, t.form}}))
			at = min(t.end+runOf(l.text[t.end:], isGroupBlank), stop)
		} else {
			out.WriteString(strings.TrimRightFunc(l.text[at:t.start], isGroupBlank) + l.target.Spacing.gap(boundary{right: shape{closing, t.form}}) + quote)
			at = t.end
		}
	}
	if out.Len() == 0 {
		return l.text[at:stop]
	}
	return out.String() + l.text[at:stop]
}
