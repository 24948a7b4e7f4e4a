package estimate

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/train/corpus"
)

func build(t testing.TB, text *corpus.Text, options Options) *Model {
	t.Helper()
	m, err := New(t.Context(), text, text.Vocabulary.All(), options)
	check.OK(t, err)
	return m
}

func arpa(t *testing.T, m *Model) string {
	t.Helper()
	var text strings.Builder
	check.OK(t, m.WriteARPA(t.Context(), &text))
	return text.String()
}

func open(t *testing.T, m *Model) *lm.Model {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model")
	check.OK(t, m.WriteFile(t.Context(), path))
	model, err := lm.Open(path)
	check.OK(t, err)
	t.Cleanup(func() { _ = model.Close() })
	return model
}

// randomText draws words with falling frequencies; the commonest look like markers.
func randomText(random *rand.Rand, sentences, words int) (*corpus.Text, [][]string) {
	vocabulary := []string{"<s>", "</s>", "<unk>"}
	for i := range words {
		vocabulary = append(vocabulary, "w"+strconv.Itoa(i))
	}
	all := [][]string{{"w0"}}
	for range sentences {
		sentence := make([]string, random.IntN(25))
		for i := range sentence {
			sentence[i] = vocabulary[int(math.Pow(float64(len(vocabulary)), random.Float64()))-1]
		}
		all = append(all, sentence)
	}
	text := corpus.NewText()
	text.Vocabulary.Add("unused")
	for _, sentence := range all {
		text.Add(sentence)
	}
	return text, all
}

// slowModel computes each probability from the textbook's formulas.
type slowModel struct {
	options   Options
	counts    map[string]int
	adjusted  map[string]uint32
	followers map[string][]string
	discounts [][3]float64
	ngrams    []int
}

func join(words []string) string { return strings.Join(words, " ") }

func marked(sentence []string) []string {
	words := []string{lm.BeginName}
	for _, word := range sentence {
		words = append(words, lm.Spelling(word))
	}
	return append(words, lm.EndName)
}

func newSlowModel(sentences [][]string, options Options) *slowModel {
	s := &slowModel{options, map[string]int{}, map[string]uint32{}, map[string][]string{}, nil, make([]int, options.Order)}
	for _, sentence := range sentences {
		words := marked(sentence)
		for end := 2; end <= len(words); end++ {
			for start := max(end-options.Order, 0); start < end; start++ {
				s.counts[join(words[start:end])]++
			}
		}
	}
	s.ngrams[0] = 2 // <s> and <unk>
	for ngram, count := range s.counts {
		words := strings.Fields(ngram)
		if len(words) == options.Order || words[0] == lm.BeginName {
			s.adjusted[ngram] = uint32(count)
		}
		if len(words) > 1 {
			s.adjusted[join(words[1:])]++
		}
		context := join(words[:len(words)-1])
		s.followers[context] = append(s.followers[context], ngram)
		if s.keeps(ngram) {
			s.ngrams[len(words)-1]++
		}
	}
	byOrder := make([]spectrum, options.Order)
	for ngram, count := range s.adjusted {
		byOrder[strings.Count(ngram, " ")][min(count, 5)]++
	}
	for _, counts := range byOrder {
		amounts, _ := discounts(counts)
		s.discounts = append(s.discounts, amounts)
	}
	return s
}

func (s *slowModel) keeps(ngram string) bool {
	return ngram == lm.EndName || s.counts[ngram] > s.options.threshold(strings.Count(ngram, " ")+1)
}

func (s *slowModel) probability(words []string) float64 {
	if len(words) == 0 {
		return 1 / float64(s.ngrams[0]-1)
	}
	var total, kept, own float64
	for _, ngram := range s.followers[join(words[:len(words)-1])] {
		count := s.adjusted[ngram]
		total += float64(count)
		if s.keeps(ngram) {
			mass := float64(count) - s.discounts[len(words)-1][min(count, 3)-1]
			if kept += mass; ngram == join(words) {
				own = mass
			}
		}
	}
	if total == 0 {
		return s.probability(words[1:])
	}
	return own/total + (1-kept/total)*s.probability(words[1:])
}

func TestEqualsTheFormulas(t *testing.T) {
	for seed := range 60 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		options := Options{Order: 1 + seed%lm.MaxOrder, Threads: 1 + seed%3}
		if seed >= 2*lm.MaxOrder {
			options.Order = 1 + seed%5
			options.Prune = [][]int{{1}, {0, 1}, {0, 0, 2}, {1, 1, 1000}}[seed%4]
			options.Prune = options.Prune[:min(len(options.Prune), options.Order)]
		}
		vocabulary := 1 + random.IntN(200)
		text, sentences := randomText(random, random.IntN(80), vocabulary)
		_, unseen := randomText(random, 5, vocabulary+5)
		model, slow := open(t, build(t, text, options)), newSlowModel(sentences, options)
		if !slices.Equal(model.Counts(), slow.ngrams) {
			t.Fatalf("seed %d: %v n-grams, want %v", seed, model.Counts(), slow.ngrams)
		}
		for _, sentence := range append(unseen, sentences[:min(len(sentences), 5)]...) {
			state, words := model.BeginState(), marked(sentence)
			for i := 1; i < len(words); i++ {
				word, before := model.End, state
				if i <= len(sentence) {
					word = model.Index([]byte(sentence[i-1]))
				}
				if word == model.Unknown {
					words[i] = lm.UnknownName
				}
				got, want := model.Score(&before, word, &state), math.Log10(slow.probability(words[max(i+1-options.Order, 0):i+1]))
				if !(math.Abs(float64(got)-want) < 1e-4) {
					t.Fatalf("seed %d, %v: got %v, want %v", seed, words[:i+1], got, want)
				}
				if sum := totalProbability(model, &before); !(math.Abs(sum-1) < 1e-4) {
					t.Fatalf("seed %d: the words after %v sum to %v", seed, words[:i], sum)
				}
			}
		}
	}
}

func totalProbability(model *lm.Model, state *lm.State) (sum float64) {
	var next lm.State
	for word := range lm.Word(model.Counts()[0]) {
		if word != model.Begin {
			sum += math.Pow(10, float64(model.Score(state, word, &next)))
		}
	}
	return sum
}

func TestDiscounts(t *testing.T) {
	amounts, fallback := discounts(spectrum{1, 4, 2, 1, 1, 1})
	if want := [3]float64{0.5, 1.25, 1}; amounts != want || fallback {
		t.Errorf("got %v, %v, want %v", amounts, fallback, want)
	}
	for name, counts := range map[string]spectrum{
		"none": {}, "tiny": {1: 2, 2: 1}, "duplicated": {2: 2, 4: 1, 5: 1}, "characters": {0, 1, 1, 4, 0, 2},
	} {
		if amounts, fallback := discounts(counts); amounts != [3]float64{0.5, 1, 1.5} || !fallback {
			t.Errorf("%s: got %v, %v", name, amounts, fallback)
		}
	}
}

func TestSameBytesOnAnyThreadsAndThroughARPA(t *testing.T) {
	text, _ := randomText(rand.New(rand.NewPCG(1, 1)), 6000, 30000)
	for _, prune := range [][]int{nil, {1}} {
		m := build(t, text, Options{Order: 4, Prune: prune, Threads: 1})
		single := arpa(t, m)
		if single != arpa(t, build(t, text, Options{Order: 4, Prune: prune, Threads: 7, Memory: 1})) {
			t.Error("the model depends on the threads or the size of the parts")
		}
		builder, err := lm.ReadARPA(t.Context(), testdir.Write(t, "model.arpa", single))
		check.OK(t, err)
		var converted, direct bytes.Buffer
		check.OK(t, errors.Join(builder.Write(&converted), m.WriteBinary(t.Context(), &direct)))
		if !bytes.Equal(converted.Bytes(), direct.Bytes()) {
			t.Error("the binary form differs from that of the ARPA file")
		}
	}
}

func TestATargetPrunesAsItsThresholdsWould(t *testing.T) {
	text, _ := randomText(rand.New(rand.NewPCG(2, 1)), 500, 300)
	size := func(m *Model) (ngrams int) {
		for _, order := range m.Orders {
			ngrams += order.NGrams
		}
		return ngrams
	}
	steps := [][]int{{0, 0, 0, 0, 0}, {0, 0, 0, 0, 1}, {0, 0, 0, 1, 1}, {0, 0, 1, 1, 1}}
	for i, step := range steps {
		want := build(t, text, Options{Order: 5, Prune: step})
		fitting := build(t, text, Options{Order: 5, Target: size(want), Threads: 1 + i})
		if !slices.Equal(fitting.Thresholds(), step) || arpa(t, fitting) != arpa(t, want) || fitting.PrunedToFit {
			t.Errorf("the size of %v gives another model, with %v", step, fitting.Thresholds())
		}
		smaller := build(t, text, Options{Order: 5, Target: size(want) - 1})
		if next := steps[min(i+1, len(steps)-1)]; !slices.Equal(smaller.Thresholds(), next) {
			t.Errorf("one n-gram fewer than %v gives %v, want %v", step, smaller.Thresholds(), next)
		}
	}
}

func TestTooLittleMemoryPrunesUntilTheModelFits(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs millions of n-grams")
	}
	text, _ := randomText(rand.New(rand.NewPCG(3, 1)), 50_000, 30_000)
	m := build(t, text, Options{Order: 12, Memory: 1})
	ngrams := 0
	for _, order := range m.Orders {
		ngrams += order.NGrams
	}
	if thresholds := m.Thresholds(); ngrams > leastRoom || ngrams < leastRoom*3/4 || thresholds[1] != 0 || thresholds[11] != 1 || !m.PrunedToFit {
		t.Errorf("%d n-grams, with the thresholds %v", ngrams, thresholds)
	}
}

func TestThresholdsRiseFromTheTopOrderDown(t *testing.T) {
	p := newPruner(Options{Order: 4, Prune: []int{0, 0, 0, 2}})
	var steps [][]int
	for p.raise(2, 3) {
		steps = append(steps, p.thresholds)
	}
	want := [][]int{{0, 0, 1, 2}, {0, 1, 1, 2}, {0, 1, 2, 2}, {0, 2, 2, 2}, {0, 2, 2, 3}, {0, 2, 3, 3}, {0, 3, 3, 3}}
	if !slices.EqualFunc(steps, want, slices.Equal) {
		t.Errorf("got %v, want %v", steps, want)
	}
}

// The figures are those of KenLM's lmplz and query.
func TestNews(t *testing.T) {
	text, err := corpus.ReadText(testdir.Data(t, "news-de-en", "train.en"))
	check.OK(t, err)
	model := open(t, build(t, text, Options{Order: 4}))
	if want := []int{47540, 443127, 930858, 1148586}; !slices.Equal(model.Counts(), want) {
		t.Errorf("%v n-grams, want %v", model.Counts(), want)
	}
	test, err := os.ReadFile(testdir.Data(t, "news-de-en", "test.en"))
	check.OK(t, err)
	var total lm.Tally
	for line := range bytes.Lines(test) {
		total.Add(model.Tally(textio.AppendFields(nil, line)))
	}
	if math.Abs(total.Perplexity()-383.46) > 0.01 || math.Abs(total.KnownPerplexity()-285.65) > 0.01 || total.Unknown != 2312 {
		t.Errorf("perplexity %v, or %v without %d unknown words", total.Perplexity(), total.KnownPerplexity(), total.Unknown)
	}
}

func BenchmarkNews(b *testing.B) {
	text, err := corpus.ReadText(testdir.Data(b, "news-de-en", "train.en"))
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if err := build(b, text, Options{Order: 4}).WriteARPA(b.Context(), io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
