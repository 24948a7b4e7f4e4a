package eval

import (
	"math"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
)

const nistOrder = 5

// nist weighs each matched n-gram by its information in the references
// (Doddington 2002). Its statistics are the matched information by order, the
// output's n-grams by order, and the mean reference length.
type nist struct {
	testSet
	vocabulary grammar.Vocabulary
	children   flat.Table // a trie of the n-grams of all references
	counts     []int32    // by node; the root counts the words
}

func newNIST(set testSet) *nist {
	m := &nist{testSet: set, counts: []int32{0}}
	var ids []int32
	for _, references := range set.references {
		for _, words := range references {
			ids = ids[:0]
			for _, word := range words {
				ids = append(ids, m.vocabulary.Add(word))
			}
			for start := range ids {
				m.count(ids[start:min(start+nistOrder, len(ids))])
			}
		}
	}
	return m
}

// count counts an n-gram and its prefixes.
func (m *nist) count(ngram []int32) {
	node := int32(0)
	m.counts[node]++
	for _, id := range ngram {
		child := m.children.At(flat.Pair(node, id))
		if *child == 0 {
			*child, m.counts = int32(len(m.counts)), append(m.counts, 0)
		}
		node = *child
		m.counts[node]++
	}
}

func (m *nist) sentence(index int, output string) []float64 {
	words, references := m.split(output), m.references[index]
	stats := make([]float64, 2*nistOrder+1)
	newNgrams(nistOrder, references...).match(words, func(ngram []string) {
		var prefix, node int32
		for _, word := range ngram {
			id, _ := m.vocabulary.ID(word)
			prefix, node = node, m.children.Get(flat.Pair(node, id))
		}
		stats[len(ngram)-1] += math.Log2(float64(m.counts[prefix]) / float64(m.counts[node]))
	})
	for n := range nistOrder {
		stats[nistOrder+n] = float64(ngramCount(len(words), n+1))
	}
	stats[2*nistOrder] = meanLength(references)
	return stats
}

func (*nist) score(sum []float64) float64 {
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
