package stele

import (
	"cmp"
	"context"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/cube"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/phrase"
	"github.com/stele-mt/stele/score"
)

// worker is the memory for translating one sentence at a time.
type worker struct {
	sentence *score.Sentence
	search   cube.Search
	stacks   phrase.Search
	kBest    chart.KBest
	steps    []chart.Step
}

func (m *Model) takeWorker() *worker {
	m.idleMutex.Lock()
	defer m.idleMutex.Unlock()
	if len(m.idle) == 0 {
		return &worker{sentence: score.NewSentence(m.scorer)}
	}
	w := m.idle[len(m.idle)-1]
	m.idle = m.idle[:len(m.idle)-1]
	return w
}

func (m *Model) returnWorker(w *worker) {
	m.idleMutex.Lock()
	defer m.idleMutex.Unlock()
	m.idle = append(m.idle, w)
}

// translate returns no hypotheses if there is no parse.
func (w *worker) translate(ctx context.Context, words []string, p *plan) ([]Hypothesis, error) {
	if len(words) > MaxWords {
		return w.translateInPieces(ctx, words, p)
	}
	if w.sentence.Parse(words, p.settings); w.sentence.Chart.Overflowed() {
		return nil, ErrDenseLattice
	}
	options := p.search
	if p.Shuffle {
		options.Shuffle = p.Seed
		for _, word := range words {
			options.Shuffle = flat.Mix(options.Shuffle, xxhash.Sum64String(word))
		}
		options.Shuffle |= 1
	}
	for {
		forest, err := w.run(ctx, options)
		if err != nil {
			return nil, err
		}
		hypotheses, err := w.list(ctx, forest, p)
		if err != nil || len(hypotheses) == p.NBest || p.SumDerivations > 0 || options.Textbook || options.PopLimit == 0 {
			return hypotheses, err
		}
		// The beams left too few translations, as they can in a very short sentence.
		options.Textbook, options.PopLimit = true, max(options.PopLimit, p.NBest)
	}
}

func (w *worker) usesStacks() bool { return w.sentence.Config.Phrases != nil }

// run searches the parsed sentence with the decoder of the model's system.
func (w *worker) run(ctx context.Context, o cube.Options) (*chart.Forest, error) {
	if w.usesStacks() {
		return &w.stacks.Forest, w.stacks.Run(ctx, w.sentence, phrase.Options{
			PopLimit: o.PopLimit, Textbook: o.Textbook, Alternatives: o.Alternatives, Allows: phrase.Respecting(w.sentence.Extras, w.sentence.Config.Phrases),
		})
	}
	return &w.search.Forest, w.search.Run(ctx, w.sentence, o)
}

// list reads the best translations out of a forest.
func (w *worker) list(ctx context.Context, forest *chart.Forest, p *plan) ([]Hypothesis, error) {
	if p.SumDerivations > 0 {
		return w.listSummed(ctx, forest, p)
	}
	var yields chart.Yields
	if p.NBest > 1 && !p.AllDerivations {
		yields = w.sentence.Yields()
	}
	w.kBest.Reset(forest, yields)
	hypotheses := make([]Hypothesis, 0, min(p.NBest, 100))
	for len(hypotheses) < p.NBest && ctx.Err() == nil {
		var ok bool
		if w.steps, _, ok = w.kBest.Next(w.steps[:0]); !ok {
			break
		}
		if w.usesStacks() {
			w.stacks.AddFeatures(w.steps)
		}
		var h Hypothesis
		h.Tokens, h.Features, h.Score = w.sentence.Read(w.steps)
		h.Text = h.Tokens
		if p.Links {
			h.Links = w.sentence.Links(w.steps)
		}
		if p.Tree && w.usesStacks() {
			h.Tree = w.stacks.Tree(w.steps)
		} else if p.Tree {
			h.Tree = w.sentence.Tree(w.steps)
		}
		hypotheses = append(hypotheses, h)
	}
	sortByScore(hypotheses)
	return hypotheses, ctx.Err()
}

// sortByScore orders hypotheses by their scores as printed, which are more exact than the search's.
func sortByScore(hypotheses []Hypothesis) {
	slices.SortStableFunc(hypotheses, func(a, b Hypothesis) int { return cmp.Compare(b.Score, a.Score) })
}
