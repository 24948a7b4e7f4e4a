package feature

import (
	"github.com/stele-mt/stele/internal/sequence"
	"github.com/stele-mt/stele/internal/swap"
	"github.com/stele-mt/stele/model"
)

// swaps is a rescoring feature of the pairs of nearby source words that change their
// order. It has two scores: the sum of their log odds under an orientation model, and
// their number. In both, a pair counts as one over its distance.
type swaps struct {
	config         *model.OrientationModel
	model          *swap.Model
	words, classes sourceUnits

	logOddsID, countID ID
	logOdds            [][swap.Reach]float32 // of each word and those after it, over their distance
	places             []int32
}

// NewOrientation returns the rescoring feature of a model of which source words change their order.
func NewOrientation(config *model.OrientationModel, m *swap.Model, source *sequence.Classes) Feature {
	return &swaps{config: config, model: m, classes: sourceUnits{classes: source}}
}

// Scores implements Feature.
func (s *swaps) Scores() []Score {
	return []Score{{Name: s.config.Feature, Initial: 0.19}, {Name: s.config.Feature + "Swaps", Initial: 0.19}}
}

// Bind implements Binder.
func (s *swaps) Bind(v *Values) Feature {
	bound, scores := *s, s.Scores()
	bound.logOddsID, bound.countID = v.ID(scores[0].Name), v.ID(scores[1].Name)
	return &bound
}

// Rescore implements Rescorer.
func (s *swaps) Rescore(d *Derivation, v *Values) {
	if s.words.update(d.Source) {
		s.classes.update(d.Source)
		s.judgePairs()
	}
	s.places = swap.Places(s.places, len(d.Source), d.Links)
	var logOdds, count float64
	var furthest int32 // of the places so far
	for j, place := range s.places {
		for i := max(j-swap.Reach, 0); i < j && 0 < place && place < furthest; i++ {
			if s.places[i] > place {
				logOdds += float64(s.logOdds[i][j-i-1])
				count += 1 / float64(j-i)
			}
		}
		furthest = max(furthest, place)
	}
	v.AddID(s.logOddsID, logOdds)
	v.AddID(s.countID, count)
}

func (s *swaps) judgePairs() {
	sentence := swap.Sentence{Words: s.words.units, Classes: s.classes.units}
	s.logOdds = s.logOdds[:0]
	for i := range sentence.Words {
		var row [swap.Reach]float32
		for j := i + 1; j < min(len(sentence.Words), i+swap.Reach+1); j++ {
			row[j-i-1] = s.model.LogOdds(&sentence, i, j) / float32(j-i)
		}
		s.logOdds = append(s.logOdds, row)
	}
}
