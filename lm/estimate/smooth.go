package estimate

import (
	"context"

	"github.com/stele-mt/stele/internal/parallel"
)

// blockSize is the number of n-grams in one piece of parallel work.
const blockSize = 1 << 14

// smooth adds a level to the model: it sets the level's probabilities, and the
// back-offs of the one below. longer is the next level, or nil at the top order.
func (m *Model) smooth(ctx context.Context, l, longer *level, threshold int) error {
	s := smoother{level: l, adjusted: adjust(l, longer), threshold: int64(threshold), unigrams: len(m.levels) == 0}
	if s.unigrams {
		s.adjusted[begin] = 0 // it is never predicted
	}
	s.Discounts, s.Fallback = discounts(s.adjusted)
	for i := range l.count {
		if s.keeps(i) {
			s.NGrams++
		}
	}
	l.probability = make([]float32, len(l.count))
	if longer != nil {
		l.backoff = make([]float32, len(l.count))
	}
	if s.unigrams {
		// Below the unigrams lies an even share for each word that can be predicted.
		s.shorter = &level{probability: []float32{1 / float32(s.NGrams-1)}, backoff: []float32{0}}
	} else {
		s.shorter = m.levels[len(m.levels)-1]
	}

	err := parallel.Blocks(ctx, m.threads, len(l.count), blockSize, func(_, from, limit int) {
		// A context belongs to the block where it starts.
		for from > 0 && from < limit && l.context[from] == l.context[from-1] {
			from++
		}
		for from < limit {
			from = s.smoothContext(from)
		}
	})
	if s.unigrams {
		l.probability[begin] = 1
	}
	l.count, l.starts = nil, nil
	m.levels, m.Orders = append(m.levels, l), append(m.Orders, s.Summary)
	return err
}

// adjust returns, for each n-gram, the number of distinct words seen before it.
// One that starts a sentence, or is of the top order, keeps its plain count.
func adjust(l, longer *level) []uint32 {
	if longer == nil {
		return l.count
	}
	adjusted := make([]uint32, len(l.count))
	for _, suffix := range longer.suffix {
		adjusted[suffix]++
	}
	from, to := l.starts[begin], l.starts[begin+1]
	copy(adjusted[from:to], l.count[from:to])
	return adjusted
}

// discounts applies equation 26 of Chen and Goodman. Text that is tiny,
// repeated or made of characters has too few rare n-grams for it.
func discounts(counts []uint32) (amounts [3]float64, fallback bool) {
	var seen [6]int // how many n-grams have each count; the last stands for all higher ones
	for _, count := range counts {
		seen[min(count, 5)]++
	}
	y := float64(seen[1]) / float64(seen[1]+2*seen[2])
	for count := 1; count <= len(amounts); count++ {
		amount := float64(count) - float64(count+1)*y*float64(seen[count+1])/float64(seen[count])
		if seen[count] == 0 || amount <= 0 {
			return [3]float64{0.5, 1, 1.5}, true
		}
		amounts[count-1] = amount
	}
	return amounts, false
}

type smoother struct {
	*level
	Summary
	shorter   *level
	adjusted  []uint32
	threshold int64
	unigrams  bool
}

func (s *smoother) keeps(ngram int) bool {
	return int64(s.count[ngram]) > s.threshold || s.unigrams && uint32(ngram) <= end
}

// smoothContext handles the n-grams that share the context of the one at from,
// and returns where they end. What is discounted or pruned goes to the order below.
func (s *smoother) smoothContext(from int) (to int) {
	discount := [...]float64{0, s.Discounts[0], s.Discounts[1], s.Discounts[2]}
	context := s.context[from]
	var total, freed float64
	for to = from; to < len(s.context) && s.context[to] == context; to++ {
		count := s.adjusted[to]
		total += float64(count)
		if s.keeps(to) {
			freed += discount[min(count, 3)]
		} else {
			freed += float64(count)
		}
	}
	s.shorter.backoff[context] = float32(freed / total)
	for i := from; i < to; i++ {
		if count := s.adjusted[i]; s.keeps(i) {
			shared := float64(freed * float64(s.shorter.probability[s.suffix[i]])) // the conversion rules out a fused multiply-add
			s.probability[i] = float32((float64(count) - discount[min(count, 3)] + shared) / total)
		}
	}
	return to
}
