package wordclass

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/train/corpus"
)

func TestFindsPartsOfSpeech(t *testing.T) {
	kinds := [][]string{{"the", "a", "this"}, {"cat", "dog", "bird", "fox"}, {"sees", "likes", "hears"}}
	random := rand.New(rand.NewPCG(1, 1))
	text := corpus.NewText()
	for range 500 {
		var words []string
		for _, kind := range []int{0, 1, 2, 0, 1} {
			words = append(words, kinds[kind][random.IntN(len(kinds[kind]))])
		}
		text.Add(words)
	}
	classOf, err := Induce(t.Context(), text, len(kinds))
	check.OK(t, err)
	members := map[int32][]string{}
	for _, word := range slices.Concat(kinds...) {
		id, _ := text.Vocabulary.ID(word)
		members[classOf[id]] = append(members[classOf[id]], word)
	}
	for _, words := range members {
		if !slices.ContainsFunc(kinds, func(kind []string) bool { return slices.Equal(kind, words) }) {
			t.Errorf("a class holds %s", strings.Join(words, " "))
		}
	}
}

// logLikelihood scores the text word by word under the class bigram model.
func logLikelihood(text *corpus.Text, classOf []int32) float64 {
	const edge = -1
	bigrams, sizes, frequency := map[[2]int32]float64{}, map[int32]float64{}, map[int32]float64{}
	walk := func(visit func(previous, class, word int32)) {
		for n := range text.Len() {
			previous := int32(edge)
			for _, word := range text.Sentence(n) {
				visit(previous, classOf[word], word)
				previous = classOf[word]
			}
			visit(previous, edge, edge)
		}
	}
	walk(func(previous, class, word int32) {
		bigrams[[2]int32{previous, class}]++
		sizes[class]++
		frequency[word]++
	})
	sum := 0.0
	walk(func(previous, class, word int32) {
		sum += math.Log(bigrams[[2]int32{previous, class}] / sizes[previous] * frequency[word] / sizes[class])
	})
	return sum
}

func TestNoSingleMoveImproves(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 2))
		text := corpus.NewText()
		for range 20 {
			words := make([]string, random.IntN(8))
			for i := range words {
				words[i] = strconv.Itoa(random.IntN(1 + random.IntN(12)))
			}
			text.Add(words)
		}
		classes := 1 + random.IntN(15)
		classOf, err := Induce(t.Context(), text, classes)
		check.OK(t, err)
		found := logLikelihood(text, classOf)
		for word := range classOf {
			for class := range int32(classes) {
				moved := slices.Clone(classOf)
				moved[word] = class
				if better := logLikelihood(text, moved); better > found+1e-5 {
					t.Fatalf("seed %d: moving word %d to class %d gives %v, above %v", seed, word, class, better, found)
				}
			}
		}
	}
}

// Counts beyond the table of logarithms, and words that follow themselves, must gain what a recount says.
func TestAMoveGainsWhatItClaims(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	text := corpus.NewText()
	for range 3000 {
		words := make([]string, 60)
		for i := range words {
			words[i] = strconv.Itoa(random.IntN(1 + random.IntN(1+random.IntN(4))))
		}
		text.Add(words)
	}
	c := newClustering(newBigrams(text), 3, func(int) int { return 0 })
	for _, word := range c.words.byFrequency {
		before := logLikelihood(text, c.classOf)
		claimed := c.exchange(word)
		if gained := logLikelihood(text, c.classOf) - before; math.Abs(gained-claimed) > 1e-4 {
			t.Errorf("moving word %d gains %v, not %v", word, gained, claimed)
		}
	}
}

func BenchmarkNews(b *testing.B) {
	text, err := corpus.ReadText(testdir.Data(b, "news-de-en", "train.en"))
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := Induce(b.Context(), text, 200); err != nil {
			b.Fatal(err)
		}
	}
}
