package text

import (
	"encoding/binary"
	"math/bits"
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
	// Starters holds the words that start many sentences, as they are written there.
	Starters map[string]bool
	// HasAllForms is whether forms lists each word's other forms after its usual one.
	HasAllForms bool

	// forms has a line for each word, with tabs between its forms.
	forms string
	// index is a hash table of the lines, as buildIndex makes it. The file has
	// it too, so loading takes no parsing.
	index func() []byte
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
	c.forms, c.index = forms, sync.OnceValue(c.buildIndex)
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

func (c *caser) lower(text string) string { return strings.Map(c.lowerRune, text) }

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
	if c.Turkic {
		return string(unicode.TurkishCase.ToTitle(r)) + word[size:]
	}
	return string(unicode.ToTitle(r)) + word[size:]
}

// slotSize is the bytes of a slot of the index: 0, or 1 more than the offset of a line.
const slotSize = 4

// buildIndex returns a table that is at most half full, and is probed linearly.
func (c *caser) buildIndex() []byte {
	slots := 2 << bits.Len(uint(strings.Count(c.forms, "\n")))
	index, offset := make([]byte, slots*slotSize), 0
	for line := range strings.Lines(c.forms) {
		slot := c.hash(usualOf(line)) & (slots - 1)
		for binary.LittleEndian.Uint32(index[slot*slotSize:]) != 0 {
			slot = (slot + 1) & (slots - 1)
		}
		binary.LittleEndian.PutUint32(index[slot*slotSize:], uint32(offset+1))
		offset += len(line)
	}
	return index
}

func (c *caser) lowerRune(r rune) rune {
	if c.Turkic {
		return unicode.TurkishCase.ToLower(r)
	}
	return unicode.ToLower(r)
}

// hash is FNV-1a over the code points of a word in lower case.
func (c *caser) hash(word string) int {
	hash := uint32(2166136261)
	for _, r := range word {
		hash = (hash ^ uint32(c.lowerRune(r))) * 16777619
	}
	return int(hash >> 1)
}

// entry returns the line of forms for a word in any case, or "".
func (c *caser) entry(word string) string {
	if c.forms == "" {
		return ""
	}
	index := c.index()
	slots := len(index) / slotSize
	for slot, probes := c.hash(word), 0; probes < slots; slot, probes = slot+1, probes+1 {
		offset := int(binary.LittleEndian.Uint32(index[(slot&(slots-1))*slotSize:]))
		if offset <= 0 || offset > len(c.forms) {
			break
		}
		if line, _, _ := strings.Cut(c.forms[offset-1:], "\n"); c.areSame(usualOf(line), word) {
			return line
		}
	}
	return ""
}

// areSame reports whether two words differ at most in case.
func (c *caser) areSame(a, b string) bool {
	if a == b {
		return true
	}
	for _, r := range a {
		other, size := utf8.DecodeRuneInString(b)
		if size == 0 || other != r && c.lowerRune(other) != c.lowerRune(r) {
			return false
		}
		b = b[size:]
	}
	return b == ""
}

// lookup returns the commonest way to write a word that is given in any case, or "".
func (c *caser) lookup(word string) string { return usualOf(c.entry(word)) }

func usualOf(entry string) string {
	usual, _, _ := strings.Cut(entry, "\t")
	return strings.TrimSuffix(usual, "\n")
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
