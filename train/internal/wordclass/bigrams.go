package wordclass

import (
	"cmp"
	"slices"

	"github.com/stele-mt/stele/train/corpus"
)

// neighbour is a word beside another, and how often it is there.
type neighbour struct{ word, count int32 }

// bigrams is all that clustering needs of a text. The edge of a sentence is one
// more word, after those of the vocabulary.
type bigrams struct {
	before, after [][]neighbour // by word
	frequency     []int
	byFrequency   []int32 // the vocabulary, commonest first
	tokens        int
}

func newBigrams(text *corpus.Text) *bigrams {
	edge := int32(text.Vocabulary.Len())
	b := &bigrams{
		before: make([][]neighbour, edge+1), after: make([][]neighbour, edge+1),
		frequency: make([]int, edge+1), tokens: len(text.Tokens()),
	}
	for _, word := range text.Tokens() {
		b.frequency[word]++
	}
	b.frequency[edge] = text.Len()
	for word := range edge {
		b.byFrequency = append(b.byFrequency, word)
	}
	slices.SortStableFunc(b.byFrequency, func(x, y int32) int { return cmp.Compare(b.frequency[y], b.frequency[x]) })

	counts := make([]int32, edge+1)
	var distinct []int32
	for word, followers := range b.followers(text) {
		distinct = distinct[:0]
		for _, next := range followers {
			if counts[next] == 0 {
				distinct = append(distinct, next)
			}
			counts[next]++
		}
		b.after[word] = make([]neighbour, len(distinct))
		for i, next := range distinct {
			b.after[word][i] = neighbour{next, counts[next]}
			b.before[next] = append(b.before[next], neighbour{int32(word), counts[next]})
			counts[next] = 0
		}
	}
	return b
}

// followers returns for each word the one after each of its occurrences.
func (b *bigrams) followers(text *corpus.Text) [][]int32 {
	followers := make([][]int32, len(b.frequency))
	for word, count := range b.frequency {
		followers[word] = make([]int32, 0, count)
	}
	edge := int32(len(followers) - 1)
	for n := range text.Len() {
		last := edge
		for _, word := range text.Sentence(n) {
			followers[last] = append(followers[last], word)
			last = word
		}
		followers[last] = append(followers[last], edge)
	}
	return followers
}
