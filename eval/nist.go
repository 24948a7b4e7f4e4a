package eval

import (
	"math"
	"strings"
)

const nistOrder = 5

// nist weighs each matched n-gram by its information in the references
// (Doddington 2002). Its statistics are the matched information by order, the
// output's n-grams by order, and the mean reference length.
type nist struct {
	testSet
	counts map[string]int // over all references; the empty n-gram counts the words
}

func newNIST(set testSet) nist {
	m := nist{set, map[string]int{}}
	for _, references := range set.references {
		for _, words := range references {
			for start := range words {
				for end := start; end <= min(start+nistOrder, len(words)); end++ {
					m.counts[strings.Join(words[start:end], " ")]++
				}
			}
		}
	}
	return m
}

func (m nist) sentence(index int, output string) []float64 {
	words, references := m.split(output), m.references[index]
	count := func(ngram []string) float64 { return float64(m.counts[strings.Join(ngram, " ")]) }
	stats := make([]float64, 2*nistOrder+1)
	newNgrams(nistOrder, references...).match(words, func(ngram []string) {
		last := len(ngram) - 1
		stats[last] += math.Log2(count(ngram[:last]) / count(ngram))
	})
	for n := range nistOrder {
		stats[nistOrder+n] = float64(ngramCount(len(words), n+1))
	}
	stats[2*nistOrder] = meanLength(references)
	return stats
}

func (nist) score(sum []float64) float64 {
	score := 0.0
	for n := range nistOrder {
		score += sum[n] / max(sum[nistOrder+n], 1)
	}
	if length, referenceLength := sum[nistOrder], sum[2*nistOrder]; length < referenceLength {
		// The penalty is one half for output of two thirds the length.
		shortfall := math.Log(length/referenceLength) / math.Log(2.0/3)
		score *= math.Exp2(-shortfall * shortfall)
	}
	return score
}
