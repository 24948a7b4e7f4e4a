package feature

import (
	"math"

	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/lm"
)

// CacheSentences is how many of the latest sentences a Cache is made from.
const CacheSentences = 200

const (
	fade        = 0.02 // how much less a sentence counts than the next
	priorWords  = 100  // keeps the first few sentences from counting for all of the cache
	cacheShare  = 0.1  // of a word's probability, against the language model's
	bigramValue = 0.5  // the most that a bigram adds
)

// Cache is a cache language model (Kuhn and De Mori 1990): it favours the words and bigrams
// of the latest sentences. It scores the runs of words inside a rule, so it needs no state.
// A Cache does not change, and is safe for concurrent use.
type Cache struct {
	ids    flat.Table // by cacheKey: 1 + the place in values
	values []float32
}

func cacheKey(before, word lm.Word) uint64 { return uint64(before)<<32 | uint64(word) }

// noWord stands before a word that is counted alone.
const noWord = ^lm.Word(0)

// NewCache takes sentences in the ids of a language model, the latest first. A word scores
// by how much likelier they make it than that model does, so that common words gain little.
func NewCache(m *lm.Model, sentences [][]lm.Word) *Cache {
	c := new(Cache)
	var keys []uint64
	count := func(key uint64, weight float32) {
		id := c.ids.At(key)
		if *id == 0 {
			keys, c.values = append(keys, key), append(c.values, 0)
			*id = int32(len(keys))
		}
		c.values[*id-1] += weight
	}
	weight, total := float32(1), float32(priorWords)
	for _, sentence := range sentences {
		for i, word := range sentence {
			if word == m.Unknown {
				continue
			}
			count(cacheKey(noWord, word), weight)
			if i > 0 && sentence[i-1] != m.Unknown {
				count(cacheKey(sentence[i-1], word), weight)
			}
		}
		total += weight * float32(len(sentence))
		weight *= 1 - fade
	}
	for i, key := range keys {
		if count := c.values[i]; lm.Word(key>>32) == noWord {
			ratio := float64(count/total) / math.Pow(10, float64(m.Unigram(lm.Word(key))))
			c.values[i] = float32(math.Log10(1 + cacheShare*ratio))
		} else {
			c.values[i] = bigramValue * count / (count + 1)
		}
	}
	return c
}

// Score returns the value of LearntCache for a run of words.
func (c *Cache) Score(run []lm.Word) (value float32) {
	before := noWord
	for _, word := range run {
		id := c.ids.Get(cacheKey(noWord, word))
		if id == 0 {
			before = noWord
			continue
		}
		value += c.values[id-1]
		if before != noWord {
			if id = c.ids.Get(cacheKey(before, word)); id != 0 {
				value += c.values[id-1]
			}
		}
		before = word
	}
	return value
}
