package eval

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stele-mt/stele/internal/testkit/check"
)

func TestDistanceAfterAChangeEqualsAFreshTable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sentence := func(length int) []int32 {
			return rapid.SliceOfN(rapid.Int32Range(0, 5), length, length).Draw(t, "words")
		}
		words, reference := sentence(rapid.IntRange(1, 130).Draw(t, "n")), sentence(rapid.IntRange(1, 130).Draw(t, "m"))
		from := rapid.IntRange(0, len(words)-1).Draw(t, "from")
		changed := sentence(rapid.IntRange(1, len(words)-from).Draw(t, "changed"))

		table := newEditTable(len(words), reference)
		table.fillForward(words)
		table.fillBackward(words)
		got := table.distanceWith(from, changed)

		after := slices.Concat(words[:from], changed, words[from+len(changed):])
		fresh, exact := newEditTable(len(words), reference).fillForward(after), levenshtein(after, reference)
		if got != fresh || got < exact || len(reference) < editBand && got != exact {
			t.Fatalf("distance %d, from a fresh table %d, with no band %d", got, fresh, exact)
		}
	})
}

func BenchmarkLongSentence(b *testing.B) {
	for _, metric := range []Metric{TER, METEOR, KRS} {
		for _, length := range []int{100, 1000, 100_000} {
			b.Run(fmt.Sprint(metric, "/", length), func(b *testing.B) {
				vocabulary := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 20_000)
				words := make([]string, length)
				for i := range words {
					words[i] = fmt.Sprint(vocabulary.Uint64())
				}
				scorer := newScorer(b, metric, Options{}, []string{strings.Join(words, " ")})
				for at := 0; at < length; at += 20 {
					slices.Reverse(words[at : at+4])
				}
				output := []string{strings.Join(words, " ")}
				for b.Loop() {
					check.Must(scorer.Score(b.Context(), output))
				}
			})
		}
	}
}
