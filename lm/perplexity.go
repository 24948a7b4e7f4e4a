package lm

import "math"

// Tally sums the scores of text. Each sentence's end counts as a token.
type Tally struct {
	LogProb float64
	Tokens  int
	// The share of the unknown words in the above.
	UnknownLogProb float64
	Unknown        int
}

// Tally scores one sentence of running text.
func (m *Model) Tally(words [][]byte) Tally {
	ids := make([]Word, 0, 2*window)
	for _, word := range words {
		ids = append(ids, m.Index(word))
	}
	return m.tally(ids)
}

func (t *Tally) addWord(logProb float32, unknown bool) {
	t.LogProb += float64(logProb)
	t.Tokens++
	if unknown {
		t.UnknownLogProb += float64(logProb)
		t.Unknown++
	}
}

// Add adds the scores of more text.
func (t *Tally) Add(more Tally) {
	t.LogProb += more.LogProb
	t.Tokens += more.Tokens
	t.UnknownLogProb += more.UnknownLogProb
	t.Unknown += more.Unknown
}

// Perplexity returns the perplexity of all tokens.
func (t Tally) Perplexity() float64 { return math.Pow(10, -t.LogProb/float64(t.Tokens)) }

// KnownPerplexity leaves out the scores of unknown words, though not their
// effect on the words after them.
func (t Tally) KnownPerplexity() float64 {
	return Tally{LogProb: t.LogProb - t.UnknownLogProb, Tokens: t.Tokens - t.Unknown}.Perplexity()
}
