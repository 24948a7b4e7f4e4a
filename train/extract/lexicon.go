package extract

import (
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/train/corpus"
)

// Lexicon holds the relative frequencies of word links, where an unaligned
// word counts as linked to a null word. It is immutable.
type Lexicon struct {
	linked                 table[wordWeights]
	sourceNull, targetNull []float32 // by word: its probability given the null word
}

type wordWeights struct{ sourceGivenTarget, targetGivenSource float32 }

func wordPairKey(source, target int32) uint64 { return uint64(source+1)<<32 | uint64(target) }

// sideCounts are the link counts of the words of one language.
type sideCounts struct {
	total, unaligned []int64
	allUnaligned     int64
}

func newSideCounts(text *corpus.Text) sideCounts {
	return sideCounts{total: make([]int64, text.Vocabulary.Len()), unaligned: make([]int64, text.Vocabulary.Len())}
}

// add counts a sentence whose words have the given numbers of links, and zeroes those.
func (c *sideCounts) add(words []int32, links []int64) {
	for i, word := range words {
		if links[i] == 0 {
			c.unaligned[word]++
			c.allUnaligned++
		}
		c.total[word] += max(links[i], 1)
		links[i] = 0
	}
}

func (c *sideCounts) givenNull() []float32 {
	weights := make([]float32, len(c.unaligned))
	for word, n := range c.unaligned {
		weights[word] = ratio(n, max(c.allUnaligned, 1))
	}
	return weights
}

func ratio(part, whole int64) float32 { return float32(float64(part) / float64(whole)) }

// NewLexicon counts the links of an aligned corpus.
func NewLexicon(text *corpus.Parallel) *Lexicon {
	var joint table[int64]
	joint.reset(text.Source.Vocabulary.Len())
	sourceCounts, targetCounts := newSideCounts(text.Source), newSideCounts(text.Target)
	var sourceLinks, targetLinks [corpus.MaxWords]int64
	for n, links := range text.Links {
		if !text.IsUsable(n) {
			continue
		}
		source, target := text.Source.Sentence(n), text.Target.Sentence(n)
		for _, link := range links {
			*joint.at(wordPairKey(source[link.Source], target[link.Target]))++
			sourceLinks[link.Source]++
			targetLinks[link.Target]++
		}
		sourceCounts.add(source, sourceLinks[:])
		targetCounts.add(target, targetLinks[:])
	}
	l := &Lexicon{sourceNull: sourceCounts.givenNull(), targetNull: targetCounts.givenNull()}
	l.linked.reset(joint.used)
	for _, s := range joint.slots {
		if s.key != 0 {
			source, target := s.key>>32-1, uint32(s.key)
			*l.linked.at(s.key) = wordWeights{ratio(s.value, targetCounts.total[target]), ratio(s.value, sourceCounts.total[source])}
		}
	}
	return l
}

// Weigher computes lexical weights on one goroutine.
type Weigher struct {
	lexicon        *Lexicon
	source, target []linkSum
}

// linkSum gathers the weights of the links of one word.
type linkSum struct{ weight, links float32 }

// NewWeigher returns a Weigher for the lexicon.
func (l *Lexicon) NewWeigher() *Weigher { return &Weigher{lexicon: l} }

// Weights returns the two lexical weights of a rule with the given links, as probabilities.
func (w *Weigher) Weights(source, target []grammar.Symbol, links []grammar.Link) (sourceGivenTarget, targetGivenSource float64) {
	w.source = append(w.source[:0], make([]linkSum, len(source))...)
	w.target = append(w.target[:0], make([]linkSum, len(target))...)
	for _, link := range links {
		weights := w.lexicon.linked.find(wordPairKey(int32(source[link.Source]), int32(target[link.Target]))).value
		s, t := &w.source[link.Source], &w.target[link.Target]
		*s = linkSum{s.weight + weights.sourceGivenTarget, s.links + 1}
		*t = linkSum{t.weight + weights.targetGivenSource, t.links + 1}
	}
	return sideWeight(source, w.source, w.lexicon.sourceNull), sideWeight(target, w.target, w.lexicon.targetNull)
}

func sideWeight(symbols []grammar.Symbol, sums []linkSum, givenNull []float32) float64 {
	product := 1.0
	for i, symbol := range symbols {
		if sum := sums[i]; sum.links > 0 {
			product *= float64(sum.weight / sum.links)
		} else if !symbol.IsGap() {
			product *= float64(givenNull[symbol])
		}
	}
	return product
}
