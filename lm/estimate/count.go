package estimate

import (
	"context"

	"github.com/stele-mt/stele/internal/parallel"
)

// occurrence is an n-gram at one place in the text.
type occurrence struct{ position, ngram uint32 }

// counter finds the n-grams of a text with neither hashing nor comparisons. It
// keeps the occurrences of one order sorted by their words. Dealing them out by
// the word on their left, as in a radix sort, sorts those of the next order,
// and tells each its suffix.
type counter struct {
	tokens         []uint32
	words, threads int

	sorted, spare []occurrence
	left          []uint32 // for each of sorted, the word before it
	buckets       []uint32 // for each word, and the end: the first of sorted that starts with it
}

func (c *counter) unigrams(ctx context.Context) (*level, error) {
	// Start from the empty n-gram that follows each token.
	size := len(c.tokens)
	c.sorted, c.spare, c.left = make([]occurrence, size), make([]occurrence, size), make([]uint32, size)
	for i := range c.sorted {
		c.sorted[i].position = uint32(i + 1)
	}
	if err := c.deal(ctx, 0, 0); err != nil {
		return nil, err
	}
	l := newLevel(c.words)
	for word := range uint32(c.words) {
		bucket := c.sorted[c.buckets[word]:c.buckets[word+1]]
		l.last[word], l.count[word], l.starts = word, uint32(len(bucket)), append(l.starts, word)
		for i := range bucket {
			bucket[i].ngram = word
		}
	}
	l.starts = append(l.starts, uint32(c.words))
	return l, nil
}

func newLevel(size int) *level {
	return &level{context: make([]uint32, size), last: make([]uint32, size), suffix: make([]uint32, size), count: make([]uint32, size)}
}

// deal moves each occurrence one word to the left and sorts them stably by
// that word. It drops those from index skipFrom up to skipTo.
func (c *counter) deal(ctx context.Context, skipFrom, skipTo uint32) error {
	source := append(c.sorted[:skipFrom], c.sorted[skipTo:]...)
	// Each part needs a table as large as the vocabulary, so they are few.
	const maxParts = 16
	parts := min(parallel.Threads(c.threads), maxParts)
	part := func(p int) ([]occurrence, []uint32) {
		from, to := len(source)*p/parts, len(source)*(p+1)/parts
		return source[from:to], c.left[from:to]
	}
	next := make([][]uint32, parts)
	err := parallel.For(ctx, c.threads, parts, func(_, p int) error {
		occurrences, left := part(p)
		for i, o := range occurrences {
			left[i] = c.tokens[o.position-1] // apart from the counting, so that the cache misses overlap
		}
		next[p] = make([]uint32, c.words)
		for _, word := range left {
			next[p][word]++
		}
		return nil
	})
	if err != nil {
		return err
	}
	c.buckets = make([]uint32, c.words+1)
	var total uint32
	for word := range c.words {
		for p := range next {
			next[p][word], total = total, total+next[p][word]
		}
		c.buckets[word+1] = total
	}
	target := c.spare[:len(source)]
	c.sorted, c.spare = target, source
	return parallel.For(ctx, c.threads, parts, func(_, p int) error {
		occurrences, left := part(p)
		next := next[p]
		for i, word := range left {
			target[next[word]] = occurrence{occurrences[i].position - 1, occurrences[i].ngram}
			next[word]++
		}
		return nil
	})
}

// extend returns the n-grams that are one word longer than those last found.
func (c *counter) extend(ctx context.Context, shorter *level) (*level, error) {
	if err := c.deal(ctx, c.buckets[begin], c.buckets[begin+1]); err != nil {
		return nil, err
	}
	starts := make([]uint32, c.words+1)
	err := c.eachBucket(ctx, func(word int, bucket []occurrence) {
		distinct := uint32(1)
		for i := 1; i < len(bucket); i++ {
			if bucket[i].ngram != bucket[i-1].ngram {
				distinct++
			}
		}
		starts[word+1] = distinct
	})
	if err != nil {
		return nil, err
	}
	for word := range c.words {
		starts[word+1] += starts[word]
	}
	l := newLevel(int(starts[c.words]))
	l.starts = starts
	return l, c.eachBucket(ctx, func(word int, bucket []occurrence) {
		from, to := starts[word], starts[word+1]
		ngram := from
		l.suffix[ngram] = bucket[0].ngram
		for i, o := range bucket {
			if o.ngram != l.suffix[ngram] {
				ngram++
				l.suffix[ngram] = o.ngram
			}
			l.count[ngram]++
			bucket[i].ngram = ngram
		}
		for ngram := from; ngram < to; ngram++ {
			l.last[ngram], l.context[ngram] = shorter.last[l.suffix[ngram]], shorter.context[l.suffix[ngram]]
		}
		// So far that is the context less its first word, and so the context's
		// own suffix. Both lists are sorted by it, so a merge finds the context.
		context := shorter.starts[word]
		for ngram := from; ngram < to; ngram++ {
			for shorter.suffix[context] != l.context[ngram] {
				context++
			}
			l.context[ngram] = context
		}
	})
}

// eachBucket visits, in parallel, the occurrences that start with each word that has any.
func (c *counter) eachBucket(ctx context.Context, visit func(word int, bucket []occurrence)) error {
	return parallel.Blocks(ctx, c.threads, c.words, 32, func(_, first, end int) {
		for word := first; word < end; word++ {
			if bucket := c.sorted[c.buckets[word]:c.buckets[word+1]]; len(bucket) > 0 {
				visit(word, bucket)
			}
		}
	})
}
