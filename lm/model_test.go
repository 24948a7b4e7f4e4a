package lm_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/lm"
)

func convert(t testing.TB, arpa string) (*lm.Model, error) {
	builder, err := lm.ReadARPA(t.Context(), testdir.Write(t, "lm.arpa", arpa))
	if err != nil {
		return nil, err
	}
	var binary bytes.Buffer
	check.OK(t, builder.Write(&binary))
	m, err := lm.Open(testdir.Write(t, "lm", binary.String()))
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, m.Close()) })
	return m, nil
}

func load(t testing.TB, arpa string) *lm.Model {
	t.Helper()
	m, err := convert(t, arpa)
	check.OK(t, err)
	return m
}

func ids(m *lm.Model, sentence []string) (words []lm.Word) {
	for _, word := range sentence {
		words = append(words, m.Index([]byte(word)))
	}
	return words
}

// texts draws sentences to make models of, and others that share long runs with them.
func texts(r *rand.Rand) (training, test [][]string) {
	vocabulary := 2 + r.IntN(8)
	for range 8 {
		sentence := make([]string, r.IntN(30))
		for i := range sentence {
			sentence[i] = fmt.Sprint(r.IntN(vocabulary))
		}
		training = append(training, sentence)
	}
	for range 20 {
		a, b := training[r.IntN(8)], training[r.IntN(8)]
		test = append(test, slices.Concat(a[:r.IntN(len(a)+1)], []string{"unseen"}[:r.IntN(4)/3], b[r.IntN(len(b)+1):]))
	}
	return training, append(test, training...)
}

func TestScoresAgreeWithNaiveBackOff(t *testing.T) {
	for seed := range 3 * lm.MaxOrder {
		r, order := rand.New(rand.NewPCG(uint64(seed), 0)), 1+seed%lm.MaxOrder
		training, test := texts(r)
		slow := oracle.RandomLM(r, order, training)
		m := load(t, slow.ARPA())
		// Long sentences are scored in windows: try each length around the first seam, and many seams.
		long := slices.Concat(test...)
		test = append(test, long, long[:61], long[:62], long[:63], long[:64])
		for _, sentence := range test {
			want, tally := slow.Sentence(sentence), m.Tally(bytes.Fields([]byte(strings.Join(sentence, " "))))
			if got := m.ScoreSentence(ids(m, sentence)); !oracle.Near(got, want) || !oracle.Near(tally.LogProb, want) || m.Order() != order {
				t.Fatalf("seed %d, %v: got %v and %v, want %v", seed, sentence, got, tally.LogProb, want)
			}
			if want := tallyWordByWord(m, ids(m, sentence)); tally.Tokens != want.Tokens || tally.Unknown != want.Unknown ||
				!oracle.Near(tally.LogProb, want.LogProb) || !oracle.Near(tally.UnknownLogProb, want.UnknownLogProb) {
				t.Fatalf("seed %d, %v: got %v, want %v", seed, sentence, tally, want)
			}
		}
	}
}

func tallyWordByWord(m *lm.Model, words []lm.Word) (tally lm.Tally) {
	state := m.BeginState()
	for _, word := range append(words, m.End) {
		var next lm.State
		logProb := float64(m.Score(&state, word, &next))
		if tally.Add(lm.Tally{LogProb: logProb, Tokens: 1}); word == m.Unknown {
			tally.Add(lm.Tally{UnknownLogProb: logProb, Unknown: 1})
		}
		state = next
	}
	return tally
}

// joining scores a sentence as a chart would, under a random bracketing with empty parts.
type joining struct {
	*rand.Rand
	*lm.Joiner
	words [][]lm.Word // by model, with the markers
}

func (j joining) span(start, end int) (lm.Fragment, float64) {
	if j.IntN(end-start+1) > 1 || j.IntN(8) == 0 {
		split := max(start+j.IntN(end-start+1), 1) // nothing comes before <s>
		a, first := j.span(start, split)
		b, second := j.span(split, end)
		joined, change := j.Join(a, b)
		return joined, first + second + float64(change)
	}
	var phrase [][]lm.Word
	for _, words := range j.words {
		phrase = append(phrase, words[start:end])
	}
	fragment, score := j.Phrase(phrase)
	if j.Estimate(phrase) != score {
		panic("Estimate differs from Phrase")
	}
	return fragment, float64(score)
}

func TestAnyBracketingScoresAsLeftToRight(t *testing.T) {
	seeds := 6 * lm.MaxOrder
	if testing.Short() {
		seeds = lm.MaxOrder
	}
	for seed := range seeds {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		training, test := texts(r)
		var slow []*oracle.LM
		var models []*lm.Model
		for _, order := range []int{1 + seed%lm.MaxOrder, 1 + r.IntN(6), 1 + r.IntN(3)}[:1+seed%3] {
			slow = append(slow, oracle.RandomLM(r, order, training))
			models = append(models, load(t, slow[len(slow)-1].ARPA()))
		}
		weights := []float32{0.5, -1, 2}[:len(models)]
		joiner := lm.NewJoiner(models, weights)
		for _, sentence := range test {
			j, want := joining{Rand: r, Joiner: joiner}, 0.0
			for i, m := range models {
				j.words = append(j.words, slices.Concat([]lm.Word{m.Begin}, ids(m, sentence), []lm.Word{m.End}))
				want += float64(weights[i]) * slow[i].Sentence(sentence)
			}
			for range 10 {
				if _, got := j.span(0, len(sentence)+2); !oracle.Near(got, want) {
					t.Fatalf("seed %d, %v: got %v, want %v", seed, sentence, got, want)
				}
			}
			joiner.Recycle()
		}
	}
}

func TestFragmentsKeepOnlyWordsThatCanMatter(t *testing.T) {
	slow := oracle.LM{Order: 3, Entries: map[string]oracle.Entry{}}
	for _, ngram := range []string{"<s>", "</s>", "a", "b", "c", "x", "y", "a b", "b c", "a b c"} {
		slow.Entries[ngram] = oracle.Entry{LogProb: -1}
	}
	m := load(t, slow.ARPA())
	joiner := lm.NewJoiner([]*lm.Model{m}, []float32{1})
	fragment := func(text string) lm.Fragment {
		f, _ := joiner.Phrase([][]lm.Word{ids(m, strings.Fields(text))})
		return f
	}
	for pair, same := range map[[2]string]bool{
		{"x", "y y"}: true, {"x a", "y c a"}: true, {"b x", "b y"}: true, {"a b c", "x"}: true,
		{"x a", "x"}: false, {"b x", "x"}: false, {"x a b", "x b"}: false, {"b c x", "b x"}: false,
	} {
		if got := fragment(pair[0]) == fragment(pair[1]); got != same {
			t.Errorf("%q recombine: %v", pair, got)
		}
	}
}
