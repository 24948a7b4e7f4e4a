package text

import (
	"strings"
	"unicode"
)

// Menus mark the letter that selects an entry with an underscore or an ampersand: _Open, Re&name.
// Where the training text does so, the model sees the plain word, and the
// mark goes back before the same letter of the translation.

// hasAccessKey tells such a word from an identifier like file_name, and from R&D.
func (l *Language) hasAccessKey(word string) bool {
	before, after, found := strings.Cut(word, l.Splitter.AccessMark)
	if l.Splitter.AccessMark == "" || !found || after == "" || runOf(before, unicode.IsLetter) < len(before) || runOf(after, unicode.IsLetter) < len(after) {
		return false
	}
	return before == "" || unicode.IsUpper(first(before)) && !strings.ContainsFunc(after, unicode.IsUpper)
}

func (l *Language) takeAccessKey(t *token) {
	if l.Splitter.AccessMark != "" && l.hasAccessKey(t.spelling[:runOf(t.spelling, func(r rune) bool { return r != '-' })]) {
		before, after, _ := strings.Cut(t.spelling, l.Splitter.AccessMark)
		t.spelling, t.accessKey = before+after, first(after)
	}
}

// restoreAccessKeys marks, for each key of the source, the same letter or else the first of the linked word.
func (w *writer) restoreAccessKeys() {
	for position := range w.Words {
		t := w.tokenAt(position)
		if t == nil || t.accessKey == 0 {
			continue
		}
		accessMark := w.line.language.Splitter.AccessMark
		var best *piece
		bestAt, bestRank := 0, -1
		for i := range w.pieces {
			p := &w.pieces[i]
			if p.isVerbatim || !unicode.IsLetter(first(p.text)) || strings.Contains(p.text, accessMark) {
				continue
			}
			rank, at := 0, strings.IndexFunc(p.text, func(r rune) bool { return unicode.ToLower(r) == unicode.ToLower(t.accessKey) })
			if at >= 0 {
				rank += 2
			}
			if p.isLinkedTo(position, position+1) {
				rank++
			}
			if rank > bestRank {
				best, bestAt, bestRank = p, max(at, 0), rank
			}
		}
		if best != nil {
			best.text = best.text[:bestAt] + accessMark + best.text[bestAt:]
		}
	}
}
