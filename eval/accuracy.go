package eval

import "strings"

// levenshtein returns the fewest insertions, deletions and substitutions that turn a into b.
func levenshtein[T comparable](a, b []T) int {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// wordAccuracy's statistics are the reference words less the edits, and the reference words.
type wordAccuracy struct{ testSet }

func (m wordAccuracy) sentence(index int, output string) []float64 {
	words := m.split(output)
	return bestReference(m, m.references[index], func(reference []string) []float64 {
		return []float64{float64(max(len(reference)-levenshtein(words, reference), 0)), float64(len(reference))}
	})
}

func (wordAccuracy) score(sum []float64) float64 { return 100 * sum[0] / max(sum[1], 1) }

// cer is the character error rate. Its statistics are the edits, and the characters of the reference.
type cer struct{ testSet }

func (m cer) sentence(index int, output string) []float64 {
	text := []rune(strings.Join(m.split(output), " "))
	var best []float64
	for _, words := range m.references[index] {
		reference := []rune(strings.Join(words, " "))
		if edits := float64(levenshtein(text, reference)); best == nil || edits < best[0] {
			best = []float64{edits, float64(len(reference))}
		}
	}
	return best
}

func (cer) score(sum []float64) float64 { return ter{}.score(sum) }
