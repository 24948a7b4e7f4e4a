package decode

import (
	"context"
	"math"
	"slices"

	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/textio"
)

// riskOrder is the length of the longest n-grams that the loss counts.
const riskOrder = 4

// LeastRisky returns the place of the translation with the minimum Bayes risk (Kumar and
// Byrne 2004): the best expected BLEU, if each of the others is right with a probability in
// proportion to exp(scale × score). The hypotheses come best first, and the first of equals wins.
func LeastRisky(ctx context.Context, hypotheses []Hypothesis, scale float64) (int, error) {
	sentences, shares := indexNGrams(hypotheses), make([]float64, len(hypotheses))
	for i := range hypotheses {
		shares[i] = math.Exp(scale * (hypotheses[i].Score - hypotheses[0].Score))
	}
	best, least := 0, math.Inf(1)
	for i := range sentences {
		if ctx.Err() != nil {
			return 0, ctx.Err()
		}
		var risk float64
		for j := 0; j < len(sentences) && risk < least; j++ {
			if j != i {
				risk += shares[j] * (1 - sentences[i].bleu(&sentences[j]))
			}
		}
		if risk < least {
			best, least = i, risk
		}
	}
	return best, nil
}

// nGrams holds the numbers of a sentence's n-grams of each order, sorted and with repeats.
type nGrams [riskOrder][]int32

func indexNGrams(hypotheses []Hypothesis) []nGrams {
	sentences, words := make([]nGrams, len(hypotheses)), map[string]int32{}
	var longer flat.Table // by an n-gram's prefix and its last word
	var count int32
	for i := range hypotheses {
		s := &sentences[i]
		for _, word := range textio.Fields(hypotheses[i].Tokens) {
			if words[word] == 0 {
				count++
				words[word] = count
			}
			s[0] = append(s[0], words[word])
		}
		for n := 1; n < riskOrder; n++ {
			for last := n; last < len(s[0]); last++ {
				id := longer.At(flat.Pair(s[n-1][last-n], s[0][last]))
				if *id == 0 {
					count++
					*id = count
				}
				s[n] = append(s[n], *id)
			}
		}
		for _, ids := range s {
			slices.Sort(ids)
		}
	}
	return sentences
}

// bleu is sentence BLEU from 0 to 1, with one added to both counts of each order above the first, as in Moses.
func (s *nGrams) bleu(reference *nGrams) float64 {
	if len(s[0]) == 0 {
		return 0
	}
	product := float64(common(s[0], reference[0])) / float64(len(s[0]))
	for n := 1; n < riskOrder; n++ {
		product *= float64(common(s[n], reference[n])+1) / float64(len(s[n])+1)
	}
	brevity := min(1-float64(len(reference[0]))/float64(len(s[0])), 0)
	return math.Pow(product, 1.0/riskOrder) * math.Exp(brevity)
}

// common returns how many members two sorted lists share, repeats counted.
func common(a, b []int32) (count int) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, count = a[1:], b[1:], count+1
		}
	}
	return count
}
