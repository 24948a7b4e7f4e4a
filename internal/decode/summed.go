package decode

import "math"

// sumDerivations ranks translations by the sum over those of the derivations that
// give them. Each comes as its best derivation, with the score of them all.
func sumDerivations(derivations []Hypothesis, scale float64) (summed []Hypothesis) {
	// Weights have no scale of their own. Here a score is the log of a probability when the LM's is.
	unit := scale / math.Ln10
	places := map[string]int{}
	for _, d := range derivations {
		if at, seen := places[d.Tokens]; seen {
			summed[at].Score += unit * math.Log1p(math.Exp((d.Score-summed[at].Score)/unit))
		} else {
			places[d.Tokens], summed = len(summed), append(summed, d)
		}
	}
	SortByScore(summed)
	return summed
}
