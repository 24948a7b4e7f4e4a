package oracle

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

const unknown = "<unk>"

// Entry is one line of an ARPA file.
type Entry struct{ LogProb, Backoff float64 }

// LM is a back-off language model.
type LM struct {
	Order int
	// Entries are keyed by their words, joined by spaces.
	Entries map[string]Entry
}

// RandomLM draws a model from the n-grams of some sentences. Its numbers are
// arbitrary, and it lacks words, prefixes and suffixes of its own n-grams, as
// no estimator would have it but as any ARPA file may.
func RandomLM(r *rand.Rand, order int, sentences [][]string) *LM {
	m := &LM{Order: order, Entries: map[string]Entry{}}
	draw := func(ngram ...string) {
		e := Entry{LogProb: -3 * fraction(r)}
		if len(ngram) < order && r.IntN(3) > 0 {
			e.Backoff = 0.25 - fraction(r)
		}
		m.Entries[strings.Join(ngram, " ")] = e
	}
	draw(Begin)
	draw(End)
	if r.IntN(4) > 0 {
		draw(unknown)
	}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(sentences...)))) {
		if r.IntN(8) > 0 {
			draw(word)
		}
	}
	kept := []float64{0.1, 0.5, 1}[r.IntN(3)]
	for _, sentence := range sentences {
		words := slices.Concat([]string{Begin}, m.known(sentence), []string{End})
		for start := range words {
			for end := start + 1; end <= min(start+order, len(words)) && m.Knows(words[end-1]); end++ {
				if end-start > 1 && r.Float64() < kept {
					draw(words[start:end]...)
				}
			}
		}
	}
	return m
}

// fraction draws a number from 0 to 1 that a float32 holds exactly.
func fraction(r *rand.Rand) float64 { return float64(r.IntN(1<<16)) / (1 << 16) }

// Knows reports whether the model lists a word.
func (m *LM) Knows(word string) bool {
	_, ok := m.Entries[word]
	return ok
}

func (m *LM) known(words []string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		if !m.Knows(word) {
			words[i] = unknown
		}
	}
	return words
}

// Score returns the log10 probability of the last of some words, given the others.
func (m *LM) Score(words []string) float64 {
	return m.backOff(m.known(words[max(len(words)-m.Order, 0):]))
}

func (m *LM) backOff(ngram []string) float64 {
	if e, ok := m.Entries[strings.Join(ngram, " ")]; ok {
		return e.LogProb
	}
	if len(ngram) == 1 {
		return -100
	}
	return m.Entries[strings.Join(ngram[:len(ngram)-1], " ")].Backoff + m.backOff(ngram[1:])
}

// Sentence returns the log10 probability of a sentence and its end, from left to right.
func (m *LM) Sentence(sentence []string) float64 {
	words := slices.Concat([]string{Begin}, sentence, []string{End})
	var total float64
	for end := 2; end <= len(words); end++ {
		total += m.Score(words[:end])
	}
	return total
}

// ARPA returns the model as the text of an ARPA file.
func (m *LM) ARPA() string {
	sections := make([][]string, m.Order)
	for _, ngram := range slices.Sorted(maps.Keys(m.Entries)) {
		e, at := m.Entries[ngram], strings.Count(ngram, " ")
		line := fmt.Sprint(e.LogProb, "\t", ngram)
		if e.Backoff != 0 {
			line += fmt.Sprint("\t", e.Backoff)
		}
		sections[at] = append(sections[at], line+"\n")
	}
	header, body := "\\data\\\n", ""
	for at, lines := range sections {
		header += fmt.Sprintf("ngram %d=%d\n", at+1, len(lines))
		body += fmt.Sprintf("\n\\%d-grams:\n%s", at+1, strings.Join(lines, ""))
	}
	return header + body + "\n\\end\\\n"
}
