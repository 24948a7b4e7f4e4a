package eval

// The parameters of Banerjee and Lavie (2005).
const (
	meteorRecallWeight = 0.9
	meteorMaxPenalty   = 0.5
)

// meteor is METEOR with exact and stem matching: no synonyms or paraphrases. Its
// statistics are the matches, their chunks, and the output and reference lengths.
type meteor struct {
	testSet
	stem func(words []string) []string
}

func (m meteor) sentence(index int, output string) []float64 {
	words := m.split(output)
	stems := m.stem(words)
	return bestReference(m, m.references[index], func(reference []string) []float64 {
		matched := newMatching(len(words), len(reference))
		matched.link(words, reference)
		matched.link(stems, m.stem(reference))
		var matches, chunks float64
		for i, j := range matched.links {
			if j == unlinked {
				continue
			}
			matches++
			if i == 0 || j == 0 || matched.links[i-1] != j-1 {
				chunks++
			}
		}
		return []float64{matches, chunks, float64(len(words)), float64(len(reference))}
	})
}

func (meteor) score(sum []float64) float64 {
	matches, chunks, length, referenceLength := sum[0], sum[1], sum[2], sum[3]
	if matches == 0 {
		return 0
	}
	mean := matches / (meteorRecallWeight*referenceLength + (1-meteorRecallWeight)*length)
	fragmentation := chunks / matches
	return 100 * mean * (1 - meteorMaxPenalty*fragmentation*fragmentation*fragmentation)
}
