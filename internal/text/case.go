package text

import (
	"strings"
	"unicode"
)

// The model sees each word in its usual form. The capitals that this takes away
// go to the translation only where they said something: where the training text
// would not have had them.

// capitals says what a source word passes on to its translation.
type capitals uint8

const (
	noCapitals     capitals = iota
	initialCapital          // an unusual one inside a sentence
	allCapitals
	fewerCapitals    // the word usually has more, so a copy of it goes back to what was typed
	capitalAfterMark // the word starts a quotation, or a clause after a colon
)

func isAllCapitals(word string) bool {
	return strings.ContainsFunc(word, unicode.IsUpper) && !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLower(r) && r != 'ß' })
}

// cased is a word of a sentence, with what the training text says about it.
type cased struct {
	*token
	position  int
	usual     string // empty if the word is unknown
	isUnusual bool   // the training text does not write it so
}

// lookUpWords returns the words of the sentence.
func (s *Sentence) lookUpWords(words []cased) []cased {
	c := &s.line.language.Caser
	for position := range s.indices {
		t := s.tokenAt(position)
		if t.kind != word || strings.HasPrefix(t.form, suffixMark) {
			continue
		}
		w := cased{token: t, position: position}
		if c.HasAllForms || position == 0 || strings.ContainsFunc(t.form, unicode.IsUpper) {
			entry := c.entry(t.form)
			if entry == "" && isAllCapitals(t.form) {
				entry = c.respelled()[t.form]
			}
			w.usual, w.isUnusual = usualOf(entry), entry != "" && !lists(entry, t.form)
		}
		words = append(words, w)
	}
	return words
}

// truecase gives each word of the sentence its usual form, unless the training text has it as it stands.
func (s *Sentence) truecase() {
	c := &s.line.language.Caser
	if c.forms == "" {
		return
	}
	var storage [32]cased
	words := s.lookUpWords(storage[:0])
	s.isShouted = isShouted(words)
	isTitle := c.isTitle(words)
	for _, w := range words {
		if w.usual == "" || w.usual == w.form {
			continue
		}
		before := s.tokenAt(w.position - 1)
		isStart := before == nil || before.form == classEntity && w.position == 1 || before.kind == mark && startsClause(before)
		isCapitalized := w.form == c.capitalize(w.usual)
		switch {
		case s.isShouted:
		case isAllCapitals(w.form) && length(w.form) > 1:
			const longestAcronym = 3
			if !w.isUnusual || !c.HasAllForms && length(w.form) <= longestAcronym {
				continue
			}
			w.capitals = allCapitals
		case isCapitalized && isStart:
			w.capitals = capitalAfterMark
		case isCapitalized && isTitle:
		case !w.isUnusual || length(w.form) == 1 && isCapitalized || !c.HasAllForms && before != nil:
			continue
		case isCapitalized:
			w.capitals = initialCapital
		case !strings.ContainsFunc(w.form, unicode.IsUpper):
			w.capitals = fewerCapitals
		}
		w.form = w.usual
	}
}

// startsClause reports whether a capital after the mark t may be due to its place.
func startsClause(t *token) bool {
	return t.direction == opens || t.spelling == ":" || t.spelling == dash || endsSentence(first(t.form)) || strings.Contains("¿¡", t.spelling)
}

// isShouted reports whether words are all in capitals, which some of them usually are not.
func isShouted(words []cased) bool {
	isUnusual := false
	for _, w := range words {
		if !isAllCapitals(w.form) {
			return false
		}
		isUnusual = isUnusual || w.isUnusual && length(w.form) > 2 || w.isUnusual && len(words) > 1 && length(w.form) > 1
	}
	return isUnusual
}

// isTitle reports whether words are in title case, where only short words have no capital.
func (c *caser) isTitle(words []cased) bool {
	const longestSmall = 4
	unusual, small := 0, 0
	for _, w := range words {
		switch {
		case isEnclitic(w.form) || w.position == 0:
		case unicode.IsLower(first(w.form)):
			if small++; length(w.form) > longestSmall {
				return false
			}
		case w.isUnusual && length(w.form) > 1:
			unusual++
		}
	}
	// Without the list of other forms, one capital may be a noun that is spelled like a verb.
	return unusual >= max(small, 1) && (c.HasAllForms || unusual > 1)
}

// recase gives the words of a translation their capitals.
func (w *writer) recase() {
	c := &w.target.Caser
	for position := range w.Words {
		if t := w.tokenAt(position); t != nil && t.capitals != noCapitals && t.capitals != capitalAfterMark {
			w.carryCapitals(position, t.capitals)
		}
	}
	isWanted := w.wantsInitialCapital()
	for i := range w.pieces {
		p := &w.pieces[i]
		switch {
		case p.form == classEntity:
		case p.isVerbatim && p.role != opening && p.role != closing && p.role != symbol:
			isWanted = false
		case p.role > numeral:
			isWanted = w.wantsCapitalAfter(i) || isWanted && (p.role == opening || i == 0 || p.form == dash)
		case w.isShouted:
			p.text = c.upper(p.text)
		case isWanted:
			p.text, isWanted = c.capitalize(p.text), false
		}
	}
}

// carryCapitals passes a source word's capitals to the words that it is linked to. An initial goes to the longest.
func (w *writer) carryCapitals(position int, kind capitals) {
	var longest *piece
	for i := range w.pieces {
		p := &w.pieces[i]
		switch {
		case p.isVerbatim || !p.isLinkedTo(position, position+1):
		case kind == fewerCapitals:
			if p.form == w.Words[position] {
				p.text = w.target.Caser.lower(p.text)
			}
		case kind == allCapitals:
			p.text = w.target.Caser.upper(p.text)
		case longest == nil || len(p.text) > len(longest.text):
			longest = p
		}
	}
	if longest != nil {
		longest.text = w.target.Caser.capitalize(longest.text)
	}
}

// wantsInitialCapital follows the source where its language has a choice, and else the target's habit.
func (w *writer) wantsInitialCapital() bool {
	target := &w.target.Caser
	for position := range w.Words {
		t := w.tokenAt(position)
		if t == nil || t.kind == mark || t.form == classEntity {
			continue
		}
		if t.kind != word {
			break
		}
		source, initial := &w.line.language.Caser, first(t.spelling)
		switch {
		case !source.Sometimes || !source.hasCase(initial):
			return target.Capitalizes || t.capitals == capitalAfterMark
		case unicode.IsLower(initial) && !strings.ContainsFunc(t.spelling, unicode.IsUpper):
			return false
		case unicode.IsUpper(initial):
			return target.Sometimes
		}
		break
	}
	return target.Capitalizes
}

// wantsCapitalAfter reports whether the word after the mark at i starts a sentence or a quotation.
func (w *writer) wantsCapitalAfter(i int) bool {
	p := &w.pieces[i]
	if p.form == "." || p.form == "!" || p.form == "?" {
		return w.target.Caser.Capitalizes && (i+1 == len(w.pieces) || w.pieces[i+1].role != closing) && !w.isJoinedInSource(i)
	}
	position := p.source
	if position == none && len(p.links) > 0 {
		position = p.links[len(p.links)-1]
	}
	t, next := w.tokenAt(position), w.tokenAt(position+1)
	if t == nil || next == nil || t.kind != mark || p.role == closing && p.form != ":" {
		return false
	}
	if before := w.tokenAt(position - 1); t.isQuote && t.direction == opens && before != nil && before.is(":") {
		return next.kind == word && unicode.IsUpper(first(next.spelling))
	}
	if t.is(":") && w.line.language.Caser.AfterColon > 0 && w.target.Caser.AfterColon < 0 {
		return false
	}
	return next.capitals == capitalAfterMark
}

// isJoinedInSource reports whether the mark at i translates one that has a word right after it.
func (w *writer) isJoinedInSource(i int) bool {
	p := &w.pieces[i]
	return len(p.links) > 0 && w.tokenAt(p.links[0]+1) != nil && w.gapBefore(p.links[0]+1) == ""
}
