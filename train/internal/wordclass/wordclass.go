// Package wordclass groups words that occur in like contexts, to stand in for
// part-of-speech tags.
//
// It runs the exchange algorithm (Kneser and Ney 1993): each word in turn moves
// to the class that makes the text likeliest under a class bigram model. With
// f(n) = n log n, that likelihood is a constant plus the sum of f over the
// counts of class bigrams, less twice its sum over the counts of classes, so a
// move changes only one row and one column of counts.
package wordclass

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/stele-mt/stele/train/corpus"
)

const (
	// MaxClasses is the most classes that can be asked for.
	MaxClasses = 1000

	maxPasses = 20
)

// CheckCount reports whether Induce accepts a number of classes.
func CheckCount(classes int) error {
	if classes < 1 || classes > MaxClasses {
		return fmt.Errorf("the number of word classes is from 1 to %d, not %d", MaxClasses, classes)
	}
	return nil
}

// Induce returns the class, from 0, of each word in the vocabulary of text. It
// uses no randomness.
func Induce(ctx context.Context, text *corpus.Text, classes int) ([]int32, error) {
	if err := CheckCount(classes); err != nil {
		return nil, err
	}
	// The algorithm ends in a local optimum, so try two starts: the commonest
	// words in a class each and the rest together, and all dealt out in turn.
	starts := []func(rank int) int{
		func(rank int) int { return min(rank, classes-1) },
		func(rank int) int { return rank % classes },
	}
	var best *clustering
	for _, start := range starts {
		c := newClustering(text, classes, start)
		if err := c.optimise(ctx); err != nil {
			return nil, err
		}
		if best == nil || c.likelihood() > best.likelihood() {
			best = c
		}
	}
	return best.classOf[:text.Vocabulary.Len()], nil
}

// neighbours is the words on either side of one occurrence.
type neighbours struct{ before, after int32 }

// tally is a count together with f of it.
type tally struct {
	count int
	f     float64
}

func (t *tally) add(n int) { t.count += n; t.f = f(t.count) }

func (t *tally) gain(n int) float64 { return f(t.count+n) - t.f }

func f(n int) float64 {
	if n <= 1 {
		return 0
	}
	return float64(float64(n) * math.Log(float64(n))) // the conversion rules out a fused multiply-add
}

// histogram counts one word's neighbours by class.
type histogram struct {
	counts []int
	used   []int32
}

func (h *histogram) add(class int32) {
	if h.counts[class] == 0 {
		h.used = append(h.used, class)
	}
	h.counts[class]++
}

func (h *histogram) reset() {
	for _, class := range h.used {
		h.counts[class] = 0
	}
	h.used = h.used[:0]
}

// clustering treats the edge of a sentence as one more word, alone in one more class.
type clustering struct {
	classes     int32
	classOf     []int32
	byFrequency []int32
	occurrences [][]neighbours
	bigrams     [][]tally
	sizes       []tally

	// Of the word being moved. Bigrams of the word with itself are kept apart.
	before, after histogram
	repeats       int
}

func newClustering(text *corpus.Text, classes int, start func(rank int) int) *clustering {
	edge := int32(text.Vocabulary.Len())
	c := &clustering{
		classes: int32(classes), classOf: make([]int32, edge+1), occurrences: make([][]neighbours, edge),
		bigrams: make([][]tally, classes+1), sizes: make([]tally, classes),
		before: histogram{counts: make([]int, classes+1)}, after: histogram{counts: make([]int, classes+1)},
	}
	frequency := make([]int, edge)
	for _, word := range text.Tokens() {
		frequency[word]++
	}
	for word := range edge {
		c.byFrequency = append(c.byFrequency, word)
		c.occurrences[word] = make([]neighbours, 0, frequency[word])
	}
	slices.SortStableFunc(c.byFrequency, func(a, b int32) int { return cmp.Compare(frequency[b], frequency[a]) })
	for rank, word := range c.byFrequency {
		c.classOf[word] = int32(start(rank))
		c.sizes[c.classOf[word]].add(frequency[word])
	}
	c.classOf[edge] = c.classes

	for class := range c.bigrams {
		c.bigrams[class] = make([]tally, classes+1)
	}
	for n := range text.Len() {
		words, before := text.Sentence(n), edge
		for i, word := range words {
			after := edge
			if i+1 < len(words) {
				after = words[i+1]
			}
			c.occurrences[word] = append(c.occurrences[word], neighbours{before, after})
			c.bigrams[c.classOf[before]][c.classOf[word]].count++
			before = word
		}
		c.bigrams[c.classOf[before]][c.classes].count++
	}
	for _, row := range c.bigrams {
		for i := range row {
			row[i].add(0)
		}
	}
	return c
}

func (c *clustering) optimise(ctx context.Context) error {
	for pass, moved := 0, true; pass < maxPasses && moved; pass++ {
		moved = false
		for _, word := range c.byFrequency {
			if err := ctx.Err(); err != nil {
				return err
			}
			moved = c.exchange(word) || moved
		}
	}
	return nil
}

// likelihood returns the log likelihood of the text, less its constant part.
func (c *clustering) likelihood() float64 {
	sum := 0.0
	for _, bigram := range slices.Concat(c.bigrams...) {
		sum += bigram.f
	}
	for _, size := range c.sizes {
		sum -= 2 * size.f
	}
	return sum
}

// exchange moves a word to its best class, and reports whether that is a new one.
func (c *clustering) exchange(word int32) bool {
	c.before.reset()
	c.after.reset()
	c.repeats = 0
	for _, around := range c.occurrences[word] {
		if around.before != word {
			c.before.add(c.classOf[around.before])
		}
		if around.after != word {
			c.after.add(c.classOf[around.after])
		} else {
			c.repeats++
		}
	}
	old, frequency := c.classOf[word], len(c.occurrences[word])
	c.shift(old, frequency, -1)
	const rounding = 1e-6 // a move must gain more than this
	best, bestGain := old, c.gain(old, frequency)+rounding
	for class := range c.classes {
		if gain := c.gain(class, frequency); gain > bestGain {
			best, bestGain = class, gain
		}
	}
	c.shift(best, frequency, 1)
	c.classOf[word] = best
	return best != old
}

// shift adds the word's counts to a class, or with sign -1 takes them away.
func (c *clustering) shift(class int32, frequency, sign int) {
	for _, other := range c.before.used {
		c.bigrams[other][class].add(sign * c.before.counts[other])
	}
	for _, other := range c.after.used {
		c.bigrams[class][other].add(sign * c.after.counts[other])
	}
	c.bigrams[class][class].add(sign * c.repeats)
	c.sizes[class].add(sign * frequency)
}

// gain returns what adding the word to a class adds to the log likelihood.
func (c *clustering) gain(class int32, frequency int) float64 {
	gain := -2 * c.sizes[class].gain(frequency)
	for _, other := range c.before.used {
		if other != class {
			gain += c.bigrams[other][class].gain(c.before.counts[other])
		}
	}
	for _, other := range c.after.used {
		if other != class {
			gain += c.bigrams[class][other].gain(c.after.counts[other])
		}
	}
	if within := c.before.counts[class] + c.after.counts[class] + c.repeats; within > 0 {
		gain += c.bigrams[class][class].gain(within)
	}
	return gain
}
