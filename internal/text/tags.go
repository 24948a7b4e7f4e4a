package text

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	tagPattern = regexp.MustCompile(`^(?:<(/?)([A-Za-z_][\w:.-]*|\d+)(?:\s(?:"[^"]*"|'[^']*'|[^<>"'])*?)?(/?)>|<!--[^<]*?-->|<![A-Za-z][^<>]*>)`)
	// bulletinPattern matches the tags of forums, such as [b] and [/url].
	bulletinPattern = regexp.MustCompile(`^\[(/?)(b|i|u|s|url|color|size|quote|code|img)(?:=[^\[\]\s]*)?()\]`)
)

// deepestPair bounds the search for the other end of a pair, which keeps it linear.
const deepestPair = 64

// scanTag makes t the tag that text starts with, and returns its length, or 0. A
// tag's form is its name, which the model never sees.
func scanTag(t *token, text string) int {
	var parts []string
	switch text[0] {
	case '<':
		parts = tagPattern.FindStringSubmatch(text)
	case '[':
		parts = bulletinPattern.FindStringSubmatch(text)
	case '\\':
		if isEscape(text) {
			t.kind, t.isBlock = tag, true // a line break as a program spells it
			return len(`\n`)
		}
	}
	if parts == nil {
		return 0
	}
	t.kind, t.form = tag, strings.ToLower(parts[2])
	switch {
	case parts[1] != "":
		t.direction = closes
	case parts[3] == "" && t.form != "":
		t.direction = opens
	}
	switch t.form {
	case "p", "div", "li", "ul", "ol", "dt", "dd", "td", "th", "tr", "table", "blockquote", "hr", "h1", "h2", "h3", "h4", "h5", "h6":
		t.isBlock = true
	}
	return len(parts[0])
}

func isEscape(text string) bool {
	return len(text) > 1 && text[0] == '\\' && strings.IndexByte("ntr", text[1]) >= 0
}

// pairTags finds the partner of each tag, and decides which tags act as words instead.
func (l *Line) pairTags() {
	l.findEmphasis()
	var open []int
	hasTags := false
	for i := range l.tokens {
		t := &l.tokens[i]
		if t.kind != tag {
			continue
		}
		if hasTags = true; t.direction == opens {
			open = append(open, i)
		} else if t.direction == closes {
			open = l.closePair(open, i, func(opener *token) bool { return opener.form == t.form })
		}
	}
	if !hasTags {
		return
	}
	for i := range l.tokens {
		switch t := &l.tokens[i]; {
		case t.kind != tag:
		case t.partner == none && l.standsForWord(i):
			t.protect(classText)
		case t.partner == none:
			t.direction = alone
		case t.direction == opens && t.form == "code":
			l.protectElement(i)
		}
	}
	l.keepOrderOfTags()
}

// closePair pairs the token at closer with the last of open that it fits, and returns those that stay open.
func (l *Line) closePair(open []int, closer int, fits func(opener *token) bool) []int {
	for depth := len(open) - 1; depth >= max(len(open)-deepestPair, 0); depth-- {
		if opener := &l.tokens[open[depth]]; fits(opener) {
			opener.partner, l.tokens[closer].partner = closer, open[depth]
			return open[:depth]
		}
	}
	return open
}

func (t *token) protect(class string) {
	t.kind, t.form, t.direction, t.partner = protected, class, alone, none
	t.isKept, t.isBlock, t.isOrdered = true, false, countUnnumbered(t.spelling) > 0
}

// standsForWord reports whether a tag with no partner has the place of a word, as in "Give a <name>."
func (l *Line) standsForWord(i int) bool {
	t := &l.tokens[i]
	if t.isBlock || t.direction == closes || t.form == "br" || t.form == "wbr" || t.form == "" {
		return false
	}
	if before := l.joinedBefore(i); before != nil && (before.kind != mark || isTerminal(first(before.spelling))) {
		return false
	}
	after := l.joinedAfter(i)
	return after == nil || after.kind == mark
}

// protectElement makes one protected span of the tag at i, its partner and all between them.
func (l *Line) protectElement(i int) {
	t := &l.tokens[i]
	for inner := i + 1; inner <= t.partner; inner++ {
		l.tokens[inner] = token{kind: absorbed, start: l.tokens[inner].start, end: l.tokens[inner].end, partner: none}
	}
	t.end = l.tokens[t.partner].end
	t.spelling = l.text[t.start:t.end]
	t.protect(classCode)
}

// keepOrderOfTags handles <a href="%s">, which must not change places with another %s.
// In such a line, all tags become placeholders that keep their order.
func (l *Line) keepOrderOfTags() {
	inTags, all := 0, 0
	for i := range l.tokens {
		if t := &l.tokens[i]; t.kind == tag && countUnnumbered(t.spelling) > 0 {
			inTags, all = inTags+1, all+1
		} else if t.isOrdered {
			all++
		}
	}
	if inTags == 0 || all < 2 {
		return
	}
	for i := range l.tokens {
		if t := &l.tokens[i]; t.kind == tag && !t.isBlock {
			t.protect(classEntity)
			t.isOrdered = true
		}
	}
}

// findEmphasis turns Markdown's *stars* and ~~tildes~~ into tags.
func (l *Line) findEmphasis() {
	opener := none
	for i := range l.tokens {
		t := &l.tokens[i]
		if t.kind != mark || !slices.Contains([]string{"*", "**", "***", "~~"}, t.spelling) {
			continue
		}
		before, after := l.joinedBefore(i), l.joinedAfter(i)
		switch {
		case opener != none && l.tokens[opener].spelling == t.spelling && before != nil && (after == nil || !after.isWordLike()):
			l.tokens[opener].kind, l.tokens[opener].direction = tag, opens
			t.kind, t.direction, opener = tag, closes, none
		case after != nil && after.isWordLike() && (before == nil || !before.isWordLike()):
			opener = i
		}
	}
}

// joinWordsAcrossTags makes one word of <b>H</b>ouse. The tags then go around all of its translation.
func (l *Line) joinWordsAcrossTags() {
	host, closed := none, false
	for i := range l.tokens {
		switch t := &l.tokens[i]; {
		case t.kind == tag && t.gap == "" && t.partner != none && !t.isBlock && (!closed || t.direction == closes) && t.form != "sup":
			closed = t.direction == closes
		case t.kind != word || isUnspaced(first(t.spelling)):
			host = none
		case host != none && t.gap == "" && l.tokens[i-1].kind == tag && unicode.IsLower(first(t.spelling)) && len(l.tokens[host].form) < lookahead:
			l.tokens[host].spelling += t.spelling
			l.tokens[host].form += t.spelling
			t.kind, closed = absorbed, false
		default:
			host, closed = i, false
		}
	}
}
