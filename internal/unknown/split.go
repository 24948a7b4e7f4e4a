package unknown

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// A compound is split as Koehn and Knight (2003) do: into the known words whose counts have
// the highest geometric mean. A few letters may join two parts, whatever they are.
const (
	minPart    = 4 // letters
	maxParts   = 3
	maxJoining = 2
	// minPartCount keeps out the chance strings that a corpus has once.
	minPartCount = 2
	// joiningCost is taken from a split's mean log count for each joining letter.
	joiningCost = 0.5
)

// splitting is a way to cover the start of a word.
type splitting struct {
	parts    []Entry
	logCount float64
	joining  int
}

func (s *splitting) merit() float64 {
	return s.logCount/float64(len(s.parts)) - joiningCost*float64(s.joining) - float64(len(s.parts))
}

// part looks a word up with either first letter.
func (g Guesser) part(word string) (Entry, bool) {
	small, hasSmall := g.Lexicon.find(smallFirst(word))
	capital, hasCapital := g.Lexicon.find(capitalFirst(word))
	if capital.Count > small.Count {
		return capital, hasCapital
	}
	return small, hasSmall
}

func (g Guesser) splitCompound(word string) []Guess {
	var chosen splitting
	g.eachSplitting([]rune(word), splitting{}, func(s splitting) {
		if chosen.parts == nil || s.merit() > chosen.merit() {
			chosen = s
		}
	})
	// A word that ends in a name is one: Steinmeier is no stone.
	if chosen.parts == nil || chosen.parts[len(chosen.parts)-1].isName() {
		return nil
	}
	guesses := []Guess{{Kind: Split, Edits: chosen.joining}}
	for _, part := range chosen.parts {
		guesses = followedBy(guesses, part.guesses())
	}
	return guesses
}

func (g Guesser) eachSplitting(rest []rune, before splitting, visit func(splitting)) {
	for length := minPart; length <= len(rest); length++ {
		isLast := length == len(rest)
		if isLast && len(before.parts) == 0 || !isLast && (len(before.parts) == maxParts-1 || len(rest)-length < minPart) {
			continue
		}
		entry, ok := g.part(string(rest[:length]))
		if !ok || entry.Count < minPartCount {
			continue
		}
		s := splitting{append(slices.Clip(before.parts), entry), before.logCount + math.Log(float64(entry.Count)), before.joining}
		if isLast {
			visit(s)
		}
		for joining := 0; joining <= maxJoining && !isLast; joining++ {
			g.eachSplitting(rest[length+joining:], s, visit)
			s.joining++
		}
	}
}

// splitAtHyphens translates each part as well as it can, unless all of them would stay as they are.
func (g Guesser) splitAtHyphens(word string) []Guess {
	guesses, changes := []Guess{{Kind: Split}}, false
	for _, part := range strings.FieldsFunc(word, func(r rune) bool { return r == '-' }) {
		entry, known := g.Lexicon.find(part)
		if !known {
			entry, _ = g.part(part)
		}
		own := entry.guesses()
		if len(own) == 0 {
			own = append(g.ofPlainWord(part, false), g.transliterate(part)...)
		}
		if len(own) == 0 || entry.isName() || strings.ContainsFunc(part, unicode.IsDigit) {
			own = []Guess{{Text: part}}
		} else {
			changes = true
		}
		guesses = followedBy(guesses, own)
	}
	if !changes {
		return nil
	}
	return guesses
}

// followedBy returns the best ways to add one of next to one of guesses.
func followedBy(guesses, next []Guess) (longer []Guess) {
	for _, a := range guesses {
		for _, b := range next {
			longer = append(longer, Guess{a.Kind, strings.TrimSpace(a.Text + " " + b.Text), a.LogProb + b.LogProb, a.Edits + b.Edits})
		}
	}
	return best(longer, mostOfKind)
}
