package score

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/model"
)

// Scorer is a System under one set of weights, safe for concurrent use.
//
// A search sees the weights divided by Scale, so its beams are in units of the
// LM's log10 score, and multiplying all weights by a constant changes nothing.
type Scorer struct {
	*System
	Weights model.Weights
	Scale   float64

	ruleWeights    []ruleWeights // by grammar
	lmWeights      []float32
	unknownWeights []float32 // by LM
	wordScore      float32
	substitutions  substitutions
	stored         []*storedRanking // by grammar; nil where there is none
	cache          rankingCache
}

type ruleWeights struct {
	dense  [grammar.DenseFeatures]float32
	sparse map[int32]float32
}

func (w *ruleWeights) score(features []grammar.Feature) float32 {
	var total float64
	for _, f := range features {
		if uint32(f.ID) < grammar.DenseFeatures {
			total += float64(w.dense[f.ID]) * float64(f.Value)
		} else {
			total += float64(w.sparse[f.ID]) * float64(f.Value)
		}
	}
	return float32(total)
}

// Weigh returns the system under the given weights. If the model's folder holds
// a ranking of the rules for them, the Scorer maps it; Release it when done.
func (s *System) Weigh(weights model.Weights) (*Scorer, error) {
	w := s.weigh(weights)
	for table := range s.Grammars {
		var err error
		if w.stored[table], err = w.openRanking(table); err != nil {
			return nil, errors.Join(err, w.Release())
		}
	}
	return w, nil
}

func (s *System) weigh(weights model.Weights) *Scorer {
	w := &Scorer{System: s, Weights: maps.Clone(weights), Scale: s.scaleOf(weights)}
	for _, entry := range s.Config.LMs {
		w.lmWeights = append(w.lmWeights, w.scaled(entry.Feature))
		w.unknownWeights = append(w.unknownWeights, w.scaled(entry.UnknownFeature))
	}
	w.wordScore = w.scaled(s.Config.WordPenalty.Feature) * float32(s.Config.WordPenalty.Value)
	w.ruleWeights = make([]ruleWeights, len(s.Grammars))
	for i, g := range s.Grammars {
		rules := &w.ruleWeights[i]
		rules.sparse = map[int32]float32{}
		for name := range weights {
			id, ok := g.Features.Find([]byte(name))
			if ok = ok && s.tables[i].column(id) < 0; ok && id < grammar.DenseFeatures {
				rules.dense[id] = w.scaled(name)
			} else if ok && weights[name] != 0 {
				rules.sparse[id] = w.scaled(name)
			}
		}
	}
	w.substitutions, w.stored = newSubstitutions(w), make([]*storedRanking, len(s.Grammars))
	return w
}

func (w *Scorer) scaled(feature string) float32 { return float32(w.Weights[feature] / w.Scale) }

// WeightOf returns the weight of a feature, if it has one.
func (w *Scorer) WeightOf(feature string) (float64, bool) {
	weight, ok := w.Weights[feature]
	if !ok && feature == model.InputProbability {
		return w.Scale / math.Ln10, true
	}
	return weight, ok
}

// scaleOf returns the LMs' weight, since what a beam must allow for is how much
// an LM can change its mind. A floor keeps beams useful when that weight is tiny.
func (s *System) scaleOf(weights model.Weights) float64 {
	const floor = 0.1
	var lms, largest float64
	for _, entry := range s.Config.LMs {
		lms += math.Abs(weights[entry.Feature])
	}
	for name, weight := range weights {
		if name != s.Config.Copy.Feature && !isSubstitution(name) {
			largest = max(largest, math.Abs(weight))
		}
	}
	if scale := max(lms, floor*largest); scale > 0 {
		return scale
	}
	return 1
}

// Err returns the first damage found in any file.
func (w *Scorer) Err() error {
	for _, ranking := range w.stored {
		if ranking != nil && ranking.file.Err() != nil {
			return ranking.file.Err()
		}
	}
	return w.System.Err()
}

// Release unmaps the stored rankings, but not the System.
func (w *Scorer) Release() error {
	var err error
	for _, ranking := range w.stored {
		if ranking != nil {
			err = errors.Join(err, ranking.file.Close())
		}
	}
	return err
}

// FeatureNames returns the features that the model can score, but for label
// substitutions and those that only a few of its rules have.
func (s *System) FeatureNames() []string {
	names := []string{s.Config.WordPenalty.Feature, s.Config.Copy.Feature}
	if !s.ownGlue {
		names = append(names, s.Config.Glue.Feature)
	}
	for _, entry := range s.Config.LMs {
		names = append(names, entry.Feature)
	}
	names = append(names, s.Config.Phrases.Features()...)
	names = append(names, s.Config.ConventionFeatures()...)
	for i, g := range s.Grammars {
		for id := range int32(len(g.Ranges)) {
			if s.tables[i].column(id) < 0 {
				names = append(names, g.Features.Name(id))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(slices.DeleteFunc(names, func(name string) bool { return name == "" }))
}

// UnusedWeights returns the names among the weights that are no feature of the model.
func (w *Scorer) UnusedWeights() []string {
	known := append(w.FeatureNames(), w.Config.Glue.Feature, model.InputProbability)
	for _, entry := range w.Config.LMs {
		known = append(known, entry.UnknownFeature)
	}
	unused := slices.DeleteFunc(slices.Collect(maps.Keys(w.Weights)), func(name string) bool {
		return slices.Contains(known, name) || w.Config.Input.IsLatticeName(name) ||
			isSubstitution(name) && w.Labeled || isPreference(name) && w.HasPreferences() ||
			slices.ContainsFunc(w.Grammars, func(g *grammar.Grammar) bool {
				_, ok := g.Features.Find([]byte(name))
				return ok
			})
	})
	slices.Sort(unused)
	return unused
}
