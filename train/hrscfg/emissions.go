package hrscfg

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/parallel"
)

const bucketBits = 10

// emission is a phrase pair under a nonterminal.
type emission struct {
	pair uint64 // its hash
	lhs  nonterminal
	// count is how often the corpus has it. Until emissions are merged, it is the number of an item.
	count uint32
}

func compareEmissions(a, b emission) int {
	if a.pair != b.pair {
		return cmp.Compare(a.pair, b.pair)
	}
	return cmp.Compare(flat.Pair(a.lhs, a.count), flat.Pair(b.lhs, b.count))
}

// emissions holds the relative frequencies of phrase pairs, which EM leaves as they are.
type emissions struct {
	buckets [1 << bucketBits][]emission // by the top bits of the hash; each in order
	totals  []float64                   // by nonterminal
	// shared holds the probability of each item, or 0 if no other part has its emission.
	shared []float32
}

func hashWords[Word ~int32](hash uint64, words []Word) uint64 {
	for _, word := range words {
		hash = flat.Mix(hash, uint64(word))
	}
	return flat.Mix(hash, math.MaxInt64)
}

// of returns the emissions of a phrase pair, by nonterminal.
func (e *emissions) of(pair uint64) []emission {
	bucket := e.buckets[pair>>(64-bucketBits)]
	bucket = bucket[sort.Search(len(bucket), func(i int) bool { return bucket[i].pair >= pair }):]
	n := 0
	for n < len(bucket) && bucket[n].pair == pair {
		n++
	}
	return bucket[:n]
}

func (t *Trainer) countEmissions(ctx context.Context) error {
	e := &t.emissions
	e.totals, e.shared = make([]float64, nonterminalOf(int32(t.labels.Len()), 0)), make([]float32, t.items)
	for i := range e.buckets {
		e.buckets[i] = make([]emission, 0, t.items>>bucketBits)
	}
	err := inOrder(ctx, t, len(t.used), 64, t.itemsOf, func(items []emission) error {
		for _, item := range items {
			bucket := &e.buckets[item.pair>>(64-bucketBits)]
			*bucket = append(*bucket, item)
			e.totals[item.lhs]++
		}
		return nil
	})
	if err != nil {
		return err
	}
	partStarts := make([]int, t.options.Parts)
	for k := range partStarts {
		partStarts[k] = t.sentences[t.part(k)[0]].firstItem
	}
	return parallel.For(ctx, t.options.Threads, len(e.buckets), func(_, i int) error {
		e.buckets[i] = e.merge(e.buckets[i], partStarts)
		return nil
	})
}

func (t *Trainer) itemsOf(scratch *[]nonterminal, at int) (items []emission) {
	n := t.used[at]
	s, source, target := &t.sentences[n], t.text.Source.Sentence(n), t.text.Target.Sentence(n)
	for i := range s.spans {
		of := &s.spans[i]
		*scratch = s.appendNonterminals((*scratch)[:0], of)
		sourceHash := hashWords(0, source[of.start:of.end])
		for from, to := range of.targets() {
			pair := hashWords(sourceHash, target[from:to])
			for _, lhs := range *scratch {
				items = append(items, emission{pair, lhs, uint32(s.firstItem + len(items))})
			}
		}
	}
	return items
}

// merge counts the items of one bucket, and sets the probabilities of those that two parts have.
func (e *emissions) merge(items []emission, partStarts []int) []emission {
	partOf := func(item emission) int { return sort.SearchInts(partStarts, int(item.count)+1) }
	slices.SortFunc(items, compareEmissions)
	merged := items[:0]
	for len(items) > 0 {
		first, n := items[0], 1
		for n < len(items) && items[n].pair == first.pair && items[n].lhs == first.lhs {
			n++
		}
		if n > 1 && partOf(first) != partOf(items[n-1]) {
			for _, item := range items[:n] {
				e.shared[item.count] = float32(float64(n) / e.totals[first.lhs])
			}
		}
		merged, items = append(merged, emission{first.pair, first.lhs, uint32(n)}), items[n:]
	}
	return slices.Clone(merged)
}

// logUnseen returns the log probability of one side of a phrase pair that no
// other part has: a Poisson length with mean 1, and uniform words.
func logUnseen(words, vocabulary int) float64 {
	logFactorial, _ := math.Lgamma(float64(words + 1))
	return -1 - logFactorial - float64(words)*math.Log(float64(vocabulary))
}
