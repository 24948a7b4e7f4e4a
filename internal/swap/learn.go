package swap

import (
	"math"

	"github.com/stele-mt/stele/internal/sequence"
)

const (
	rate = 0.1
	// The table has a weight for each source word of the corpus, within these bounds.
	fewestWeights, mostWeights = 1 << 12, 1 << 22
)

// Learner fits a model in one pass of AdaGrad.
type Learner struct {
	weights []weight
	slots   []uint32
	places  []int32
}

type weight struct {
	value   float32
	squares float32 // of its gradients so far
}

// NewLearner returns a Learner for a corpus of so many source words.
func NewLearner(words int) *Learner {
	return &Learner{weights: make([]weight, min(max(words, fewestWeights), mostWeights))}
}

// Learn takes one sentence with its links. Sentences should come in no particular order.
func (l *Learner) Learn(s *Sentence, links []sequence.Link) {
	l.places = Places(l.places, len(s.Words), links)
	for i, left := range l.places {
		for j := i + 1; left != 0 && j < min(len(l.places), i+Reach+1); j++ {
			if right := l.places[j]; right != 0 && right != left {
				l.slots = s.appendSlots(l.slots[:0], len(l.weights), i, j)
				l.update(right < left)
			}
		}
	}
}

func (l *Learner) update(swapped bool) {
	var logOdds float32
	for _, slot := range l.slots {
		logOdds += l.weights[slot].value
	}
	gradient := float32(-1 / (1 + math.Exp(-float64(logOdds))))
	if swapped {
		gradient++
	}
	square := float32(gradient * gradient)
	for _, slot := range l.slots {
		w := &l.weights[slot]
		w.squares += square
		w.value += rate * gradient / float32(math.Sqrt(float64(1+w.squares)))
	}
}
