package unknown

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stele-mt/stele/lm"
)

// Kind is how a guess came about.
type Kind uint8

// The kinds.
const (
	Stem Kind = iota
	Split
	Transliteration
)

// Guess is a translation of an unknown word.
type Guess struct {
	Kind Kind
	// Text is target words joined by spaces.
	Text string
	// LogProb is the natural logarithm of its probability among the guesses of its kind.
	LogProb float64
	// Edits counts the letters in which the known words differ from the unknown one.
	Edits int
}

// MaxLetters is the longest word that gets guesses.
const MaxLetters = 60

const (
	minStem    = 4 // letters that two words must share
	maxEnding  = 3 // letters in which they may then differ
	mostOfKind = 4
)

// Guesser is safe for concurrent use.
type Guesser struct {
	Lexicon *Lexicon
	// Spelling, unless nil, is an n-gram model over foreign letters with their spellings. See Unit.
	Spelling *lm.Model
}

func letters(word string) int { return utf8.RuneCountInString(word) }

// Guesses returns translations for a word, and whether to copy it is one too. That
// is so unless its letters are foreign to the target and can be spelled. The capital of
// a sentence's first word says nothing, so that word also stands for its small form.
func (g Guesser) Guesses(word string, isFirst bool) (guesses []Guess, copies bool) {
	isPart := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) || unicode.IsDigit(r) || r == '-' }
	if letters(word) > MaxLetters || strings.TrimFunc(word, isPart) != "" || !strings.ContainsFunc(word, unicode.IsLetter) {
		return nil, true
	}
	if strings.Contains(strings.Trim(word, "-"), "-") {
		guesses = g.splitAtHyphens(word)
	} else {
		guesses = g.ofPlainWord(word, isFirst)
	}
	spelled := g.transliterate(word)
	return append(guesses, spelled...), len(spelled) == 0
}

func (g Guesser) ofPlainWord(word string, isFirst bool) []Guess {
	guesses := g.byStem(word)
	if small := smallFirst(word); len(guesses) == 0 && isFirst && small != word {
		guesses = g.byStem(small)
	}
	return append(guesses, g.splitCompound(word)...)
}

func smallFirst(word string) string {
	first, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToLower(first)) + word[size:]
}

func capitalFirst(word string) string {
	first, size := utf8.DecodeRuneInString(word)
	if size == 0 {
		return word
	}
	return string(unicode.ToTitle(first)) + word[size:]
}

// byStem pools the translations of the known words that differ from word only in a short
// ending, the nearer the more. Names are left out, or Johanna would become Johann.
func (g Guesser) byStem(word string) []Guess {
	runes := []rune(word)
	if strings.ContainsFunc(word, unicode.IsDigit) || len(runes) < minStem {
		return nil
	}
	weights, fewestEdits := map[string]float64{}, map[string]int{}
	var total float64
	stem := max(len(runes)-maxEnding, minStem)
	for _, entry := range g.Lexicon.withPrefix(string(runes[:stem]), len(runes)-stem+maxEnding) {
		known, shared := []rune(entry.Word), stem
		for shared < min(len(known), len(runes)) && known[shared] == runes[shared] {
			shared++
		}
		edits := len(runes) + len(known) - 2*shared
		if len(known)-shared > maxEnding || edits >= shared || entry.isName() {
			continue
		}
		weight := math.Sqrt(float64(entry.Count)) * math.Exp(-float64(len(runes)-shared)-0.5*float64(len(known)-shared))
		total += weight
		for _, t := range entry.Translations {
			if _, seen := weights[t.Text]; !seen || edits < fewestEdits[t.Text] {
				fewestEdits[t.Text] = edits
			}
			weights[t.Text] += weight * t.Share
		}
	}
	var guesses []Guess
	for _, text := range slices.Sorted(maps.Keys(weights)) {
		guesses = append(guesses, Guess{Stem, text, math.Log(weights[text] / total), fewestEdits[text]})
	}
	return best(guesses, mostOfKind)
}

func best(guesses []Guess, most int) []Guess {
	slices.SortStableFunc(guesses, func(a, b Guess) int { return cmp.Compare(b.LogProb, a.LogProb) })
	return guesses[:min(len(guesses), most)]
}

func (e *Entry) guesses() (guesses []Guess) {
	for _, t := range e.Translations {
		guesses = append(guesses, Guess{Text: t.Text, LogProb: math.Log(t.Share)})
	}
	return guesses
}
