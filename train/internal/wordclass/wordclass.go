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
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/stele-mt/stele/train/corpus"
)

const (
	// MaxClasses is the most classes that can be asked for.
	MaxClasses = 1000

	maxPasses = 25
	// leastGain is the rise in log likelihood, for each word of the text, that earns another pass.
	leastGain = 1e-6
	// No pass begins after maxWork, and no second start after cheapWork. A unit takes about a nanosecond.
	maxWork   = 10e9
	cheapWork = 1e9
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
	// The algorithm ends in a local optimum. The first start, with the commonest
	// words in a class each and the rest together, is nearly always the better.
	starts := []func(rank int) int{
		func(rank int) int { return min(rank, classes-1) },
		func(rank int) int { return rank % classes },
	}
	words := newBigrams(text)
	var best *clustering
	for _, start := range starts {
		c := newClustering(words, classes, start)
		if err := c.optimise(ctx); err != nil {
			return nil, err
		}
		if best == nil || c.likelihood() > best.likelihood() {
			best = c
		}
		if c.work > cheapWork {
			break
		}
	}
	return best.classOf[:text.Vocabulary.Len()], nil
}

// optimise passes over the words until that gains next to nothing, or has cost too much.
func (c *clustering) optimise(ctx context.Context) error {
	for pass := 0; pass < maxPasses && c.work < maxWork; pass++ {
		gained := 0.0
		for _, word := range c.words.byFrequency {
			if err := ctx.Err(); err != nil {
				return err
			}
			gained += c.exchange(word)
		}
		if gained <= leastGain*float64(c.words.tokens) {
			break
		}
	}
	return nil
}

// likelihood returns the log likelihood of the text, less its constant part.
func (c *clustering) likelihood() float64 {
	sum := -2 * floats.Sum(c.sizes.f)
	for _, bigrams := range c.following {
		sum += floats.Sum(bigrams.f)
	}
	return sum
}
