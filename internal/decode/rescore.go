package decode

import (
	"cmp"
	"context"
	"slices"

	"github.com/stele-mt/stele/chart"
)

// rescoreDepth is how many derivations rescoring features choose from, at least, when the best are listed in order.
const rescoreDepth = 100

// triesPerWord bounds the derivations that hill climbing looks at.
const triesPerWord = 16

// climbs reports whether rescoring searches the forest by hill climbing. A caller
// who wants derivations, or no pruning, gets the forest's best ones rescored.
func (w *worker) climbs() bool {
	o := &w.options
	return len(w.sentence.Features.Rescorers) > 0 && !o.Exhaustive() && !o.AllDerivations && o.SumDerivations == 0
}

// climb finds distinct translations that score well with the rescoring features: at
// least as many as are wanted, if the forest has them.
func (w *worker) climb(ctx context.Context, forest *chart.Forest, wanted int) {
	w.climber.Reset(forest)
	w.seen.Clear()
	var best float32
	for try := 0; try <= triesPerWord*len(w.sentence.Words) && ctx.Err() == nil; try++ {
		steps, score, ok := w.climber.Next(w.steps)
		if !ok {
			break
		}
		if score, isNew := w.keepIfNew(steps, score); isNew && (try == 0 || score > best) {
			best = score
			w.climber.Accept()
		}
	}
	if len(w.found) >= wanted {
		return
	}
	w.kBest.Reset(forest, w)
	for len(w.found) < wanted && ctx.Err() == nil {
		steps, score, ok := w.kBest.Next(w.steps)
		if !ok {
			break
		}
		w.keepIfNew(steps, score)
	}
}

// keepIfNew takes w.steps with one more derivation at their end. Unless one that reads
// the same has been found, it adds that derivation, and returns its score after rescoring.
func (w *worker) keepIfNew(steps []chart.Step, score float32) (_ float32, isNew bool) {
	start := len(w.steps)
	seen := w.seen.At(w.reader.Hash(steps[start:]))
	if *seen != 0 {
		w.steps = steps[:start]
		return 0, false
	}
	*seen = 1
	score += w.reader.Rescore(steps[start:])
	w.steps, w.found = steps, append(w.found, derivation{start, len(steps), score})
	return score, true
}

// keepBest cuts the derivations to the best few, so that only those need to be read out.
func (w *worker) keepBest(wanted int) {
	if !w.climbs() {
		for i := range w.found {
			d := &w.found[i]
			d.score += w.reader.Rescore(w.steps[d.start:d.end])
		}
	}
	slices.SortFunc(w.found, func(a, b derivation) int { return cmp.Or(cmp.Compare(b.score, a.score), a.start-b.start) })
	w.found = w.found[:wanted]
}
