package stele

import (
	"context"
	"math"

	"github.com/stele-mt/stele/chart"
)

// listSummed ranks translations by the sum over those of the best derivations
// that give them. Each comes as its best derivation, with the score of them all.
func (w *worker) listSummed(ctx context.Context, forest *chart.Forest, p *plan) ([]Hypothesis, error) {
	each := *p
	each.NBest, each.AllDerivations, each.SumDerivations = max(p.SumDerivations, p.NBest), true, 0
	derivations, err := w.list(ctx, forest, &each)
	// Weights have no scale of their own. Here a score is the log of a probability when the LM's is.
	unit := w.sentence.Scale / math.Ln10
	var summed []Hypothesis
	places := map[string]int{}
	for _, d := range derivations {
		if at, seen := places[d.Tokens]; seen {
			summed[at].Score += unit * math.Log1p(math.Exp((d.Score-summed[at].Score)/unit))
		} else {
			places[d.Tokens], summed = len(summed), append(summed, d)
		}
	}
	sortByScore(summed)
	return summed[:min(len(summed), p.NBest)], err
}
