package tokenize

import (
	"iter"
	"maps"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// caser takes away the capitals that a word owes to its position, and puts them back.
type caser struct {
	// Capitalizes is whether sentences of the training text start with a capital.
	Capitalizes bool
	// Turkic pairs i with İ and ı with I.
	Turkic bool
	// forms has a line with the usual form of each word, sorted by lower case.
	// It is searched as it is, so loading it takes no parsing.
	forms string
}

func (c *caser) mapping() unicode.SpecialCase {
	if c.Turkic {
		return unicode.TurkishCase
	}
	return nil
}

func (c *caser) lower(text string) string { return strings.ToLowerSpecial(c.mapping(), text) }

// capitalize leaves alone an address, and a word with a capital inside.
func (c *caser) capitalize(token string) string {
	r, size := utf8.DecodeRuneInString(token)
	if !unicode.IsLower(r) || addressEnd(token) > 0 || strings.Contains(token, "@") || unicode.IsUpper(first(token[size:])) {
		return token
	}
	return string(c.mapping().ToTitle(r)) + token[size:]
}

// usualForm returns the commonest way to write a word that is given in lower case.
func (c *caser) usualForm(lower string) (string, bool) {
	lineAt := func(offset int) string {
		line, _, _ := strings.Cut(c.forms[strings.LastIndexByte(c.forms[:offset], '\n')+1:], "\n")
		return line
	}
	offset, found := sort.Find(len(c.forms), func(offset int) int { return strings.Compare(lower, c.lower(lineAt(offset))) })
	if !found {
		return "", false
	}
	return lineAt(offset), true
}

func (c *caser) truecase(tokens []string) {
	if isShouted(tokens...) {
		for i, token := range tokens {
			if form, ok := c.usualForm(c.lower(token)); ok {
				tokens[i] = form
			}
		}
		return
	}
	for i := range sentenceStarts(tokens, appendRoles(nil, tokens)) {
		lower := c.lower(tokens[i])
		if form, ok := c.usualForm(lower); ok && (tokens[i] == lower || tokens[i] == c.capitalize(form)) {
			tokens[i] = form
		}
	}
}

// recase returns a copy of tokens with the capitals of a translation of source.
func (c *caser) recase(tokens []string, roles []role, source string) []string {
	cased := slices.Clone(tokens)
	if isShouted(source) {
		for i, token := range tokens {
			cased[i] = strings.ToUpperSpecial(c.mapping(), token)
		}
		return cased
	}
	initial := first(strings.TrimLeftFunc(source, func(r rune) bool { return !isWord(r) }))
	wanted := unicode.IsUpper(initial) || c.Capitalizes && unicode.ToTitle(initial) == initial
	for i := range sentenceStarts(tokens, roles) {
		if wanted {
			cased[i] = c.capitalize(tokens[i])
		}
		wanted = c.Capitalizes
	}
	return cased
}

// isShouted reports whether texts are all in capitals, and more than an acronym.
func isShouted(texts ...string) bool {
	const longestAcronym = 6
	capitals := 0
	for _, text := range texts {
		for _, r := range text {
			if unicode.IsUpper(r) {
				capitals++
			} else if unicode.IsLetter(r) && r != 'ß' {
				return false
			}
		}
	}
	return capitals > longestAcronym
}

// sentenceStarts yields the position of the first word of each sentence.
func sentenceStarts(tokens []string, roles []role) iter.Seq[int] {
	return func(yield func(int) bool) {
		starting := true
		for i, token := range tokens {
			switch {
			case roles[i] <= number:
				if starting && !yield(i) {
					return
				}
				starting = false
			case token == "." || token == "!" || token == "?":
				starting = true
			case i == 0:
			case roles[i] == closing: // not in: "Why?" he asked.
				starting = starting && tokens[i-1] == "." && token != ","
			case tokens[i-1] == ":":
				_, starting = quoteFamily(token)
			}
		}
	}
}

type caseCounts struct {
	forms                 map[string]int64
	capitals, smalls      int // at the start of a sentence
	lines, dotlessLetters int
}

func newCaseCounts() *caseCounts { return &caseCounts{forms: map[string]int64{}} }

func (c *caseCounts) add(tokens []string, roles []role) {
	if len(tokens) == 0 || isShouted(tokens...) {
		return
	}
	c.lines++
	for i := range sentenceStarts(tokens, roles) {
		if r := first(tokens[i]); unicode.IsUpper(r) {
			c.capitals++
		} else if unicode.IsLower(r) {
			c.smalls++
		}
	}
	for i, token := range tokens {
		if roles[i] != word {
			continue
		}
		c.dotlessLetters += strings.Count(token, "ı")
		// After most marks a capital may be due to the position, and tells little.
		weight := int64(1)
		if i > 0 && (roles[i-1] <= number || tokens[i-1] == ",") || unicode.IsLower(first(token)) {
			weight = 1 << 20
		}
		c.forms[token] += weight
	}
}

func (c *caseCounts) caser() caser {
	learnt := caser{Capitalizes: c.capitals > c.smalls, Turkic: 10*c.dotlessLetters > c.lines}
	usual := map[string]string{}
	for form, count := range c.forms {
		lower := learnt.lower(form)
		if rival, ok := usual[lower]; !ok || count > c.forms[rival] || count == c.forms[rival] && form > rival {
			usual[lower] = form
		}
	}
	var forms strings.Builder
	for _, lower := range slices.Sorted(maps.Keys(usual)) {
		forms.WriteString(usual[lower])
		forms.WriteByte('\n')
	}
	learnt.forms = forms.String()
	return learnt
}
