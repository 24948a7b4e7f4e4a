// Package estimate builds interpolated modified Kneser-Ney language models
// (Chen and Goodman 1998) in memory, one order at a time.
package estimate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/lm"
)

// Text is tokenised sentences, as indices into a vocabulary.
type Text interface {
	Len() int
	Sentence(i int) []int32
}

// Options are the settings of an estimate.
type Options struct {
	Order int
	// Prune drops the n-grams seen at most this often, for each order from 1.
	// The values must not fall, and the last one holds for all higher orders.
	Prune   []int
	Threads int
}

// Check reports what is wrong with the options, if anything.
func (o Options) Check() error {
	switch {
	case o.Order < 1 || o.Order > lm.MaxOrder:
		return fmt.Errorf("the order must be from 1 to %d, not %d", lm.MaxOrder, o.Order)
	case len(o.Prune) > o.Order:
		return fmt.Errorf("there are %d pruning thresholds for a model of order %d", len(o.Prune), o.Order)
	case !slices.IsSorted(o.Prune) || o.threshold(1) < 0:
		return fmt.Errorf("pruning thresholds must start at 0 or above and never fall, unlike %v", o.Prune)
	}
	return nil
}

func (o Options) threshold(order int) int {
	if len(o.Prune) == 0 {
		return 0
	}
	return o.Prune[min(order, len(o.Prune))-1]
}

// Summary describes one order of a model.
type Summary struct {
	NGrams int
	// Discounts are for the counts 1, 2, and 3 or more.
	Discounts [3]float64
	// Fallback tells that the text gave no usable discounts, so fixed ones stand in.
	Fallback bool
}

// Model is an estimated model, ready to be written.
type Model struct {
	// Orders describes each order, from 1.
	Orders []Summary

	vocabulary []string
	levels     []*level
	threads    int
}

// The ids of the special words.
const (
	unknown uint32 = iota
	begin
	end
)

// level holds the n-grams of one order, sorted by their words. Its context and
// suffix are indices in the level below.
type level struct {
	context     []uint32 // all words but the last
	suffix      []uint32 // all words but the first
	last        []uint32
	probability []float32 // 0 if the n-gram is pruned
	backoff     []float32 // 0 if nothing follows the n-gram; nil at the top order

	// The rest is dropped once the level is smoothed.
	count  []uint32
	starts []uint32 // for each word, and the end: the first n-gram that starts with it
}

// New estimates a model of text, whose words are spelled by vocabulary. Words
// that look like the special ones are stored as lm.Spelling has them.
func New(ctx context.Context, text Text, vocabulary []string, options Options) (*Model, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	tokens, words, err := tokenize(text, vocabulary)
	if err != nil {
		return nil, err
	}
	m := &Model{vocabulary: words, threads: options.Threads}
	c := &counter{tokens: tokens, words: len(words), threads: options.Threads}
	current, err := c.unigrams(ctx)
	if err != nil {
		return nil, err
	}
	for order := 1; order <= options.Order; order++ {
		var longer *level
		if order < options.Order {
			if longer, err = c.extend(ctx, current); err != nil {
				return nil, err
			}
		}
		if err := m.smooth(ctx, current, longer, options.threshold(order)); err != nil {
			return nil, err
		}
		current = longer
	}
	return m, nil
}

// tokenize joins the sentences, each between its markers, and numbers the
// words in the order that they first occur.
func tokenize(text Text, vocabulary []string) (tokens []uint32, words []string, err error) {
	var size int
	for i := range text.Len() {
		size += len(text.Sentence(i))
	}
	if size == 0 {
		return nil, nil, errors.New("the text has no words")
	}
	if size += 2 * text.Len(); int64(size) >= math.MaxUint32 {
		return nil, nil, fmt.Errorf("the text is longer than the limit of %d words and sentence markers", int64(math.MaxUint32-1))
	}
	var names grammar.Vocabulary
	for _, special := range [...]string{unknown: lm.UnknownName, begin: lm.BeginName, end: lm.EndName} {
		names.Add(special)
	}
	ids := make([]uint32, len(vocabulary))
	tokens = make([]uint32, 0, size)
	for i := range text.Len() {
		tokens = append(tokens, begin)
		for _, word := range text.Sentence(i) {
			if ids[word] == unknown {
				ids[word] = uint32(names.Add(lm.Spelling(vocabulary[word])))
			}
			tokens = append(tokens, ids[word])
		}
		tokens = append(tokens, end)
	}
	return tokens, names.All(), nil
}
