package rules

import (
	"errors"
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/model"
)

// Weighted is a Model under one set of weights, safe for concurrent use.
type Weighted struct {
	*Model
	Weights *feature.Weights
	// Features are the model's own, and then any that were added.
	Features []feature.Feature

	ruleWeights []ruleWeights    // by grammar
	stored      []*storedRanking // by grammar; nil where there is none
	records     recordCache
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

// Weigh returns the model with further features, under the given weights. If the
// model's folder holds a ranking of the rules for them, that is mapped; Release it when done.
func (m *Model) Weigh(weights model.Weights, added ...feature.Feature) (*Weighted, error) {
	w := m.weigh(weights)
	w.Features = slices.Concat(w.Features, added)
	for table := range m.Grammars {
		var err error
		if w.stored[table], err = w.openRanking(table); err != nil {
			return nil, errors.Join(err, w.Release())
		}
	}
	return w, nil
}

func (m *Model) weigh(weights model.Weights) *Weighted {
	w := &Weighted{Model: m, Weights: feature.NewWeights(&m.Config, weights), Features: m.features}
	w.ruleWeights, w.stored = make([]ruleWeights, len(m.Grammars)), make([]*storedRanking, len(m.Grammars))
	for i, g := range m.Grammars {
		rules := &w.ruleWeights[i]
		rules.sparse = map[int32]float32{}
		for name, weight := range weights {
			id, ok := g.Features.Find([]byte(name))
			switch {
			case !ok || m.tables[i].column(id) >= 0:
			case id < grammar.DenseFeatures:
				rules.dense[id] = w.Weights.Scaled(name)
			case weight != 0:
				rules.sparse[id] = w.Weights.Scaled(name)
			}
		}
	}
	return w
}

// Err returns the first damage found in any file.
func (w *Weighted) Err() error {
	for _, ranking := range w.stored {
		if ranking != nil && ranking.file.Err() != nil {
			return ranking.file.Err()
		}
	}
	return w.Model.Err()
}

// Check verifies every checksum of every file, and every rule.
func (w *Weighted) Check() error {
	for table, g := range w.Grammars {
		if err := g.Check(); err != nil {
			return err
		}
		if ranking := w.stored[table]; ranking != nil {
			if err := ranking.file.Verify(); err != nil {
				return err
			}
		}
	}
	for _, file := range w.files {
		if err := file.Verify(); err != nil {
			return err
		}
	}
	return nil
}

// Release unmaps the stored rankings, but not the Model.
func (w *Weighted) Release() error {
	var err error
	for _, ranking := range w.stored {
		if ranking != nil {
			err = errors.Join(err, ranking.file.Close())
		}
	}
	return err
}

// Close is Release, and closes the Model too.
func (w *Weighted) Close() error { return errors.Join(w.Release(), w.Model.Close()) }

// OpenFiles maps the files in dir that config names, under the given weights.
func OpenFiles(dir string, config model.Config, weights model.Weights) (*Weighted, error) {
	m, err := Open(dir, config)
	if err != nil {
		return nil, err
	}
	w, err := m.Weigh(weights)
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return w, nil
}

// Use maps the model in the folder dir for the length of a call, which it guards.
func Use(dir string, use func(*Weighted) error) error {
	var w *Weighted
	err := model.Read(dir, func(config model.Config, weights model.Weights) (err error) {
		w, err = OpenFiles(dir, config, weights)
		return err
	})
	if err != nil {
		return err
	}
	return errors.Join(w.Guard(func() error { return use(w) }), w.Close())
}

// Guard runs read, and reports any damage to the files that it met, even a truncation.
func (w *Weighted) Guard(read func() error) error {
	err := binfmt.Guard(read)
	if damage := w.Err(); damage != nil {
		return damage
	}
	return err
}
