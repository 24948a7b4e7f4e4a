package eval

import (
	"testing"

	"pgregory.net/rapid"
)

func recursiveDistance(a, b []int) int {
	if len(a) == 0 || len(b) == 0 {
		return len(a) + len(b)
	}
	if a[0] == b[0] {
		return recursiveDistance(a[1:], b[1:])
	}
	return 1 + min(recursiveDistance(a[1:], b), recursiveDistance(a, b[1:]), recursiveDistance(a[1:], b[1:]))
}

func TestLevenshteinEqualsItsDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(rapid.IntRange(0, 2), 0, 7)
		a, b := text.Draw(t, "a"), text.Draw(t, "b")
		if got, want := levenshtein(a, b), recursiveDistance(a, b); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestWordAccuracyAndCharacterErrorRate(t *testing.T) {
	output := []string{"Straße", "schon", "zu sam men", " a  b d ", ""}
	first := []string{"straße", "schön", "zusammen", "a b c d", "x"}
	second := []string{"Straße", "schöner", "zusammen", "a b c d", "x"}
	for _, c := range []struct {
		metric     Metric
		options    Options
		references [][]string
		want       float64
	}{
		{Accuracy, Options{}, [][]string{first}, 100 * 3.0 / 8},
		{Accuracy, Options{Lowercase: true}, [][]string{first}, 100 * 4.0 / 8},
		{Accuracy, Options{}, [][]string{first, second}, 100 * 4.0 / 8},
		{CER, Options{}, [][]string{first}, 100 * 7.0 / 27},
		{CER, Options{}, [][]string{first, second}, 100 * 6.0 / 27},
	} {
		if got := score(t, c.metric, c.options, output, c.references...); !near(got, c.want) {
			t.Errorf("%s with %+v and %d references = %v, want %v", c.metric, c.options, len(c.references), got, c.want)
		}
	}
}
