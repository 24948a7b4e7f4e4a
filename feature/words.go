package feature

import (
	"math"

	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
)

// Words is the features of the output words alone: each language model, the number
// of words that it lacks, and the word penalty.
//
// The language models are stateful, but they are too hot for an interface. A
// hypothesis holds their state as an lm.Fragment, and the searches call Joiner.
// Methods take a run of words as one slice of ids for each model.
type Words struct {
	Joiner *lm.Joiner // set by Bind

	models  []*lm.Model
	config  *model.Config
	values  *Values
	ids     []wordIDs // by model
	penalty ID
}

type wordIDs struct{ logProb, unknown ID }

// NewWords returns the feature for the language models that config lists.
func NewWords(config *model.Config, models []*lm.Model) *Words {
	return &Words{models: models, config: config}
}

// Scores implements Feature.
func (w *Words) Scores() []Score {
	penalty := Score{Name: w.config.WordPenalty.Feature, Initial: -0.6}
	switch {
	case w.config.Phrases != nil:
		penalty.Initial = -0.7 // without glue, which a chart's longer rules avoid, more of the length falls to it
	case w.config.System == model.HRSCFG:
		penalty.Initial = -1.1
	}
	if value := w.config.WordPenalty.Value; value != 0 {
		penalty.Unit = 1 / math.Abs(value)
	}
	scores := []Score{penalty}
	for _, entry := range w.config.LMs {
		share := 1 / float64(len(w.config.LMs))
		scores = append(scores, logScore(entry.Feature, 0.3*share), Score{Name: entry.UnknownFeature, Initial: -0.02, Optional: true})
	}
	return scores
}

// Bind implements Binder.
func (w *Words) Bind(v *Values) Feature {
	bound := &Words{models: w.models, config: w.config, values: v, penalty: v.ID(w.config.WordPenalty.Feature)}
	var weights []float32
	for _, entry := range w.config.LMs {
		ids := wordIDs{logProb: v.ID(entry.Feature)}
		if _, weighted := v.Weights.Of(entry.UnknownFeature); weighted {
			ids.unknown = v.ID(entry.UnknownFeature)
		}
		bound.ids, weights = append(bound.ids, ids), append(weights, v.Scaled(ids.logProb))
	}
	bound.Joiner = lm.NewJoiner(w.models, weights)
	return bound
}

func (w *Words) perWord() float32 {
	return w.values.Scaled(w.penalty) * float32(w.config.WordPenalty.Value)
}

// Estimate returns the score of a run of n words before it has a context. A marker
// costs a word penalty here, which is the same for every derivation.
func (w *Words) Estimate(run [][]lm.Word, n int) float32 {
	return w.plusPenalties(w.Joiner.Estimate(run), run, n)
}

// Phrase is Estimate with the run's fragment.
func (w *Words) Phrase(run [][]lm.Word, n int) (lm.Fragment, float32) {
	fragment, score := w.Joiner.Phrase(run)
	return fragment, w.plusPenalties(score, run, n)
}

func (w *Words) plusPenalties(score float32, run [][]lm.Word, n int) float32 {
	score += w.perWord() * float32(n)
	for which, m := range w.models {
		for _, word := range run[which] {
			if word == m.Unknown {
				score += w.values.Scaled(w.ids[which].unknown)
			}
		}
	}
	return score
}

// Ceiling returns a score that Estimate cannot exceed, with no probe of an n-gram
// table: it takes each word after the first to be certain.
func (w *Words) Ceiling(run [][]lm.Word, n int) float32 {
	total := w.perWord() * float32(n)
	for which, m := range w.models {
		weight := w.values.Scaled(w.ids[which].logProb)
		if weight < 0 {
			return float32(math.Inf(1))
		}
		total += max(w.values.Scaled(w.ids[which].unknown), 0) * float32(n)
		if first := run[which][0]; first != m.Begin && first != m.End {
			total += weight * m.Unigram(first)
		}
	}
	return total
}

// AddSentence adds the values for a whole translation of n words.
func (w *Words) AddSentence(words [][]lm.Word, n int) {
	for which, m := range w.models {
		w.values.AddID(w.ids[which].logProb, m.ScoreSentence(words[which]))
		for _, word := range words[which] {
			if word == m.Unknown {
				w.values.AddID(w.ids[which].unknown, 1)
			}
		}
	}
	if w.config.WordPenalty.Markers {
		n += 2
	}
	w.values.AddID(w.penalty, w.config.WordPenalty.Value*float64(n))
}
