package eval

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stele-mt/stele/internal/testkit/check"
)

func newScorer(t testing.TB, metric Metric, options Options, references ...[]string) *Scorer {
	t.Helper()
	scorer, err := NewScorer(metric, references, options)
	return check.Must(scorer, err)
}

func score(t testing.TB, metric Metric, options Options, output []string, references ...[]string) float64 {
	t.Helper()
	return check.Must(newScorer(t, metric, options, references...).Score(t.Context(), output))
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-4 }

func TestScoresRecordedFromSacreBLEU(t *testing.T) {
	output := []string{"The cat sat on a mat, didn't it?", "", "He paid $1,000.50 for 3-4 «old» books.", "yesterday to the market we went", "no"}
	first := []string{"The cat sat on the mat, did it not?", "Nothing was said.", "He paid $1,000.50 for 3-4 old books.", "We went to the market yesterday", ""}
	second := []string{"A cat was sitting on a mat, wasn't it?", "", "For three or four «old» books he paid $1,000.50.", "yesterday we went to market", "No."}
	for _, c := range []struct {
		metric   Metric
		options  Options
		one, two float64 // with that many references
	}{
		{BLEU, Options{}, 44.341, 62.207},
		{BLEU, Options{Tokenizer: TokenizeNone}, 38.1017, 49.2748},
		{BLEU, Options{Tokenizer: TokenizeIntl}, 37.8859, 62.1429},
		{BLEU, Options{Tokenizer: TokenizeChar}, 67.0243, 89.9088},
		{BLEU, Options{Tokenizer: TokenizeZh}, 44.341, 62.207},
		{BLEU, Options{Lowercase: true}, 45.5949, 62.7967},
		{ChrF, Options{}, 63.0149, 62.4587},
		{TER, Options{}, 44, 32.6531},
		{Length, Options{}, 87.5, 100},
	} {
		one, two := score(t, c.metric, c.options, output, first), score(t, c.metric, c.options, output, first, second)
		if !near(one, c.one) || !near(two, c.two) {
			t.Errorf("%s %+v = %.4f and %.4f, want %v and %v", c.metric, c.options, one, two, c.one, c.two)
		}
	}
}

func TestWorkedExamples(t *testing.T) {
	for _, c := range []struct {
		metric            Metric
		language          string
		output, reference string
		want              float64
	}{
		{BLEU, "", "a b x c d", "a b y c d", 30.2138}, // smoothed
		{BLEU, "", "a b c", "a b c", 0},
		{TER, "", "c d a b", "a b c d", 25},
		{TER, "", "a b", "", 100},
		{NIST, "", "a b a c", "a b a c", (1+2+1+2)/4.0 + (1+0+1)/3.0},
		{NIST, "", "a b", "a b c", math.Log2(3) / 2},
		{KRS, "", "a b c d", "a b c d", 100},
		{KRS, "", "d c b a", "a b c d", 0},
		{KRS, "", "b a c d", "a b c d", 100 * (1 - math.Sqrt(1.0/6))},
		{KRS, "", "a x", "a b", 0},
		{KRS, "", "a c", "a b c d", 100 / math.E},
		{KRS, "", "the dog saw the cat", "the cat saw the dog", 100 * (1 - math.Sqrt(0.5))}, // "saw the" stays: 0 4 2 3 1
		{METEOR, "", "The cats sat", "the cat sat", 100 * (1 - 0.5/27)},
		{METEOR, "none", "the cats sat", "the cat sat", 100 * 2.0 / 3 * 0.5},
		{METEOR, "German", "häuser", "haus", 50},
		{METEOR, "", "the cat was sat on the mat", "the cat sat on the mat", 100 * 6 / 6.1 * (1 - 0.5/27)},
		{METEOR, "", "on the mat the cat sat", "the cat sat on the mat", 100 * (1 - 0.5/27)},
	} {
		if got := score(t, c.metric, Options{Language: c.language}, []string{c.output}, []string{c.reference}); !near(got, c.want) {
			t.Errorf("%s of %q against %q = %.4f, want %.4f", c.metric, c.output, c.reference, got, c.want)
		}
	}
}

func TestBlankLinesGiveFiniteScores(t *testing.T) {
	for _, metric := range Metrics() {
		for _, pair := range [][2]string{{"", ""}, {"a", " "}, {"\t", "a"}} {
			if got := score(t, metric, Options{}, pair[:1], pair[1:]); !(0 <= got && got <= 100) {
				t.Errorf("%s of %q = %v", metric, pair, got)
			}
		}
	}
}

func TestDifferentLengthsAreRefused(t *testing.T) {
	_, err := NewScorer(BLEU, [][]string{{"a", "b"}, {"a"}}, Options{})
	if err == nil || err.Error() != "reference 2 has 1 lines, but reference 1 has 2" {
		t.Errorf("references: %v", err)
	}
	_, err = newScorer(t, BLEU, Options{}, []string{"a", "b"}).Score(t.Context(), []string{"a", "b", ""})
	if err == nil || err.Error() != "the output has 3 lines, but the reference has 2" {
		t.Errorf("output: %v", err)
	}
}

func TestMatchingIsMaximalAndOneToOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sentence := func() []string {
			length := rapid.IntRange(0, 150).Draw(t, "length")
			return rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), length, length).Draw(t, "words")
		}
		words, reference := sentence(), sentence()
		m := newMatching(len(words), len(reference))
		m.link(words, reference)
		var order []int
		for i, j := range m.links {
			if j == unlinked {
				continue
			}
			if words[i] != reference[j] || slices.Contains(order, j) {
				t.Fatalf("bad link %d-%d", i, j)
			}
			order = append(order, j)
		}
		possible, descending := 0, 0
		for _, word := range []string{"a", "b", "c"} {
			possible += min(strings.Count(strings.Join(words, ""), word), strings.Count(strings.Join(reference, ""), word))
		}
		for i := range order {
			for _, later := range order[i:] {
				if later < order[i] {
					descending++
				}
			}
		}
		if got := inversions(order, len(reference)); len(order) != possible || got != descending {
			t.Fatalf("%d links and %d inversions, want %d and %d", len(order), got, possible, descending)
		}
	})
}
