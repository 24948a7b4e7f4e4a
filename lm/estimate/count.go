package estimate

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/parallel"
)

// The n-grams are counted in parts, each for those that start with a range of words.
// A part gathers the places where its words occur, sorts the places of each word by
// the next word, those of each bigram by the word after that, and so on. All that
// smoothing needs of an n-gram is known within its part, so a pruned one is never stored.

// counts are the n-grams of one part, or of the whole text.
type counts struct {
	levels []level
	// spectra tells, for each order, how many n-grams have each adjusted count, pruned ones included.
	spectra []spectrum
	// prunedWords is the sum of the adjusted counts of the pruned unigrams.
	prunedWords uint32
}

// spectrum counts n-grams by their count. The last element stands for all higher ones.
type spectrum [6]int

// countNGrams returns the n-grams that p keeps.
func countNGrams(ctx context.Context, tokens []uint32, words int, p *pruner, options Options) (*counts, error) {
	frequencies := make([]uint32, words)
	for _, word := range tokens {
		frequencies[word]++
	}
	bounds := partition(frequencies, options.partSize(len(tokens)))
	var thresholds atomic.Pointer[[]int] // the latest ones, which spare a part from storing what p would drop
	thresholds.Store(new(p.thresholds))
	counters := make([]counter, parallel.Threads(options.Threads))
	err := parallel.OrderedFor(ctx, options.Threads, 1, len(bounds)-1,
		func(worker, part int) (*counts, error) {
			c := &counters[worker]
			c.tokens, c.frequencies, c.thresholds = tokens, frequencies, *thresholds.Load()
			return c.countPart(bounds[part], bounds[part+1]), nil
		},
		func(part *counts) error {
			p.add(part)
			thresholds.Store(new(p.thresholds))
			return nil
		})
	if err != nil {
		return nil, err
	}
	return joinParts(p.parts), nil
}

// partSize returns how many tokens a part should have.
func (o Options) partSize(tokens int) int {
	// Each part reads the whole text, so there must not be too many.
	const fewest, most = 8, 256
	threads := parallel.Threads(o.Threads)
	size := tokens / max(fewest, 2*threads)
	if o.Memory > 0 {
		perToken := 16 + countedSize*o.Order // at worst, every n-gram is new and kept
		size = int(min(int64(size), o.Memory/4/int64(threads*perToken)))
	}
	return max(size, tokens/most)
}

// partition returns the first word of each part, and the end of the last.
func partition(frequencies []uint32, partSize int) []uint32 {
	bounds, size := []uint32{0}, 0
	for word, frequency := range frequencies {
		if size > 0 && size+int(frequency) > partSize {
			bounds, size = append(bounds, uint32(word)), 0
		}
		size += int(frequency)
	}
	return append(bounds, uint32(len(frequencies)))
}

// joinParts empties the parts one array at a time, so that little is held twice.
func joinParts(parts []*counts) *counts {
	whole := &counts{levels: make([]level, len(parts[0].levels)), spectra: make([]spectrum, len(parts[0].levels))}
	for order := range whole.levels {
		join := func(array func(*level) *[]uint32) {
			var pieces [][]uint32
			for _, part := range parts {
				piece := array(&part.levels[order])
				pieces, *piece = append(pieces, *piece), nil
			}
			*array(&whole.levels[order]) = slices.Concat(pieces...)
		}
		join(func(l *level) *[]uint32 { return &l.last })
		join(func(l *level) *[]uint32 { return &l.adjusted })
		join(func(l *level) *[]uint32 { return &l.followers })
		join(func(l *level) *[]uint32 { return &l.pruned })
		for _, part := range parts {
			for count, ngrams := range part.spectra[order] {
				whole.spectra[order][count] += ngrams
			}
		}
	}
	for _, part := range parts {
		whole.prunedWords += part.prunedWords
		part.levels = nil
	}
	return whole
}

// place is where an n-gram starts in the text, under the word that it is being sorted by.
type place uint64

func (p place) position() int { return int(uint32(p)) }

func (p place) word() uint32 { return uint32(p >> 32) }

// counter counts one part after another.
type counter struct {
	counts
	tokens, frequencies []uint32
	thresholds          []int // by order from 1

	places, spare []place
	seenIn        []uint32 // for each word, the last stamp under which it stood on the left
	stamp         uint32
}

func (c *counter) countPart(from, to uint32) *counts {
	c.levels = flat.Resized(c.levels, len(c.thresholds))
	c.spectra, c.prunedWords = make([]spectrum, len(c.levels)), 0
	next, size := make([]uint32, to-from), uint32(0)
	for i, frequency := range c.frequencies[from:to] {
		next[i], size = size, size+frequency
	}
	places := flat.Resized(c.places, int(size))
	for position, word := range c.tokens {
		if i := word - from; i < uint32(len(next)) {
			places[next[i]] = place(position)
			next[i]++
		}
	}
	c.places = places
	for word := from; word < to; word++ {
		c.visit(places[:c.frequencies[word]], 1, word, true)
		places = places[c.frequencies[word]:]
	}
	part := &counts{spectra: c.spectra, prunedWords: c.prunedWords}
	for i := range c.levels {
		part.levels = append(part.levels, c.levels[i].take())
	}
	return part
}

// visit counts the n-gram that occurs at the given places, and then all that extend it.
func (c *counter) visit(places []place, order int, last uint32, contextKept bool) {
	adjusted := c.adjustedCount(places, order, last)
	c.spectra[order-1][min(adjusted, 5)]++
	kept := len(places) > c.thresholds[order-1] || order == 1 && last <= end
	switch {
	case kept:
		c.levels[order-1].add(last, adjusted, len(places), order < len(c.levels))
		if order > 1 {
			followers := c.levels[order-2].followers
			followers[len(followers)-1]++
		}
	case order == 1:
		c.prunedWords += adjusted
	case contextKept:
		pruned := c.levels[order-2].pruned
		pruned[len(pruned)-1] += adjusted
	}
	if order == len(c.levels) || last == end {
		return
	}
	for i, p := range places {
		places[i] = place(c.tokens[p.position()+order])<<32 | place(p.position())
	}
	c.sort(places)
	for len(places) > 0 {
		word, size := places[0].word(), 1
		for size < len(places) && places[size].word() == word {
			size++
		}
		c.visit(places[:size], order+1, word, kept)
		places = places[size:]
	}
}

// adjustedCount returns the number of distinct words seen before an n-gram.
// One that starts a sentence, or is of the top order, keeps its plain count.
func (c *counter) adjustedCount(places []place, order int, last uint32) uint32 {
	switch {
	case last == begin:
		return 0 // it is never predicted
	case len(places) <= 1 || order == len(c.levels) || c.tokens[places[0].position()] == begin:
		return uint32(len(places))
	}
	if c.seenIn == nil || c.stamp == math.MaxUint32 {
		c.seenIn, c.stamp = make([]uint32, len(c.frequencies)), 0
	}
	c.stamp++
	var distinct uint32
	for _, p := range places {
		seen := &c.seenIn[c.tokens[p.position()-1]]
		if *seen != c.stamp {
			distinct++
		}
		*seen = c.stamp
	}
	return distinct
}

// sort orders places by their word: a few by insertion, and many by its bytes, lowest first.
func (c *counter) sort(places []place) {
	if len(places) <= 48 {
		for i := 1; i < len(places); i++ {
			p, j := places[i], i
			for ; j > 0 && places[j-1] > p; j-- {
				places[j] = places[j-1]
			}
			places[j] = p
		}
		return
	}
	c.spare = flat.Resized(c.spare, len(places))
	from, to := places, c.spare
	for shift := 32; shift < 32+bits.Len(uint(len(c.frequencies)-1)); shift += 8 {
		var next [256]uint32
		for _, p := range from {
			next[byte(p>>(shift&63))]++
		}
		var total uint32
		for digit, count := range next {
			next[digit], total = total, total+count
		}
		for _, p := range from {
			digit := byte(p >> (shift & 63))
			to[next[digit]] = p
			next[digit]++
		}
		from, to = to, from
	}
	copy(places, from)
}
