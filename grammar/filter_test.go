package grammar

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// covers is the slow twin of Filter: it tries every width for every gap.
func covers(source []Symbol, span []string) bool {
	if len(source) == 0 || len(span) == 0 {
		return len(source) == len(span)
	}
	if source[0] >= 0 {
		return span[0] == fmt.Sprint(source[0]) && covers(source[1:], span[1:])
	}
	return covers(source[1:], span[1:]) || covers(source, span[1:])
}

func TestFilterKeepsExactlyWhatMatches(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	var vocabulary Vocabulary
	for _, word := range strings.Fields("0 1 2 3") {
		vocabulary.Add(word)
	}
	for range 100 {
		sentences, maxSpan := make([][]string, r.IntN(5)), r.IntN(8)
		var spans [][]string
		for i := range sentences {
			for range r.IntN(12) {
				sentences[i] = append(sentences[i], fmt.Sprint(r.IntN(5)))
				for width := 1; width <= min(len(sentences[i]), cmp.Or(maxSpan, 99)); width++ {
					spans = append(spans, sentences[i][len(sentences[i])-width:])
				}
			}
		}
		filter := NewFilter(sentences, &vocabulary, maxSpan).Fork()
		for range 100 {
			source, gaps := drawSource(r, 4, 1+r.IntN(5))
			want := gaps == len(source) || slices.ContainsFunc(spans, func(span []string) bool { return covers(source, span) })
			if filter.Keeps(source) != want {
				t.Fatalf("%v in %v within %d words: want %v", source, sentences, maxSpan, want)
			}
		}
	}
}
