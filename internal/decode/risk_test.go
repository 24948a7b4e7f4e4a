package decode_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/decode"
	"github.com/stele-mt/stele/internal/testkit/check"
)

func plainBLEU(output, reference []string) float64 {
	if len(output) == 0 {
		return 0
	}
	var logSum float64
	for n := 1; n <= 4; n++ {
		left := map[string]int{}
		for i := 0; i+n <= len(reference); i++ {
			left[strings.Join(reference[i:i+n], " ")]++
		}
		matches := float64(min(n-1, 1))
		total := matches
		for i := 0; i+n <= len(output); i++ {
			ngram := strings.Join(output[i:i+n], " ")
			total++
			if left[ngram] > 0 {
				left[ngram]--
				matches++
			}
		}
		logSum += math.Log(matches / total)
	}
	return math.Exp(logSum/4 + min(0, 1-float64(len(reference))/float64(len(output))))
}

func TestLeastRiskyAgainstThePlainSum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const scale = 0.7
	for range 100 {
		hypotheses, sentences := make([]decode.Hypothesis, 12), make([][]string, 12)
		for i := range hypotheses {
			for range random.IntN(9) {
				sentences[i] = append(sentences[i], []string{"a", "b", "c"}[random.IntN(3)])
			}
			hypotheses[i] = decode.Hypothesis{Tokens: strings.Join(sentences[i], " "), Score: -0.1 * float64(i)}
		}
		risks := make([]float64, len(hypotheses))
		for i := range risks {
			for j, h := range hypotheses {
				if i != j {
					risks[i] += math.Exp(scale*h.Score) * (1 - plainBLEU(sentences[i], sentences[j]))
				}
			}
		}
		got, err := decode.LeastRisky(t.Context(), hypotheses, scale)
		check.OK(t, err)
		if risks[got] > slices.Min(risks)+1e-9 {
			t.Fatalf("chose %d of %q, with the risks %v", got, sentences, risks)
		}
	}
}
