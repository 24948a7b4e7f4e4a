package eval

import "math"

// BLEUOrder is the length of the longest n-grams that BLEU counts.
const BLEUOrder = 4

// BLEUStats are the sufficient statistics of BLEU, for a sentence or a corpus.
// Index n is about the n-grams of n+1 words.
type BLEUStats struct {
	Matches         [BLEUOrder]float64
	Totals          [BLEUOrder]float64 // in the output
	ReferenceLength float64
}

// Add adds other to s, the given number of times: -1 takes it away.
func (s *BLEUStats) Add(other *BLEUStats, times float64) {
	for n := range BLEUOrder {
		s.Matches[n] += times * other.Matches[n]
		s.Totals[n] += times * other.Totals[n]
	}
	s.ReferenceLength += times * other.ReferenceLength
}

// Score returns BLEU, from 0 to 100. Orders with no match count half a match,
// then a quarter, and so on, as in sacreBLEU.
func (s *BLEUStats) Score() float64 {
	if s.Matches[0] == 0 || s.Totals[BLEUOrder-1] == 0 {
		return 0
	}
	matches, totals, smoothed := 1.0, 1.0, 1.0
	for n := range BLEUOrder {
		totals *= s.Totals[n]
		if s.Matches[n] > 0 {
			matches *= s.Matches[n]
		} else {
			smoothed /= 2
			matches *= smoothed
		}
	}
	return 100 * math.Sqrt(math.Sqrt(matches/totals)) * brevityPenalty(s.Totals[0], s.ReferenceLength)
}

func brevityPenalty(length, referenceLength float64) float64 {
	if length >= referenceLength {
		return 1
	}
	return math.Exp(1 - referenceLength/length)
}

// BLEUReference holds the references of one sentence, indexed for scoring many
// candidates. It is safe for concurrent use.
type BLEUReference struct {
	words  [][]string
	ngrams *ngrams[string]
}

// NewBLEUReferences indexes references, given as to NewScorer, by sentence. They
// and the candidates are split as by TokenizeNone.
func NewBLEUReferences(references [][]string) ([]BLEUReference, error) {
	bySentence, err := transpose(references)
	if err != nil {
		return nil, err
	}
	indexed := make([]BLEUReference, len(bySentence))
	for i, words := range splitter(fields).prepare(bySentence).references {
		indexed[i] = newBLEUReference(words)
	}
	return indexed, nil
}

func newBLEUReference(words [][]string) BLEUReference {
	return BLEUReference{words, newNgrams(BLEUOrder, words...)}
}

// Stats returns the statistics of a candidate translation.
func (r BLEUReference) Stats(candidate string) BLEUStats { return r.stats(fields(candidate)) }

func (r BLEUReference) stats(words []string) BLEUStats {
	stats := BLEUStats{ReferenceLength: float64(closestLength(r.words, len(words)))}
	for n := range BLEUOrder {
		stats.Totals[n] = float64(ngramCount(len(words), n+1))
	}
	r.ngrams.match(words, func(ngram []string) { stats.Matches[len(ngram)-1]++ })
	return stats
}

// closestLength returns the reference length nearest to length; of two, the shorter.
func closestLength(references [][]string, length int) int {
	best := len(references[0])
	for _, words := range references[1:] {
		gap, bestGap := abs(len(words)-length), abs(best-length)
		if gap < bestGap || gap == bestGap && len(words) < best {
			best = len(words)
		}
	}
	return best
}

func meanLength(references [][]string) float64 {
	total := 0
	for _, words := range references {
		total += len(words)
	}
	return float64(total) / float64(len(references))
}

func abs(n int) int { return max(n, -n) }

type bleu struct{ testSet }

func (m bleu) sentence(index int, output string) []float64 {
	stats := newBLEUReference(m.references[index]).stats(m.split(output))
	return append(append(stats.Matches[:], stats.Totals[:]...), stats.ReferenceLength)
}

func (bleu) score(sum []float64) float64 {
	stats := BLEUStats{[BLEUOrder]float64(sum), [BLEUOrder]float64(sum[BLEUOrder:]), sum[2*BLEUOrder]}
	return stats.Score()
}

// lengthRatio is the ratio behind BLEU's brevity penalty.
type lengthRatio struct{ testSet }

func (m lengthRatio) sentence(index int, output string) []float64 {
	length := len(m.split(output))
	return []float64{float64(length), float64(closestLength(m.references[index], length))}
}

func (lengthRatio) score(sum []float64) float64 {
	if sum[1] == 0 {
		return 0
	}
	return 100 * sum[0] / sum[1]
}
