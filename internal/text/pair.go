package text

import (
	"slices"
	"strings"
	"unicode"

	"github.com/stele-mt/stele/feature"
)

// A rule must never lose or invent a number, a protected span or a rare mark. So
// in a training pair, each such token of the source is tied to the same thing in
// the target: the two are linked to each other and to nothing else. No phrase pair
// can then hold one without the other, in any system. A source token with nothing
// to tie it to is replaced by one that no input has.

// Pair is a sentence pair in the tokens of training.
type Pair struct {
	Source, Target []string
	// Ties must replace all other word links of the words that they link.
	Ties []feature.Link
}

// Compare notes in both languages what only their pairs can show: whether the
// target writes the source's numbers in some other way, as in spelling them out.
// It must be called before the languages are shared or stored.
func Compare(source, target *Language, sourceLines, targetLines []string) {
	const fewest, enough = 20, 2000
	numbers, kept := 0, 0
	for i := 0; i < len(sourceLines) && numbers < enough; i++ {
		if !strings.ContainsFunc(sourceLines[i], unicode.IsDigit) || targetLines[i] == "" {
			continue
		}
		digits := digitsOf(targetLines[i])
		for _, t := range source.newLine(sourceLines[i]).tokens {
			if t.kind != number {
				continue
			}
			if numbers++; strings.Contains(digits, digitsOf(t.spelling)) {
				kept++
			}
		}
	}
	if numbers >= fewest && 10*kept < numbers {
		source.Splitter.NumbersAreWords, target.Splitter.NumbersAreWords = true, true
	}
}

// pairWord is a word of one side of a training pair.
type pairWord struct {
	form    string
	token   *token // nil for a blank between characters
	partner int    // the word of the other side that it is tied to, or none
}

func (l *Line) pairWords() []pairWord {
	words := make([]pairWord, 0, len(l.tokens))
	for i := range l.Sentences {
		s := &l.Sentences[i]
		for position, form := range s.Words {
			// Two sentences of characters share the blank between them.
			if i == 0 || position > 0 || s.tokenAt(position) != nil {
				words = append(words, pairWord{form, s.tokenAt(position), none})
			}
		}
	}
	return words
}

// Pair tokenises a sentence pair for training.
func (c *Codec) Pair(source, target string) Pair {
	if !c.hasClasses() {
		return Pair{Source: c.SourceTokens(source), Target: c.TargetTokens(target)}
	}
	sourceLine := c.source.read(source)
	accessMark := c.source.Splitter.AccessMark
	if slices.ContainsFunc(sourceLine.tokens, func(t token) bool { return t.accessKey != 0 }) && strings.Count(target, accessMark) == 1 {
		target = strings.Replace(target, accessMark, "", 1) // there it may look like an identifier
	}
	from, to := sourceLine.pairWords(), c.target.read(target).pairWords()
	if len(from) <= 5*MaxWords && len(to) <= 5*MaxWords { // longer pairs are not trained on
		tieWords(from, to)
	}
	var pair Pair
	positions := make([]int, len(to))
	for j, w := range to {
		positions[j] = len(pair.Target)
		pair.Target = c.target.appendTargetWord(pair.Target, w)
	}
	pair.Source = make([]string, len(from))
	for i, w := range from {
		if pair.Source[i] = w.form; w.partner != none {
			pair.Ties = append(pair.Ties, feature.Link{Source: i, Target: positions[w.partner]})
		}
	}
	return pair
}

func tieWords(from, to []pairWord) {
	tieAll := func(fits func(s, t *token) bool) {
		for i := range from {
			s := &from[i]
			if s.token == nil || !s.token.isKept || s.partner != none {
				continue
			}
			s.partner = slices.IndexFunc(to, func(t pairWord) bool { return t.token != nil && t.partner == none && fits(s.token, t.token) })
			if s.partner != none {
				to[s.partner].partner, to[s.partner].form = i, s.form
			}
		}
	}
	count := func(words []pairWord, form string) (n int) {
		for _, w := range words {
			if w.form == form {
				n++
			}
		}
		return n
	}
	tieAll(func(s, t *token) bool {
		switch s.kind {
		case mark: // which is which is only clear if both sides have as many
			return t.form == s.form && count(from, s.form) == count(to, s.form)
		case number:
			return t.kind == number && digitsOf(s.spelling) == digitsOf(t.spelling)
		}
		return t.spelling == s.spelling
	})
	// Translators number placeholders, and localise addresses and the values of options.
	tieAll(func(s, t *token) bool { return s.kind == protected && t.kind == protected && s.form == t.form })
	for i := range from {
		if s := &from[i]; s.token != nil && s.token.isKept && s.partner == none && !s.token.isQuote {
			s.form = unmatched
		}
	}
	// A number that became another one, as in a change of units, must not come from the words beside it.
	hasDigits := func(t *token) bool { return t.kind == number || t.form == classCode && digitsOf(t.spelling) != "" }
	tieAll(func(s, t *token) bool { return s.kind == number && hasDigits(t) })
	if slices.ContainsFunc(from, func(s pairWord) bool { return s.form == unmatched && s.token.kind == number }) {
		for j := range to {
			if t := &to[j]; t.token != nil && t.partner == none && hasDigits(t.token) {
				t.form = unmatched
			}
		}
	}
}

// appendTargetWord appends the tokens of w. A number or an identifier that is not in the
// source translates words, so it keeps its spelling. Any other such span is left out.
func (l *Language) appendTargetWord(words []string, w pairWord) []string {
	switch {
	case w.partner != none || w.form == unmatched || !IsClass(w.form):
		return append(words, w.form)
	case w.token.kind != number && (w.form != classCode || strings.ContainsFunc(w.token.spelling, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' })):
		return words
	case l.Mode == Characters:
		return append(words, allCharacters(w.token.spelling)...)
	}
	return append(words, w.token.spelling)
}
