package tune

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/eval"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/parallel"
)

// term is a feature's value, by id.
type term struct {
	ID    int32
	Value float32
}

// vector is a list of non-zero terms in the order of their ids.
type vector []term

func (v vector) dot(weights []float64) float64 {
	sum := 0.0
	for _, t := range v {
		sum += weights[t.ID] * float64(t.Value)
	}
	return sum
}

// appendDifference appends a − b to out.
func appendDifference(out, a, b vector) vector {
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].ID < b[0].ID:
			out, a = append(out, a[0]), a[1:]
		case len(a) == 0 || b[0].ID < a[0].ID:
			out, b = append(out, term{b[0].ID, -b[0].Value}), b[1:]
		default:
			if a[0].Value != b[0].Value {
				out = append(out, term{a[0].ID, a[0].Value - b[0].Value})
			}
			a, b = a[1:], b[1:]
		}
	}
	return out
}

// candidates are hypotheses of one sentence. Only differences between them
// matter, so each is stored less the first, and shared features take no room.
type candidates struct {
	Origin vector   // the features of the sentence's first hypothesis
	Terms  vector   // the differences, end to end
	Ends   []uint32 // of each difference in Terms
	Stats  []stats
	Hashes []uint64 // of text and features
}

func (c *candidates) vector(i int) vector {
	if i == 0 {
		return c.Terms[:c.Ends[0]]
	}
	return c.Terms[c.Ends[i-1]:c.Ends[i]]
}

// best returns the first candidate with the highest score.
func (c *candidates) best(weights []float64) int {
	best, highest := 0, math.Inf(-1)
	for i := range c.Ends {
		if score := c.vector(i).dot(weights); score > highest {
			best, highest = i, score
		}
	}
	return best
}

// batch is what one round of decoding brings to the pool.
type batch struct {
	Features  []string // all that are known afterwards, by id
	Sentences []candidates
	Best      stats // of the first hypotheses of the lists
}

// pool holds the distinct hypotheses of all rounds.
type pool struct {
	metric    metric
	features  grammar.Vocabulary
	sentences []candidates
	size      int
	threads   int
}

func newPool(name eval.Metric, references [][]string, threads int) (*pool, error) {
	metric, err := newMetric(name, references)
	if err != nil {
		return nil, err
	}
	return &pool{metric: metric, sentences: make([]candidates, len(references[0])), threads: threads}, nil
}

// sift returns the hypotheses of lists that the pool does not hold yet.
func (p *pool) sift(ctx context.Context, lists [][]Hypothesis) (*batch, error) {
	if len(lists) != len(p.sentences) {
		return nil, fmt.Errorf("the development source has %d lines, but the reference has %d", len(lists), len(p.sentences))
	}
	known := p.features.Len()
	var unknown grammar.Vocabulary
	news := &batch{Sentences: make([]candidates, len(lists))}
	for s, list := range lists {
		text := ""
		if len(list) > 0 {
			text = list[0].Text
		}
		first := p.metric.measure(s, text)
		news.Best.add(&first, 1)
		for _, hypothesis := range list {
			for _, f := range hypothesis.Features {
				if !finite(f.Value) {
					return nil, fmt.Errorf("development sentence %d: feature %s is %v", s+1, f.Name, f.Value)
				}
				if _, ok := p.features.ID(f.Name); !ok {
					unknown.Add(f.Name)
				}
			}
		}
	}
	// Sorted, so that ids, and the order of sums, do not depend on the decoder's order of features.
	news.Features = slices.Concat(p.features.All(), unknown.All())
	slices.Sort(news.Features[known:])
	p.name(news.Features)
	return news, parallel.For(ctx, p.threads, len(lists), func(_, s int) error {
		news.Sentences[s] = p.siftSentence(s, lists[s])
		return nil
	})
}

func (p *pool) name(features []string) {
	for _, name := range features[p.features.Len():] {
		p.features.Add(name)
	}
}

func (p *pool) siftSentence(s int, list []Hypothesis) candidates {
	old := &p.sentences[s]
	seen := make(map[uint64]bool, len(old.Hashes)+len(list))
	for _, hash := range old.Hashes {
		seen[hash] = true
	}
	news := candidates{Origin: old.Origin}
	var features vector
	var key []byte
	for _, hypothesis := range list {
		features = p.number(features[:0], hypothesis.Features)
		key = append(key[:0], hypothesis.Text...)
		for _, t := range features {
			key = binary.LittleEndian.AppendUint64(key, uint64(t.ID)<<32|uint64(math.Float32bits(t.Value)))
		}
		hash := xxhash.Sum64(key)
		if seen[hash] {
			continue
		}
		if len(seen) == 0 {
			news.Origin = slices.Clone(features)
		}
		seen[hash] = true
		news.Terms = appendDifference(news.Terms, features, news.Origin)
		news.Ends = append(news.Ends, uint32(len(news.Terms)))
		news.Stats = append(news.Stats, p.metric.measure(s, hypothesis.Text))
		news.Hashes = append(news.Hashes, hash)
	}
	return news
}

// number turns features into a vector, in the empty buffer.
func (p *pool) number(buffer vector, features []Feature) vector {
	for _, f := range features {
		id, _ := p.features.ID(f.Name)
		buffer = append(buffer, term{id, float32(f.Value)})
	}
	slices.SortFunc(buffer, func(a, b term) int { return int(a.ID - b.ID) })
	merged := buffer[:0]
	for _, t := range buffer {
		if last := len(merged) - 1; last >= 0 && merged[last].ID == t.ID {
			merged[last].Value += t.Value
		} else {
			merged = append(merged, t)
		}
	}
	return slices.DeleteFunc(merged, func(t term) bool { return t.Value == 0 })
}

// add merges a batch into the pool and returns how many hypotheses it held.
func (p *pool) add(news *batch) int {
	p.name(news.Features)
	before := p.size
	for s, added := range news.Sentences {
		c := &p.sentences[s]
		for _, end := range added.Ends {
			c.Ends = append(c.Ends, uint32(len(c.Terms))+end)
		}
		c.Origin = added.Origin
		c.Terms = append(c.Terms, added.Terms...)
		c.Stats = append(c.Stats, added.Stats...)
		c.Hashes = append(c.Hashes, added.Hashes...)
		p.size += len(added.Ends)
	}
	return p.size - before
}

// untranslated returns the statistics of the sentences with no hypothesis.
func (p *pool) untranslated() stats {
	var total stats
	for s := range p.sentences {
		if len(p.sentences[s].Ends) == 0 {
			empty := p.metric.measure(s, "")
			total.add(&empty, 1)
		}
	}
	return total
}

// score returns the metric of the hypotheses that weights rank first.
func (p *pool) score(ctx context.Context, weights []float64) (float64, error) {
	chosen := make([]stats, len(p.sentences))
	err := parallel.For(ctx, p.threads, len(p.sentences), func(_, s int) error {
		if c := &p.sentences[s]; len(c.Ends) > 0 {
			chosen[s] = c.Stats[c.best(weights)]
		}
		return nil
	})
	total := p.untranslated()
	for s := range chosen {
		total.add(&chosen[s], 1)
	}
	return p.metric.score(&total), err
}

// support returns for each feature the number of sentences in which it tells
// hypotheses apart.
func (p *pool) support() []int {
	counts, lastSeen := make([]int, p.features.Len()), make([]int, p.features.Len())
	for s := range p.sentences {
		for _, t := range p.sentences[s].Terms {
			if lastSeen[t.ID] != s+1 {
				lastSeen[t.ID] = s + 1
				counts[t.ID]++
			}
		}
	}
	return counts
}

// byName returns the weights that are not 0 or that listed has.
func (p *pool) byName(weights []float64, listed map[string]float64) map[string]float64 {
	named := map[string]float64{}
	for id, name := range p.features.All() {
		if _, ok := listed[name]; ok || weights[id] != 0 {
			named[name] = weights[id]
		}
	}
	return named
}
