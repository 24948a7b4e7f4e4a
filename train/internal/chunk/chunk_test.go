package chunk_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/boundary"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/internal/chunk"
)

func parseLinks(t *testing.T, text string) (links []corpus.Link) {
	t.Helper()
	for field := range strings.FieldsSeq(text) {
		var link corpus.Link
		_, err := fmt.Sscanf(field, "%d-%d", &link.Source, &link.Target)
		check.OK(t, err)
		links = append(links, link)
	}
	return links
}

func TestCuts(t *testing.T) {
	for _, c := range []struct {
		name, links string
		want        []int
	}{
		{"the paper's figure", "0-0 1-2 2-4 3-3 4-2 5-5 6-6", []int{2, 5}},
		{"a verb that moves", "0-0 1-1 2-3 3-4 4-2", []int{2, 4}},
		{"backwards", "0-2 1-1 2-0", nil},
		{"unaligned words join the left", "1-0 3-2 5-1", []int{3}},
		{"the closest links count", "0-0 0-3 1-4 2-1", []int{2}},
		{"on a tie the smallest", "0-0 0-4 1-2 2-3", nil},
		{"no links", "", nil},
	} {
		var got []int
		for j, cut := range chunk.Cuts(parseLinks(t, c.links), 7, 7) {
			if cut {
				got = append(got, j)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: chunks start at %v, want %v", c.name, got, c.want)
		}
	}
}

// measure trains on the pairs that are not held out, and tests the written model on the others.
func measure(t *testing.T, all *corpus.Parallel, heldOut func(n int) bool, options chunk.Options) (accuracy, majority float64) {
	t.Helper()
	training := *all
	training.Links = nil
	training.Source, training.Target = corpus.NewText(), corpus.NewText()
	spell := func(text *corpus.Text, n int) (words []string) {
		for _, id := range text.Sentence(n) {
			words = append(words, text.Vocabulary.Name(id))
		}
		return words
	}
	for n := range all.Len() {
		if !heldOut(n) {
			training.Source.Add(spell(all.Source, n))
			training.Target.Add(spell(all.Target, n))
			training.Links = append(training.Links, all.Links[n])
		}
	}
	scorer, err := chunk.Train(t.Context(), &training, options)
	check.OK(t, err)
	var file bytes.Buffer
	check.OK(t, scorer.Write(&file))
	m, err := boundary.Open(testdir.Write(t, "chunks", file.String()))
	check.OK(t, err)
	defer func() { check.OK(t, m.Err()); check.OK(t, m.Close()) }()
	var right, cuts, total float64
	for n := range all.Len() {
		if !heldOut(n) {
			continue
		}
		var words []boundary.Word
		for _, word := range spell(all.Source, n) {
			words = append(words, boundary.Describe(word))
		}
		truth := chunk.Cuts(all.Links[n], len(words), len(all.Target.Sentence(n)))
		for j := 1; j < len(words); j++ {
			if total++; truth[j] == (m.LogOdds(words, j) > 0) {
				right++
			}
			if truth[j] {
				cuts++
			}
		}
	}
	return right / total, max(cuts, total-cuts) / total
}

// movingVerbs has sentences whose last word is translated third.
func movingVerbs(sentences int) *corpus.Parallel {
	r := rand.New(rand.NewPCG(1, 2))
	text := &corpus.Parallel{Source: corpus.NewText(), Target: corpus.NewText()}
	for range sentences {
		words, links := []string{"man", "muss"}, []corpus.Link{{Source: 0, Target: 0}, {Source: 1, Target: 1}}
		for range 2 + r.IntN(5) {
			links = append(links, corpus.Link{Source: uint16(len(words)), Target: uint16(len(words) + 1)})
			words = append(words, fmt.Sprint("noun", r.IntN(20)))
		}
		text.Links = append(text.Links, append(links, corpus.Link{Source: uint16(len(words)), Target: 2}))
		words = append(words, fmt.Sprint("verb", r.IntN(5)))
		text.Source.Add(words)
		text.Target.Add(words)
	}
	return text
}

func TestLearnsWhereVerbsMove(t *testing.T) {
	for _, options := range []chunk.Options{{}, {PaperFeatures: true}} {
		if accuracy, majority := measure(t, movingVerbs(400), func(n int) bool { return n >= 300 }, options); accuracy < 0.99 || majority > 0.7 {
			t.Errorf("%+v: accuracy %v, against %v for the commoner class", options, accuracy, majority)
		}
	}
}

func TestTinyCorporaTrain(t *testing.T) {
	for sentences := range 12 {
		_, err := chunk.Train(t.Context(), movingVerbs(sentences), chunk.Options{})
		check.OK(t, err)
	}
}

func TestAccuracyOnNews(t *testing.T) {
	text, err := corpus.ReadParallel(testdir.Data(t, "news-de-en", "train.de"), testdir.Data(t, "news-de-en", "train.en"))
	check.OK(t, err)
	check.OK(t, text.ReadLinks(testdir.Data(t, "news-de-en", "train.align")))
	heldOut := func(n int) bool { return n/100%20 == 19 } // in runs, so that few share a document with the rest
	paper, _ := measure(t, text, heldOut, chunk.Options{PaperFeatures: true})
	accuracy, majority := measure(t, text, heldOut, chunk.Options{})
	t.Logf("accuracy %.4f; with the paper's contexts %.4f; the commoner class %.4f", accuracy, paper, majority)
	if paper <= majority || accuracy <= paper || accuracy < majority+0.01 {
		t.Error("want the paper's contexts to beat the commoner class, and all contexts to beat both, the class by 0.01")
	}
}
