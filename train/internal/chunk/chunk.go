// Package chunk learns where chunks end from a word-aligned corpus, for decoding
// by dynamic chunking (Yahyaei and Monz 2009).
//
// Nine sentences in ten count how often each context of package boundary is a
// cut. The tenth fits a maximum-entropy model, with two features for each template:
// the relative frequency of a cut in its context, and whether that context is
// common. A context's two weighted features are stored as one number.
package chunk

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/stele-mt/stele/internal/boundary"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/train/corpus"
)

const (
	fitEvery = 10
	// maxExamples is plenty to fit a few dozen weights.
	maxExamples = 200_000
	// priorCount is how many occurrences the overall rate of cuts is worth in a frequency.
	priorCount = 4
	// commonCount is how often a context must be seen to be significant.
	commonCount = 5
	// leastCount is how often it must be seen to be kept at all.
	leastCount = 2
)

// Options control training.
type Options struct {
	// PaperFeatures keeps to the paper's contexts: the two words around a boundary, and each alone.
	PaperFeatures bool
}

// Scorer is a trained scorer of boundaries.
type Scorer struct {
	// Accuracy is the share of the boundaries that the scorer gets right in the
	// sentences that it did not count, and Majority the share of the commoner class.
	Accuracy, Majority float64

	bias    float32
	weights []boundary.Weight
}

// Write writes the file that boundary.Open reads.
func (s *Scorer) Write(out io.Writer) error { return boundary.Write(out, s.bias, s.weights) }

type tally struct {
	context    uint64
	template   uint8
	seen, cuts int32
}

type trainer struct {
	text      *corpus.Parallel
	templates int
	words     []boundary.Word // by id
	tallyOf   flat.Table
	tallies   []tally // the first is of all boundaries
}

// Train estimates a scorer from an aligned corpus.
func Train(ctx context.Context, text *corpus.Parallel, options Options) (*Scorer, error) {
	if len(text.Links) != text.Len() {
		return nil, errors.New("the chunk scorer needs a word alignment of the corpus")
	}
	t := trainer{text: text, templates: boundary.Templates, tallies: []tally{{}}}
	if options.PaperFeatures {
		t.templates = boundary.PaperTemplates
	}
	for _, word := range text.Source.Vocabulary.All() {
		t.words = append(t.words, boundary.Describe(word))
	}
	if err := t.eachBoundary(ctx, false, t.count); err != nil {
		return nil, err
	}
	examples := examples{width: 1 + 2*t.templates}
	if err := t.eachBoundary(ctx, true, func(c *boundary.Contexts, cut bool) { t.addExample(&examples, c, cut) }); err != nil {
		return nil, err
	}
	weights, err := examples.fit(ctx)
	if err != nil {
		return nil, err
	}
	s := &Scorer{bias: float32(t.priorLogOdds() + weights[0])}
	s.Accuracy, s.Majority = examples.accuracy(weights)
	for _, c := range t.tallies[1:] {
		if c.seen >= leastCount {
			frequency, common := t.features(c)
			w := weights[1+2*int(c.template):]
			s.weights = append(s.weights, boundary.Weight{Context: c.context, Value: float32(w[0]*frequency + w[1]*common)})
		}
	}
	return s, nil
}

// eachBoundary visits the boundaries of the sentences to fit on, or of the others.
func (t *trainer) eachBoundary(ctx context.Context, fitted bool, visit func(*boundary.Contexts, bool)) error {
	var words []boundary.Word
	var contexts boundary.Contexts
	for n := 0; n < t.text.Len() && ctx.Err() == nil; n++ {
		if fitted != (n%fitEvery == fitEvery-1) || len(t.text.Links[n]) == 0 {
			continue
		}
		words = words[:0]
		for _, id := range t.text.Source.Sentence(n) {
			words = append(words, t.words[id])
		}
		cuts := Cuts(t.text.Links[n], len(words), len(t.text.Target.Sentence(n)))
		for j := 1; j < len(words); j++ {
			contexts = boundary.ContextsAt(words, j)
			visit(&contexts, cuts[j])
		}
	}
	return ctx.Err()
}

func (t *trainer) count(contexts *boundary.Contexts, cut bool) {
	t.tallies[0].add(cut)
	for template, context := range contexts[:t.templates] {
		at := t.tallyOf.At(context)
		if *at == 0 {
			*at, t.tallies = int32(len(t.tallies)), append(t.tallies, tally{context: context, template: uint8(template)})
		}
		t.tallies[*at].add(cut)
	}
}

func (c *tally) add(cut bool) {
	if c.seen++; cut {
		c.cuts++
	}
}

func (t *trainer) prior() float64 { return float64(t.tallies[0].cuts+1) / float64(t.tallies[0].seen+2) }

func (t *trainer) priorLogOdds() float64 { return logOdds(t.prior()) }

func logOdds(p float64) float64 { return math.Log(p / (1 - p)) }

// features are 0 for a context that was never seen, so that it needs no weight.
func (t *trainer) features(c tally) (frequency, common float64) {
	if c.seen >= commonCount {
		common = 1
	}
	return logOdds((float64(c.cuts)+priorCount*t.prior())/(float64(c.seen)+priorCount)) - t.priorLogOdds(), common
}

func (t *trainer) addExample(e *examples, contexts *boundary.Contexts, cut bool) {
	if len(e.cuts) == maxExamples {
		return
	}
	e.offset, e.cuts, e.values = t.priorLogOdds(), append(e.cuts, cut), append(e.values, 1)
	for _, context := range contexts[:t.templates] {
		var frequency, common float64
		if at := t.tallyOf.Get(context); at != 0 && t.tallies[at].seen >= leastCount {
			frequency, common = t.features(t.tallies[at])
		}
		e.values = append(e.values, frequency, common)
	}
}
