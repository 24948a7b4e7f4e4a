package rules

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/boundary"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
)

// openFeatures lists the built-in features that the model's configuration and grammars call for.
func (m *Model) openFeatures() error {
	m.features = []feature.Feature{
		m.ruleValues(),
		feature.NewWords(&m.Config, m.LMs),
		&feature.Substitution{Labels: &m.Labels, ByRule: m.Config.Search.SparseLabels},
	}
	if m.HasPreferences() {
		m.features = append(m.features, new(feature.Preference))
	}
	phrases := m.Config.Phrases
	if phrases == nil {
		return nil
	}
	m.features = append(m.features, &feature.Distortion{Config: phrases}, &feature.Reordering{Models: phrases.Reorderings})
	for i := range phrases.Operations {
		var err error
		config := &phrases.Operations[i]
		m.features = append(m.features, &feature.MosesOperations{Config: config, Model: openFile(m, lm.Open, config.File, &err)})
		if err != nil {
			return err
		}
	}
	if phrases.Chunks != nil {
		boundaries, err := boundary.Open(filepath.Join(m.Dir, phrases.Chunks.File))
		if err != nil {
			return err
		}
		m.files, m.features = append(m.files, boundaries), append(m.features, feature.NewChunks(phrases.Chunks, boundaries))
	}
	return nil
}

// ruleValues declares the features that stand in the rules of the grammars and of the built-in sources.
func (m *Model) ruleValues() feature.Declared {
	copying := -0.05
	if m.Config.System == model.HRSCFG {
		copying = -0.5
	}
	scores := feature.Declared{
		{Name: m.Config.Copy.Feature, Initial: copying},
		{Name: m.Config.Glue.Feature, Initial: 0.08, Optional: m.ownGlue},
		{Name: model.InputProbability, Optional: true},
	}
	if seen := m.Config.SeenWords; seen != nil {
		scores = append(scores, feature.Score{Name: seen.Feature})
	}
	scores = append(scores, feature.Learnt()...)
	for _, name := range m.Config.ConventionFeatures() {
		scores = append(scores, feature.Score{Name: name})
	}
	for i, g := range m.Grammars {
		for id := range int32(len(g.Ranges)) {
			if m.tables[i].column(id) < 0 {
				scores = append(scores, feature.Score{Name: g.Features.Name(id)})
			}
		}
	}
	return scores
}

// Scores returns the scores of all features, by name, but for the sparse ones.
func (w *Weighted) Scores() []feature.Score {
	byName := map[string]feature.Score{}
	for _, f := range w.Features {
		if _, soft := f.(*feature.Substitution); soft && !w.Labeled {
			continue
		}
		for _, score := range f.Scores() {
			if known, ok := byName[score.Name]; !ok || known.Optional {
				byName[score.Name] = score
			}
		}
	}
	delete(byName, "")
	return slices.SortedFunc(maps.Values(byName), func(a, b feature.Score) int { return strings.Compare(a.Name, b.Name) })
}

// InitialWeights returns the weights that the features start with, under the model's own way to
// match labels. It leaves out the values that a grammar brings, which only its maker knows.
func (m *Model) InitialWeights() model.Weights {
	weights := model.Weights{}
	for _, f := range m.features {
		_, soft := f.(*feature.Substitution)
		_, declared := f.(feature.Declared)
		_, preference := f.(*feature.Preference)
		if match := m.Config.Search.Match; soft && match != model.Soft || preference && match != model.Preference {
			continue
		}
		for _, score := range f.Scores() {
			if score.Name != "" && (score.Initial != 0 || !score.Optional && !declared) {
				weights[score.Name] = score.Initial
			}
		}
	}
	return weights
}

// IsSparse reports whether a name is that of a feature which only some rules or derivations have.
func (w *Weighted) IsSparse(name string) bool {
	for _, f := range w.Features {
		if sparse, ok := f.(feature.Sparse); ok && sparse.Owns(name) {
			_, soft := f.(*feature.Substitution)
			return !soft || w.Labeled
		}
	}
	return slices.ContainsFunc(w.Grammars, func(g *grammar.Grammar) bool {
		id, ok := g.Features.Find([]byte(name))
		return ok && id >= grammar.DenseFeatures
	})
}

// UnusedWeights returns the names among the weights that are no feature of the model.
func (w *Weighted) UnusedWeights() []string {
	unused := maps.Clone(w.Weights.ByName)
	for _, score := range w.Scores() {
		delete(unused, score.Name)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(unused)), func(name string) bool {
		return w.IsSparse(name) || w.Config.Input.IsLatticeName(name) || slices.Contains(w.Config.Phrases.Columns(), name)
	})
}
