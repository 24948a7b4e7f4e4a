package text

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/internal/textio"
)

// Blank stands for the blanks between two words, and for each edge of a
// sentence. That character itself is doubled.
const (
	Blank        = "▁"
	literalSpace = Blank + Blank
)

func characterToken(character string) string {
	if character == Blank {
		return literalSpace
	}
	return character
}

// splitCharacters replaces each word and plain mark with its code points, as they were typed.
func (l *Line) splitCharacters(tokens []token) []token {
	split := make([]token, 0, len(l.text))
	moved := make([]int, len(tokens))
	for i, t := range tokens {
		if moved[i] = len(split); t.kind != word && (t.kind != mark || t.isKept) {
			split = append(split, t)
			continue
		}
		for at, end := t.start, t.end; at < end; at = t.end {
			t.start, t.end = at, at+norm.NFC.NextBoundaryInString(l.text[at:end], true)
			for character := range strings.SplitSeq(norm.NFC.String(l.text[t.start:t.end]), "") {
				t.spelling, t.form = character, characterToken(character)
				split = append(split, t)
				t.gap, t.isCut = "", false
			}
		}
	}
	for i := range split {
		if t := &split[i]; t.partner != none {
			t.partner = moved[t.partner]
		}
	}
	return split
}

// allCharacters returns the tokens of a line in which nothing is protected.
func allCharacters(line string) []string {
	var tokens []string
	for i, word := range textio.Fields(norm.NFC.String(line)) {
		if i > 0 {
			tokens = append(tokens, Blank)
		}
		for character := range strings.SplitSeq(word, "") {
			tokens = append(tokens, characterToken(character))
		}
	}
	return tokens
}

// noteBlanks takes the blanks out of a translation in characters, and notes each on the piece after it.
func (w *writer) noteBlanks() {
	kept, isParted := w.pieces[:0], false
	for _, p := range w.pieces {
		if p.form == Blank && !p.isVerbatim {
			isParted = true
			continue
		}
		if p.form == literalSpace {
			p.text = Blank
		}
		p.isParted, isParted = isParted, false
		kept = append(kept, p)
	}
	w.pieces = kept
}

// joinCharacters makes one piece of each word, so that no tag lands inside it.
func (w *writer) joinCharacters() {
	isLetter := func(p *piece) bool {
		return !p.isVerbatim && p.source == none && isWord(first(p.text)) && !isUnspaced(first(p.text))
	}
	kept := w.pieces[:0]
	for _, p := range w.pieces {
		if len(kept) == 0 || p.isParted || !isLetter(&p) || !isLetter(&kept[len(kept)-1]) {
			kept = append(kept, p)
			continue
		}
		word := &kept[len(kept)-1]
		word.text += p.text
		word.links = append(word.links[:len(word.links):len(word.links)], p.links...)
	}
	w.pieces = kept
	for i := range w.pieces {
		if p := &w.pieces[i]; !p.isVerbatim {
			p.text = norm.NFC.String(p.text)
		}
	}
}
