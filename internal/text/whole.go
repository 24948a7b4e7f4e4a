package text

import (
	"strings"
	"unicode"

	"github.com/stele-mt/stele/internal/textio"
)

// Some input cannot have anything taken out or replaced, because something else
// counts its tokens: a parse tree, given word links, or the other side's own
// tokenisation. Such a line is split and joined whole.

// encodeWhole returns all tokens of a line, with no class tokens.
func (l *Language) encodeWhole(text string) []string {
	if l.Mode == Characters {
		return allCharacters(text)
	}
	line := l.read(text)
	var words []string
	for i := range line.tokens {
		t, before := &line.tokens[i], line.joinedBefore(i)
		spelling := strings.TrimPrefix(t.form, suffixMark)
		switch {
		case t.kind == absorbed:
			continue
		case t.kind != word:
			spelling = line.text[t.start:t.end]
		}
		if t.kind == number && !unicode.IsDigit(last(t.spelling)) {
			spelling = t.spelling // with its suffix
		}
		if before != nil && line.isInsideWord(before, t, line.joinedAfter(i)) {
			words[len(words)-1] += spelling
		} else {
			words = append(words, strings.FieldsFunc(spelling, isBlank)...)
		}
	}
	return words
}

// isInsideWord reports whether t goes on with a word that has digits in it, such as 37-year-old.
func (l *Line) isInsideWord(before, t, after *token) bool {
	isPart := func(t *token) bool {
		return t != nil && (t.kind == word && !isEnclitic(t.form) || t.kind == number && !strings.ContainsFunc(t.spelling, isBlank))
	}
	if t.is("-") {
		return isPart(before) && isPart(after)
	}
	if before.is("-") {
		return isPart(t) && isWord(last(l.text[:before.start]))
	}
	return isPart(before) && isPart(t) && !isApostrophe(last(before.form))
}

// joinWhole returns tokens as text. source, which may be empty, is the line that they translate.
func (l *Language) joinWhole(tokens, source string) string {
	s := Sentence{line: &Line{language: l}}
	w := s.newWriter(l, tokens, nil)
	if l.Mode == Characters {
		w.noteBlanks()
	}
	isOpen := false
	for i := range w.pieces {
		if p := &w.pieces[i]; p.isAddedQuote() {
			isOpen = w.directAddedQuote(p, isOpen) == opens
		}
	}
	if words := textio.Fields(source); len(words) > 0 && len(w.pieces) > 0 && unicode.IsLower(first(words[0])) {
		w.pieces[0].isVerbatim = w.pieces[0].role == plain
	}
	return w.finish()
}
