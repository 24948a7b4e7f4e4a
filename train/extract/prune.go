package extract

import (
	"context"
	"math"
)

// Pruning says which rules to keep. The zero value keeps them all.
type Pruning struct {
	// MinPairs is the number of sentence pairs that a rule must be seen in, unless
	// it has no gap and at most ShortPhrase source words.
	MinPairs, ShortPhrase int
	// ShortPair also spares the rules of a pair with at most this many source words. Such a
	// pair gives few, and is the likeliest to come back with only a word or two changed.
	ShortPair int
	// Limit, if not 0, is the most rules of one source side, or in Strict mode of one labelling of it.
	Limit int
}

// DefaultPruning returns the pruning for a corpus with the given numbers of pairs and
// of source words. The larger it is, the less a rule that was seen once is worth.
func DefaultPruning(pairs, words int) Pruning {
	const limit, shortPair = 20, 12
	p := Pruning{MinPairs: 2, ShortPhrase: 2, ShortPair: shortPair, Limit: limit}
	switch {
	case words < 100_000:
		return Pruning{MinPairs: 1}
	case words < 1_000_000:
		p.ShortPhrase = 5
	case words < 5_000_000:
		p.ShortPhrase = 3
	default:
		return p
	}
	if words <= shortPair*pairs { // as in phrase books and software messages
		p.ShortPhrase, p.ShortPair = 5, 2*shortPair
	}
	return p
}

// spares reports whether the rules of a source side are kept, however rare, for its shape alone.
func (p *Pruning) spares(symbols, gaps int) bool {
	return p.MinPairs <= 1 || gaps == 0 && symbols <= max(p.ShortPhrase, 1)
}

// shortestSides holds, for each word that has no rule to itself, the shortest source
// side that has the word. Pruning spares these, so no word loses its last translation.
type shortestSides struct {
	hashes table[struct{}]
	needed []bool // by word
}

// A rank orders source sides by their symbols, their gaps and then this many bits of their hashes.
const rankedHashBits = 54

func rankedHash(hash uint64) uint64 { return hash & (1<<rankedHashBits - 1) }

func rankSide(symbols, gaps int, hash uint64) uint64 {
	return uint64(symbols<<2|gaps)<<rankedHashBits | rankedHash(hash)
}

func (s *shortestSides) holds(hash uint64) bool { return s.hashes.find(rankedHash(hash)).key != 0 }

// lastNeeded sets, for each position of a sentence, the last one up to it whose word has a side here, or -1.
func (s *shortestSides) lastNeeded(positions, words []int32) []int32 {
	positions = positions[:0]
	last := int32(-1)
	for i, word := range words {
		if s.needed[word] {
			last = int32(i)
		}
		positions = append(positions, last)
	}
	return positions
}

// sideRanker finds the lowest rank of a source side with each word, on one goroutine.
type sideRanker struct {
	scanner
	ranks []uint64 // by word; 0 if it has a rule to itself
}

func (r *run) findShortestSides(ctx context.Context) (*shortestSides, error) {
	words := r.text.Source.Vocabulary.Len()
	rankers := make([]sideRanker, r.options.Threads)
	for i := range rankers {
		rankers[i] = sideRanker{r.newScanner(), make([]uint64, words)}
		for word := range words {
			rankers[i].ranks[word] = math.MaxUint64
		}
	}
	err := r.scan(ctx, 0, func(worker, n int) error {
		rankers[worker].rank(n)
		return nil
	})
	shortest := &shortestSides{needed: make([]bool, words)}
	shortest.hashes.reset(words)
	for word := range words {
		lowest := uint64(math.MaxUint64)
		for i := range rankers {
			lowest = min(lowest, rankers[i].ranks[word])
		}
		if lowest != 0 && lowest != math.MaxUint64 {
			shortest.hashes.at(rankedHash(lowest))
			shortest.needed[word] = true
		}
	}
	return shortest, err
}

func (r *sideRanker) rank(n int) {
	if !r.lacksRule(r.text.Source.Sentence(n)) || !r.loadPairs(n) {
		return
	}
	for i := range r.sentence.pairs {
		if source := r.sentence.pairs[i].source; source.len() == 1 {
			r.ranks[r.words[source.start]] = 0
		}
	}
	for i := range r.sentence.pairs {
		whole := &r.sentence.pairs[i]
		if !r.lacksRule(within(r.words, whole.source)) {
			continue
		}
		for _, rule := range r.sentence.rulesOf(whole) {
			gaps := r.placeGaps(&rule).inSource()
			rank := rankSide(r.symbols(whole, &rule), len(gaps), r.source.hashSide(whole.source, gaps))
			from := whole.source.start
			for _, gap := range gaps {
				r.lower(r.words[from:gap.start], rank)
				from = gap.end
			}
			r.lower(r.words[from:whole.source.end], rank)
		}
	}
}

// lacksRule reports whether any of the words has no rule to itself so far.
func (r *sideRanker) lacksRule(words []int32) bool {
	for _, word := range words {
		if r.ranks[word] != 0 {
			return true
		}
	}
	return false
}

func (r *sideRanker) lower(words []int32, rank uint64) {
	for _, word := range words {
		r.ranks[word] = min(r.ranks[word], rank)
	}
}
