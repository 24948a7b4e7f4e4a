// Package estimate builds interpolated modified Kneser-Ney language models
// (Chen and Goodman 1998). Memory holds the text as numbers and the n-grams that
// are kept. Pruned n-grams are only ever held for a small part of the text at a time.
package estimate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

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
	Prune []int
	// Target, unless 0, is the number of n-grams above which those seen once are
	// dropped too: from the highest order downward, as far as order 3.
	Target int
	// Memory, unless 0, is the bytes to work in, besides 4 for each word of the text.
	// A model that would not fit is pruned further, from order 2 up, until it does.
	Memory int64
	// Quantize makes the binary form smaller: see lm.Builder.
	Quantize bool
	Threads  int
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
	// Threshold is the count up to which n-grams were dropped. Options.Target and Options.Memory can raise it.
	Threshold int
	// Discounts are for the counts 1, 2, and 3 or more.
	Discounts [3]float64
	// Fallback tells that the text gave no usable discounts, so fixed ones stand in.
	Fallback bool
}

// Model is an estimated model, ready to be written.
type Model struct {
	// Orders describes each order, from 1.
	Orders []Summary
	// PrunedToFit tells that Options.Memory raised the thresholds.
	PrunedToFit bool

	vocabulary []string
	levels     []level
	threads    int
	quantize   bool
}

// The ids of the special words.
const (
	unknown uint32 = iota
	begin
	end
)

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
	p := newPruner(options)
	counted, err := countNGrams(ctx, tokens, len(words), p, options)
	if err != nil {
		return nil, err
	}
	m := &Model{PrunedToFit: p.prunedToFit, levels: counted.levels, threads: options.Threads, quantize: options.Quantize}
	m.renumber(words)
	for i, l := range m.levels {
		order := Summary{NGrams: len(l.last), Threshold: p.thresholds[i]}
		order.Discounts, order.Fallback = discounts(counted.spectra[i])
		m.Orders = append(m.Orders, order)
	}
	if err := m.smooth(ctx, counted.prunedWords); err != nil {
		return nil, err
	}
	return m, nil
}

// PruningNote tells a user how the model was pruned.
func (m *Model) PruningNote() string {
	thresholds := strings.ReplaceAll(strings.Trim(fmt.Sprint(m.Thresholds()), "[]"), " ", ",")
	if m.PrunedToFit {
		return "to fit in the given memory, the language model is pruned with the counts " + thresholds
	}
	return "the language model is pruned with the counts " + thresholds
}

// Thresholds returns the pruning that the model has, in the form of Options.Prune.
func (m *Model) Thresholds() (thresholds []int) {
	for _, order := range m.Orders {
		thresholds = append(thresholds, order.Threshold)
	}
	return thresholds
}

// renumber makes the vocabulary of the words that were kept, so that a unigram's place is its id.
func (m *Model) renumber(words []string) {
	ids := make([]uint32, len(words))
	for id, word := range m.levels[0].last {
		ids[word], m.vocabulary = uint32(id), append(m.vocabulary, words[word])
	}
	for _, l := range m.levels {
		for i, word := range l.last {
			l.last[i] = ids[word]
		}
	}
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
	size += 2 * text.Len()
	if int64(size) >= math.MaxUint32 {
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
