package text

import (
	"sort"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// caser holds what the training text shows about capitals.
type caser struct {
	// Capitalizes is whether most sentences start with a capital, and Sometimes whether a fair share do.
	Capitalizes, Sometimes bool
	// AfterColon is above 0 if a capital is usual there, and below 0 if a small letter is.
	AfterColon int
	// Turkic pairs i with İ and ı with I.
	Turkic bool
	// Scripts is the set of those that the text writes in both cases.
	Scripts scripts
	// HasAllForms is whether forms lists each word's other forms after its usual one.
	HasAllForms bool

	// forms has a line for each word, sorted by lower case, with tabs between its
	// forms. It is searched as it is, so loading it takes no parsing.
	forms string
	// respelled finds the words whose capitals are spelled differently, as groß is in GROSS.
	respelled func() map[string]string
}

// scripts is a set of the scripts that have case.
type scripts uint8

const (
	latin scripts = 1 << iota
	cyrillic
	greek
	armenian
	georgian
	cherokee
	otherScript
)

func scriptOf(r rune) scripts {
	if r < utf8.RuneSelf {
		return latin
	}
	for i, script := range [...]*unicode.RangeTable{unicode.Latin, unicode.Cyrillic, unicode.Greek, unicode.Armenian, unicode.Georgian, unicode.Cherokee} {
		if unicode.Is(script, r) {
			return 1 << i
		}
	}
	return otherScript
}

// hasCase reports whether the text writes the script of r in both cases.
func (c *caser) hasCase(r rune) bool { return c.Scripts&scriptOf(r) != 0 }

func (c *caser) setForms(forms string) {
	c.forms = forms
	c.respelled = sync.OnceValue(func() map[string]string {
		words := map[string]string{}
		for line := range strings.Lines(forms) {
			if usual := usualOf(line); strings.ContainsFunc(usual, func(r rune) bool { return r == 'ß' || 'Ά' <= r && r <= 'ώ' }) {
				words[c.upper(usual)] = usual
			}
		}
		return words
	})
}

func (c *caser) mapping() unicode.SpecialCase {
	if c.Turkic {
		return unicode.TurkishCase
	}
	return nil
}

func (c *caser) lower(text string) string { return strings.ToLowerSpecial(c.mapping(), text) }

// upper leaves alone a script that the text never capitalises.
func (c *caser) upper(word string) string {
	switch letter := first(strings.TrimLeftFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })); {
	case !c.hasCase(letter):
		return word
	case c.Turkic:
		return cases.Upper(language.Turkish).String(word)
	case scriptOf(letter) == greek:
		return cases.Upper(language.Greek).String(word) // which drops the accents
	}
	return cases.Upper(language.Und).String(word)
}

// capitalize leaves alone a word with a capital inside, and a script that the text never capitalises.
func (c *caser) capitalize(word string) string {
	r, size := utf8.DecodeRuneInString(word)
	if !unicode.IsLower(r) || !c.hasCase(r) || unicode.IsUpper(first(word[size:])) {
		return word
	}
	return string(c.mapping().ToTitle(r)) + word[size:]
}

// entry returns the line of forms for a word in any case, or "".
func (c *caser) entry(word string) string {
	lineStart := func(offset int) int { return strings.LastIndexByte(c.forms[:offset], '\n') + 1 }
	lower := c.lower(word)
	offset, found := sort.Find(len(c.forms), func(offset int) int { return c.compare(lower, c.forms[lineStart(offset):]) })
	if !found {
		return ""
	}
	line, _, _ := strings.Cut(c.forms[lineStart(offset):], "\n")
	return line
}

// compare orders a word in lower case and the first word of lines.
func (c *caser) compare(lower, lines string) int {
	for _, r := range lines {
		if r == '\n' || r == '\t' {
			break
		}
		own, size := utf8.DecodeRuneInString(lower)
		if size == 0 {
			return -1
		}
		if own != r {
			if r = c.mapping().ToLower(r); own != r {
				return int(own - r)
			}
		}
		lower = lower[size:]
	}
	return len(lower)
}

// lookup returns the commonest way to write a word that is given in any case, or "".
func (c *caser) lookup(word string) string { return usualOf(c.entry(word)) }

func usualOf(entry string) string {
	if end := strings.IndexAny(entry, "\t\n"); end >= 0 {
		return entry[:end]
	}
	return entry
}

// lists reports whether an entry has the word just as it is written.
func lists(entry, word string) bool {
	for form := range strings.SplitSeq(entry, "\t") {
		if form == word {
			return true
		}
	}
	return false
}
