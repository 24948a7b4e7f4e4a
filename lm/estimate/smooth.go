package estimate

import (
	"context"
	"slices"

	"github.com/stele-mt/stele/internal/parallel"
)

// blockSize is the number of n-grams in one piece of parallel work.
const blockSize = 1 << 14

// discounts applies equation 26 of Chen and Goodman. Text that is tiny,
// repeated or made of characters has too few rare n-grams for it.
func discounts(seen spectrum) (amounts [3]float64, fallback bool) {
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

// smooth turns the counts into probabilities and back-offs, from the lowest order up.
func (m *Model) smooth(ctx context.Context, prunedWords uint32) error {
	// Below the unigrams lies the empty context, with an even share for each word that can be predicted.
	words := len(m.vocabulary)
	contexts := &level{followers: []uint32{uint32(words)}, pruned: []uint32{prunedWords}, probability: []float32{1 / float32(words-1)}}
	for i := range m.levels {
		l, d := &m.levels[i], m.Orders[i].Discounts
		s := smoother{level: l, contexts: contexts, discounts: [...]float64{0, d[0], d[1], d[2]}}
		contexts.startSmoothing()
		l.suffix, l.probability = make([]uint32, len(l.last)), make([]float32, len(l.last))
		err := parallel.Blocks(ctx, m.threads, len(contexts.backoff), blockSize, func(_, from, to int) {
			for context := from; context < to; context++ {
				m.findSuffixes(i+1, context)
			}
			for context := from; context < to; context++ {
				s.smoothContext(context)
			}
		})
		if err != nil {
			return err
		}
		l.adjusted, contexts.pruned, contexts = nil, nil, l
	}
	m.levels[0].probability[begin] = 1
	return nil
}

// startSmoothing prepares a level to serve as the contexts of the one above.
func (l *level) startSmoothing() {
	l.starts, l.backoff = make([]uint32, len(l.followers)+1), make([]float32, len(l.followers))
	for i, followers := range l.followers {
		l.starts[i+1] = l.starts[i] + followers
	}
	l.followers = nil
}

// findSuffixes sets the suffixes of the followers of a context. They are among the
// followers of the context's own suffix, since no n-gram is more frequent than its suffix.
func (m *Model) findSuffixes(order, context int) {
	if order == 1 {
		return
	}
	l, contexts := &m.levels[order-1], &m.levels[order-2]
	from, to := contexts.starts[context], contexts.starts[context+1]
	if order == 2 || from == to {
		copy(l.suffix[from:to], l.last[from:to])
		return
	}
	candidates := m.levels[order-3].starts[contexts.suffix[context]:]
	at := candidates[0]
	for i := from; i < to; i++ {
		offset, _ := slices.BinarySearch(contexts.last[at:candidates[1]], l.last[i])
		at += uint32(offset)
		l.suffix[i] = at
	}
}

type smoother struct {
	*level
	contexts  *level
	discounts [4]float64 // by count
}

// smoothContext handles the followers of a context. What is discounted or pruned goes to the order below.
func (s *smoother) smoothContext(context int) {
	from, to := s.contexts.starts[context], s.contexts.starts[context+1]
	if from == to {
		return
	}
	total := float64(s.contexts.pruned[context])
	freed := total
	for _, count := range s.adjusted[from:to] {
		total += float64(count)
		freed += s.discounts[min(count, 3)]
	}
	s.contexts.backoff[context] = float32(freed / total)
	for i := from; i < to; i++ {
		count := s.adjusted[i]
		shared := float64(freed * float64(s.contexts.probability[s.suffix[i]])) // the conversion rules out a fused multiply-add
		s.probability[i] = float32((float64(count) - s.discounts[min(count, 3)] + shared) / total)
	}
}
