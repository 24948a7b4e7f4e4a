package decode

import (
	"context"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/cube"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/search"
	"github.com/stele-mt/stele/phrase"
)

// worker is the memory for translating one sentence at a time.
type worker struct {
	sentence *rules.Sentence
	reader   *Reader
	options  search.Options
	cubes    cube.Search
	stacks   phrase.Search

	kBest   chart.KBest
	climber chart.Climber
	seen    flat.Table   // the translations that rescoring has met
	steps   []chart.Step // of all the derivations found, end to end
	found   []derivation
	printed []grammar.Symbol
}

// derivation is a range of worker.steps, with the search's score.
type derivation struct {
	start, end int
	score      float32
}

func newWorker(m *rules.Weighted) *worker {
	w := &worker{sentence: rules.NewSentence(m)}
	w.reader = NewReader(w.sentence)
	if m.Config.Phrases != nil {
		w.reader.stacks = &w.stacks
	}
	return w
}

func (w *worker) translate(ctx context.Context, in rules.Input, options *search.Options) ([]Hypothesis, error) {
	o := &w.options
	*o = *options
	w.sentence.Parse(in, o)
	if w.sentence.Chart.Overflowed() {
		return nil, ErrDenseLattice
	}
	wanted := max(o.NBest, o.SumDerivations)
	if len(w.sentence.Features.Rescorers) > 0 {
		o.NBest = max(o.NBest, rescoreDepth)
	}
	err := w.search(ctx, wanted)
	if err == nil && len(w.found) < wanted && o.SumDerivations == 0 && o.Beamed() {
		// The beams left too few translations, as they can in a very short sentence.
		o.Search, o.PopLimit = search.Cube, max(o.PopLimit, wanted)
		err = w.search(ctx, wanted)
	}
	if err != nil {
		return nil, err
	}
	if len(w.found) > wanted {
		w.keepBest(wanted)
	}
	hypotheses := make([]Hypothesis, 0, len(w.found))
	for _, d := range w.found {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		hypotheses = append(hypotheses, w.reader.Read(w.steps[d.start:d.end], o.Links, o.Tree))
	}
	SortByScore(hypotheses)
	if o.SumDerivations > 0 {
		hypotheses = sumDerivations(hypotheses, w.sentence.Model.Weights.Scale)
	}
	return hypotheses[:min(len(hypotheses), options.NBest)], nil
}

// search runs the search of the model's system, and finds the best derivations in its forest.
func (w *worker) search(ctx context.Context, wanted int) (err error) {
	forest := &w.cubes.Forest
	if w.reader.stacks != nil {
		forest, err = &w.stacks.Forest, w.stacks.Run(ctx, w.sentence)
	} else {
		err = w.cubes.Run(ctx, w.sentence)
	}
	if err != nil {
		return err
	}
	w.steps, w.found = w.steps[:0], w.found[:0]
	if w.climbs() {
		w.climb(ctx, forest, wanted)
		return ctx.Err()
	}
	o := &w.options
	var yields chart.Yields
	if o.NBest > 1 && !o.AllDerivations && o.SumDerivations == 0 {
		yields = w
	}
	w.kBest.Reset(forest, yields)
	for len(w.found) < max(o.NBest, o.SumDerivations) && ctx.Err() == nil {
		steps, score, ok := w.kBest.Next(w.steps)
		if !ok {
			break
		}
		w.steps, w.found = steps, append(w.found, derivation{len(w.steps), len(steps), score})
	}
	return ctx.Err()
}

// Target implements chart.Yields, by what is printed. The symbols live until its next call.
func (w *worker) Target(rule int32) []grammar.Symbol {
	target := w.sentence.Target(rule)
	if w.sentence.Model.Config.Factors == nil {
		return target
	}
	w.printed = w.printed[:0]
	for _, symbol := range target {
		w.printed = append(w.printed, w.sentence.Lexicon.Printed(symbol))
	}
	return w.printed
}
