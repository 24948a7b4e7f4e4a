package eval

import "strings"

const (
	chrFOrder = 6
	chrFBeta  = 2
)

// chrF is the character n-gram F-score (Popović 2015). For each order its
// statistics are the n-grams of the output, of the reference, and of both.
type chrF struct{ testSet }

func (m chrF) sentence(index int, output string) []float64 {
	text := []rune(strings.Join(m.split(output), ""))
	return bestReference(m, m.references[index], func(words []string) []float64 {
		reference := []rune(strings.Join(words, ""))
		stats := make([]float64, 3*chrFOrder)
		// An order that the reference is too short for counts for neither side.
		for n := range min(chrFOrder, len(reference)) {
			stats[3*n] = float64(ngramCount(len(text), n+1))
			stats[3*n+1] = float64(ngramCount(len(reference), n+1))
		}
		newNgrams(chrFOrder, reference).match(text, func(ngram []rune) { stats[3*len(ngram)-1]++ })
		return stats
	})
}

func (chrF) score(sum []float64) float64 {
	var precision, recall, orders float64
	for ; len(sum) > 0; sum = sum[3:] {
		if sum[0] > 0 && sum[1] > 0 {
			precision += sum[2] / sum[0]
			recall += sum[2] / sum[1]
			orders++
		}
	}
	if precision == 0 {
		return 0
	}
	precision, recall = precision/orders, recall/orders
	const weight = chrFBeta * chrFBeta
	return 100 * ((1 + weight) * precision * recall / (float64(weight*precision) + recall))
}

// bestReference returns the statistics against the first reference that scores highest.
func bestReference(m measure, references [][]string, against func(reference []string) []float64) []float64 {
	best := against(references[0])
	for _, reference := range references[1:] {
		if stats := against(reference); m.score(stats) > m.score(best) {
			best = stats
		}
	}
	return best
}
