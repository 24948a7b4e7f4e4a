package eval

import (
	"math"
	"slices"
)

// kendall is the Kendall reordering score (Birch and Osborne 2011) of the words
// that output and reference share. Its statistics are the sentence's score and 1.
type kendall struct{ testSet }

func (m kendall) sentence(index int, output string) []float64 {
	words := m.split(output)
	return bestReference(m, m.references[index], func(reference []string) []float64 {
		return []float64{reorderingScore(words, reference), 1}
	})
}

func (kendall) score(sum []float64) float64 { return 100 * sum[0] / sum[1] }

func reorderingScore(words, reference []string) float64 {
	if slices.Equal(words, reference) {
		return 1
	}
	matched := newMatching(len(words), len(reference))
	matched.link(words, reference)
	order := slices.DeleteFunc(matched.links, func(j int) bool { return j == unlinked })
	if len(order) < 2 {
		return 0
	}
	pairs := len(order) * (len(order) - 1) / 2
	distance := math.Sqrt(float64(inversions(order, len(reference))) / float64(pairs))
	return (1 - distance) * brevityPenalty(float64(len(words)), float64(len(reference)))
}

// inversions counts the descending pairs in order, whose values are below limit.
func inversions(order []int, limit int) int {
	count := 0
	seen := make([]int, limit+1) // a Fenwick tree
	for before, value := range order {
		count += before
		for k := value + 1; k > 0; k -= k & -k {
			count -= seen[k]
		}
		for k := value + 1; k <= limit; k += k & -k {
			seen[k]++
		}
	}
	return count
}
