package pairing

import "strings"

const (
	// Pairs are sampled in blocks, so that most neighbours of a tested pair are not learnt from.
	blockPairs = 8
	// The samples stop growing at these sizes. A cell is a source token with a target token.
	maxPairs         = 10_000
	maxLearningCells = 2_000_000
	// maxTokens leaves out lines that would take too much of that.
	maxTokens = 200
)

type pair struct{ source, target string }

// sample returns two sets of pairs, each spread evenly over the corpus and in its
// order. No pair is in them twice: a copy would match whatever the original does.
func sample(source, target []string) (learning, testing []int) {
	seen, cells := map[pair]bool{}, 0
	period := max(2, len(source)/maxPairs) * blockPairs
	for start := 0; start < len(source); start += period {
		for i := start; i < min(start+2*blockPairs, len(source)); i++ {
			p := pair{source[i], target[i]}
			if seen[p] || !isUsable(source, i) || !isUsable(target, i) {
				continue
			}
			seen[p] = true
			if i >= start+blockPairs {
				testing = append(testing, i)
			} else {
				learning, cells = append(learning, i), cells+countTokens(p.source)*countTokens(p.target)
			}
		}
	}
	if cells <= maxLearningCells {
		return learning, testing
	}
	fewer := make([]int, int64(len(learning))*maxLearningCells/int64(cells))
	for i := range fewer {
		fewer[i] = learning[i*len(learning)/len(fewer)]
	}
	return fewer, testing
}

func isUsable(lines []string, i int) bool {
	return i >= 0 && i < len(lines) && lines[i] != "" && countTokens(lines[i]) <= maxTokens
}

func countTokens(line string) int { return strings.Count(line, " ") + min(len(line), 1) }
