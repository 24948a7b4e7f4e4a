package unknown

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/lm"
)

// Unit returns the word by which the model of spellings knows a letter with one of its spellings.
func Unit(letter, spelling string) string { return letter + ":" + spelling }

// IsForeign reports whether a character is a letter in none of the target's scripts.
func (s *Script) IsForeign(r rune) bool {
	isIn := func(name string) bool { return unicode.Scripts[name] != nil && unicode.Is(unicode.Scripts[name], r) }
	return unicode.IsLetter(r) && len(s.Native) > 0 && !slices.ContainsFunc(s.Native, isIn)
}

const (
	spellingBeam = 12
	// The target's language model picks a name that it knows out of so many spellings.
	mostSpellings = 8
)

type spelled struct {
	text    string
	logProb float32
	state   lm.State
}

// transliterate spells a word with foreign letters from left to right, by beam search
// under a joint n-gram model of letters and their spellings (Bisani and Ney 2008).
func (g Guesser) transliterate(word string) (guesses []Guess) {
	script, m := &g.Lexicon.script, g.Spelling
	if m == nil || !strings.ContainsFunc(word, script.IsForeign) {
		return nil
	}
	beam, lost := []spelled{{state: m.BeginState()}}, 0
	for _, r := range strings.ToLower(word) {
		letter := string(r)
		if script.Spellings[letter] == nil {
			letter = string([]rune(norm.NFD.String(letter))[0])
		}
		if script.Spellings[letter] != nil {
			beam = g.extend(beam, letter)
		} else if script.IsForeign(r) {
			lost++
		} else {
			for i := range beam {
				beam[i].text += string(r)
			}
		}
	}
	// A rare letter may be left out of a long word, but not a syllable out of a short one.
	if 4*lost > letters(word) {
		return nil
	}
	var end lm.State
	for _, s := range beam {
		text := script.caseLike(s.text, word)
		if text != "" && !slices.ContainsFunc(guesses, func(g Guess) bool { return g.Text == text }) {
			guesses = append(guesses, Guess{Kind: Transliteration, Text: text, LogProb: math.Ln10 * float64(s.logProb+m.Score(&s.state, m.End, &end))})
		}
	}
	guesses = best(guesses, mostSpellings)
	for i := len(guesses) - 1; i >= 0; i-- {
		guesses[i].LogProb -= guesses[0].LogProb
	}
	return guesses
}

func (g Guesser) extend(beam []spelled, letter string) (longer []spelled) {
	for _, spelling := range g.Lexicon.script.Spellings[letter] {
		unit := g.Spelling.Index([]byte(Unit(letter, spelling)))
		for i := range beam {
			next := spelled{text: beam[i].text + spelling}
			next.logProb = beam[i].logProb + g.Spelling.Score(&beam[i].state, unit, &next.state)
			longer = append(longer, next)
		}
	}
	slices.SortStableFunc(longer, func(a, b spelled) int { return cmp.Compare(b.logProb, a.logProb) })
	return longer[:min(len(longer), spellingBeam)]
}

// caseLike gives a spelling the capitals of its source.
func (s *Script) caseLike(text, source string) string {
	if letters(source) > 1 && source == strings.ToUpper(source) && source != strings.ToLower(source) {
		return strings.ToUpper(text)
	}
	parts, sources := strings.Split(text, "-"), strings.Split(source, "-")
	for i := range min(len(parts), len(sources)) {
		if s.Capitalised || smallFirst(sources[i]) != sources[i] && sources[i] != "" {
			parts[i] = capitalFirst(parts[i])
		}
	}
	return strings.Join(parts, "-")
}
