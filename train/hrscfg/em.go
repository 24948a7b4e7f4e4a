package hrscfg

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/train/corpus"
)

// chunkPairs is how many pairs are summed on one thread. The sums of the chunks
// are added in order, so no result depends on the number of threads.
const chunkPairs = 128

// Counts holds a count for each structural rule of a Trainer.
type Counts []float64

// Uniform returns the counts that EM starts from.
func (t *Trainer) Uniform() Counts { return slices.Repeat(Counts{1}, len(t.rules)) }

// probabilities normalises, for each left-hand side, the counts that reach least. The rest get 0.
func (t *Trainer) probabilities(counts Counts, least float64) ([]float64, error) {
	if len(counts) != len(t.rules) {
		return nil, fmt.Errorf("there are %d counts for %d rules", len(counts), len(t.rules))
	}
	totals := make([]float64, len(t.emissions.totals))
	for i, r := range t.rules {
		if counts[i] >= least {
			totals[r.lhs()] += counts[i]
		}
	}
	probabilities := make([]float64, len(counts))
	for i, r := range t.rules {
		if counts[i] >= least && counts[i] > 0 {
			probabilities[i] = counts[i] / totals[r.lhs()]
		}
	}
	return probabilities, nil
}

func (t *Trainer) parametersOf(counts Counts) (*parameters, error) {
	probabilities, err := t.probabilities(counts, 0)
	if err != nil {
		return nil, err
	}
	p := &parameters{rules: []chart.Wide{chart.Scaled{}.Zero()}}
	for _, probability := range probabilities {
		p.rules = append(p.rules, chart.WideFromLog(math.Log(probability)))
	}
	for words := range MaxWords + 1 {
		p.unseen[0][words] = chart.WideFromLog(logUnseen(words, t.text.Source.Vocabulary.Len()))
		p.unseen[1][words] = chart.WideFromLog(logUnseen(words, t.text.Target.Vocabulary.Len()))
	}
	return p, nil
}

// Expectation is the outcome of one iteration.
type Expectation struct {
	Counts Counts
	// LogLikelihood is the cross-validated one, before the iteration, of the pairs that have a derivation.
	LogLikelihood float64
	// Skips lists the others in order, but for those with an empty side.
	Skips []corpus.Skip
}

// Iterate runs one iteration of EM: it normalises the counts, and returns the
// expected counts under those probabilities. It tells progress the fraction done.
func (t *Trainer) Iterate(ctx context.Context, counts Counts, progress func(done float64)) (Expectation, error) {
	p, err := t.parametersOf(counts)
	if err != nil {
		return Expectation{}, err
	}
	e, chunks, done := Expectation{Counts: make(Counts, len(counts))}, slices.Collect(slices.Chunk(t.used, chunkPairs)), 0
	err = inOrder(ctx, t, len(chunks), 2,
		func(w *expecter, chunk int) chunkSum { return w.sum(t, p, chunks[chunk]) },
		func(sum chunkSum) error {
			for i, id := range sum.rules {
				e.Counts[id-1] += sum.counts[i]
			}
			e.LogLikelihood, e.Skips = e.LogLikelihood+sum.logLikelihood, append(e.Skips, sum.skips...)
			done++
			progress(float64(done) / float64(len(chunks)))
			return nil
		})
	e.Skips = append(e.Skips, t.skips...)
	slices.SortFunc(e.Skips, func(a, b corpus.Skip) int { return a.Pair - b.Pair })
	return e, err
}

// chunkSum is what some pairs add to an Expectation.
type chunkSum struct {
	rules         []int32
	counts        []float64
	logLikelihood float64
	skips         []corpus.Skip
}

// expecter runs the E-step on one goroutine.
type expecter struct {
	forestBuilder
	inside, outside []chart.Wide
	uses            []float64 // by slot
	counts          []float64 // by id; all 0 between chunks
}

func (w *expecter) sum(t *Trainer, p *parameters, pairs []int) (sum chunkSum) {
	if w.counts == nil {
		w.counts = make([]float64, len(p.rules))
	}
	value := func(edge int32) chart.Wide { return w.values[edge] }
	count := func(edge int32, expected chart.Wide) { w.uses[w.Edges[edge].Rule] += expected.Float() }
	for _, n := range pairs {
		w.build(t, &t.sentences[n], p)
		if w.inside = chart.Inside(&w.Forest, chart.Scaled{}, value, w.inside); w.inside[w.Root].IsZero() {
			sum.skips = append(sum.skips, corpus.Skip{Pair: n, Reason: "the rules of the other parts give the pair no derivation"})
			continue
		}
		logLikelihood := w.inside[w.Root].Log()
		sum.logLikelihood += logLikelihood
		w.uses = append(w.uses[:0], make([]float64, len(w.ids))...)
		w.outside = chart.Outside(&w.Forest, chart.Scaled{}, value, w.inside, chart.WideFromLog(-logLikelihood), count, w.outside)
		for slot, uses := range w.uses {
			if id := w.ids[slot]; uses > 0 {
				if w.counts[id] == 0 {
					sum.rules = append(sum.rules, id)
				}
				w.counts[id] += uses
			}
		}
	}
	for _, id := range sum.rules {
		sum.counts, w.counts[id] = append(sum.counts, w.counts[id]), 0
	}
	return sum
}
