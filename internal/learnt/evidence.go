package learnt

// The aligner has no tables of its own. The model's grammar already says which words
// translate which, so every model can align, even one that was compiled or imported, and
// none grows. This file gathers that and other evidence for each possible link, from 0 to 1.

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// longestEvidence is the most source words of a phrase pair that is looked up.
	longestEvidence = 3
	// shortestStem is the fewest bytes that two words must share to be taken for related.
	shortestStem = 4
)

// The most that each kind of evidence counts.
const (
	copyEvidence    = 0.9
	phraseEvidence  = 0.8
	stemEvidence    = 0.6
	earlierEvidence = 0.3
	guessEvidence   = 0.08
)

// evidence is a matrix, by source word and then by target word.
type evidence struct {
	source, target []string
	lowerTarget    []string
	values         []float32
	// isKnown says, by source word, that the grammar has a rule for it alone.
	isKnown []bool
}

func newEvidence(source, target []string) *evidence {
	e := &evidence{source: source, target: target, values: make([]float32, len(source)*len(target)), isKnown: make([]bool, len(source))}
	for _, word := range target {
		e.lowerTarget = append(e.lowerTarget, strings.ToLower(word))
	}
	return e
}

func (e *evidence) at(i, j int) *float32 { return &e.values[i*len(e.target)+j] }

func (e *evidence) raise(i, j int, value float32) { *e.at(i, j) = max(*e.at(i, j), value) }

// addGrammar credits the links of each phrase pair that both sentences hold. Each word of a
// word's translation also counts by itself, for less.
func (a *aligner) addGrammar(e *evidence) {
	for i := range e.source {
		for length := 1; length <= min(longestEvidence, len(e.source)-i); length++ {
			for _, p := range a.book.Lookup(e.source[i : i+length]) {
				weight := float32(math.Sqrt(math.Sqrt(float64(p.Probability))))
				for j := 0; j+len(p.Target) <= len(e.target); j++ {
					if !slices.Equal(e.target[j:j+len(p.Target)], p.Target) {
						continue
					}
					for _, link := range p.Links {
						e.raise(i+int(link.Source), j+int(link.Target), weight*phraseEvidence/max(1, float32(length+len(p.Target)-1)/2))
					}
				}
				e.isKnown[i] = e.isKnown[i] || length == 1
				for k := 0; length == 1 && k < len(p.Target); k++ {
					e.addPart(i, p.Target[k], stemEvidence*weight/float32(len(p.Target)))
				}
			}
		}
	}
}

func (e *evidence) addPart(i int, translation string, weight float32) {
	for j, word := range e.target {
		if word == translation {
			e.raise(i, j, weight/2)
		}
	}
	e.addStem(i, translation, weight)
}

// addStem credits the target words that hold a translation or its stem, as a compound does.
func (e *evidence) addStem(i int, translation string, weight float32) {
	const longestEnding = 2
	if len(translation) < shortestStem {
		return
	}
	stem := strings.ToLower(translation)
	stem = stem[:max(len(stem)-longestEnding, min(len(stem), shortestStem+1))]
	for j, word := range e.lowerTarget {
		if strings.Contains(word, stem) {
			e.raise(i, j, weight)
		}
	}
}

// addSpelling credits words that are written alike, as names and loan words are.
func (e *evidence) addSpelling() {
	for i, word := range e.source {
		lower := strings.ToLower(word)
		for j, other := range e.lowerTarget {
			if other == lower && (len(lower) > 2 || !e.isKnown[i]) {
				e.raise(i, j, copyEvidence)
			}
		}
		e.addStem(i, lower, stemEvidence)
	}
}

// addEarlierPairs credits a target word for having been in the last few pairs that had the source
// word, the more the longer it is. That is how a new word's translation is told from its neighbours'.
func (e *evidence) addEarlierPairs(x *index, replaced uint32) {
	targets := make([]uint32, len(e.target))
	for j, word := range e.target {
		targets[j] = x.word(word)
	}
	var places []uint32
	for i, word := range e.source {
		places = x.appendPlaces(places[:0], []uint32{x.word(word)}, samples)
		places = slices.DeleteFunc(places, func(at uint32) bool { return x.pairAt[at] == replaced })
		for j, other := range targets {
			var together float32
			for _, at := range places {
				if slices.Contains(x.target.of(x.pairAt[at]).words, other) {
					together++
				}
			}
			*e.at(i, j) += earlierEvidence * together / float32(len(places)+1) * weightOf(e.target[j]) * weightOf(word)
		}
	}
}

// weightOf guesses from its length how likely a word is to carry meaning, rather than grammar.
func weightOf(word string) float32 {
	const long = 6
	size := max(utf8.RuneCountInString(word), len(word)*2/3) // a character of three bytes is a syllable or more
	return float32(min(size, long)) / long
}

// addGuesses gives every link a little, and most to one between a word that the
// grammar lacks and a long word that nothing else accounts for.
func (e *evidence) addGuesses() {
	for i, word := range e.source {
		guess := guessEvidence * weightOf(word)
		if !e.isKnown[i] {
			guess = 2 * guessEvidence
		}
		for j, other := range e.target {
			*e.at(i, j) += guess * weightOf(other)
		}
	}
}
