// Package hrscfg learns a hierarchical reordering grammar with source-side labels
// (Mylonakis and Sima'an 2011). docs/hr-scfg.md describes the model.
//
// A Trainer surveys the corpus once, for its phrase pairs, label charts and rules.
// Each iteration of cross-validating EM then builds the forest of every sentence
// pair, and takes expected counts from chart.Inside and chart.Outside.
//
// A sentence pair may use only the rules that some other part of the corpus
// gives. Every rule that fits the pair is also extracted from it, so those are
// simply the rules of two parts or more, whichever part the pair is in.
package hrscfg

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/internal/tree"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/extract"
)

// The paper's settings.
const (
	DefaultParts      = 10
	DefaultIterations = 10
	DefaultMinCount   = 1e-8
)

// The limits on a sentence pair.
const (
	MaxWords = extract.MaxSpan // on either side
	MaxItems = 200_000         // phrase pairs times their nonterminals
	MaxEdges = 4_000_000       // in its forest
)

// Options control a Trainer.
type Options struct {
	// Trees has one for each source sentence, with the node labels in TreeLabels.
	// Without them the only label is X.
	Trees      []tree.Tree
	TreeLabels *grammar.Vocabulary
	// Parts is how many runs of consecutive pairs the corpus is cut into; 0 is DefaultParts.
	Parts   int
	Threads int // 0 is all cores
}

// Trainer estimates a grammar from one corpus. It is immutable.
type Trainer struct {
	options   Options
	text      *corpus.Parallel
	labels    grammar.Vocabulary
	sentences []sentence
	used      []int         // the indices of the pairs that have spans
	skips     []corpus.Skip // past a limit, or without links
	items     int

	rules     []rule     // those of two parts or more, in order
	ruleIDs   flat.Table // 1 + a place in rules
	emissions emissions
}

// phraseOptions extracts every phrase pair of a sentence pair within MaxWords.
func phraseOptions() extract.Options {
	return extract.Options{MaxSpan: MaxWords, MaxSourceSymbols: MaxWords, Loose: true}
}

// New surveys an aligned corpus, which must not change afterwards.
func New(ctx context.Context, text *corpus.Parallel, options Options) (*Trainer, error) {
	options.Parts, options.Threads = cmp.Or(options.Parts, DefaultParts), parallel.Threads(options.Threads)
	switch {
	case options.Parts < 2:
		return nil, fmt.Errorf("cross-validation needs at least 2 parts, not %d", options.Parts)
	case len(text.Links) != text.Len():
		return nil, errors.New("training needs a word alignment of the corpus")
	case options.Trees != nil && len(options.Trees) != text.Len():
		return nil, fmt.Errorf("there are %d trees for %d sentence pairs", len(options.Trees), text.Len())
	}
	t := &Trainer{options: options, text: text}
	t.labels.Add(grammar.XName)
	if err := t.survey(ctx); err != nil {
		return nil, err
	}
	if len(t.used) < 2 {
		return nil, errors.New("cross-validation needs at least two sentence pairs with word links")
	}
	t.options.Parts = min(options.Parts, len(t.used))
	if err := t.findRules(ctx); err != nil {
		return nil, err
	}
	return t, t.countEmissions(ctx)
}

// Text returns the corpus.
func (t *Trainer) Text() *corpus.Parallel { return t.text }

// part returns the indices of the pairs in one part of the corpus.
func (t *Trainer) part(k int) []int {
	return t.used[k*len(t.used)/t.options.Parts : (k+1)*len(t.used)/t.options.Parts]
}

// inOrder runs work for the numbers below n on the Trainer's threads, each with
// its own scratch, and hands on the results in order.
func inOrder[Scratch, Result any](ctx context.Context, t *Trainer, n, window int, work func(*Scratch, int) Result, emit func(Result) error) error {
	scratch := make([]Scratch, t.options.Threads)
	return parallel.OrderedFor(ctx, t.options.Threads, window, n,
		func(worker, job int) (Result, error) { return work(&scratch[worker], job), nil }, emit)
}
