package swap

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stele-mt/stele/internal/sequence"
	"github.com/stele-mt/stele/internal/testkit/check"
)

// verbFinal returns a sentence whose one word of class 1 is translated first.
func verbFinal(r *rand.Rand) (s *Sentence, verb int, links []sequence.Link) {
	s, verb = new(Sentence), 1+r.IntN(6)
	for at := range 8 {
		class, place := sequence.Unit(0), at
		if at < verb {
			place++
		} else if at == verb {
			class, place = 1, 0
		}
		s.Words, s.Classes = append(s.Words, sequence.Unit(r.Uint64())), append(s.Classes, class)
		links = append(links, sequence.Link{Source: at, Target: place})
	}
	return s, verb, links
}

func TestAStoredModelHasLearntWhatMoves(t *testing.T) {
	r, learner := rand.New(rand.NewPCG(1, 1)), NewLearner(100_000)
	for range 300 {
		s, _, links := verbFinal(r)
		learner.Learn(s, links)
	}
	path := filepath.Join(t.TempDir(), "model")
	file := check.Must(os.Create(path))
	check.OK(t, learner.Write(file))
	check.OK(t, file.Close())
	m := check.Must(Open(path))
	defer func() { check.OK(t, m.Close()) }()
	for range 20 {
		s, verb, _ := verbFinal(r)
		for j := range s.Words {
			for i := range j {
				slots := s.appendSlots(nil, len(learner.weights), i, j)
				var exact float32
				for _, slot := range slots {
					exact += min(max(learner.weights[slot].value, math.MinInt8*step), math.MaxInt8*step)
				}
				got := m.LogOdds(s, i, j)
				if (got > 0) != (j == verb) || math.Abs(float64(got-exact)) > step/2*float64(len(slots)) {
					t.Fatalf("with the verb at %d, the log odds of %d and %d are %v, and %v unrounded", verb, i, j, got, exact)
				}
			}
		}
	}
}
