package lm_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/lm"
)

func TestAScorerAgreesWithNaiveBackOff(t *testing.T) {
	for order := 1; order <= 8; order++ {
		r := rand.New(rand.NewPCG(uint64(order), 1))
		training, test := texts(r)
		slow := oracle.RandomLM(r, order, training)
		m := load(t, slow.ARPA())
		scorer := lm.NewScorer(m)
		for _, sentence := range test {
			scorer.Reset()
			context, got := scorer.Begin(), 0.0
			for _, word := range append(ids(m, sentence), m.End) {
				var logProb float32
				context, logProb = scorer.Score(context, word)
				got += float64(logProb)
			}
			if want := slow.Sentence(sentence); !oracle.Near(got, want) {
				t.Fatalf("order %d, %v: got %v, want %v", order, sentence, got, want)
			}
		}
	}
}
