package stele

import (
	"maps"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/model"
)

// Dir returns the folder of the model's files.
func (m *Model) Dir() string { return m.rules.Dir }

// Config returns the model's configuration. The caller must not change what it points to.
func (m *Model) Config() model.Config { return m.rules.Config }

// Languages returns the codes of the languages that the model translates from and into.
func (m *Model) Languages() model.Languages { return m.rules.Config.Languages }

// TakesTokens reports whether the model has no tokeniser, so that its input must be split into words beforehand.
func (m *Model) TakesTokens() bool { return m.rules.Config.Text.Source == "" }

// Weights returns a copy of the model's weights.
func (m *Model) Weights() model.Weights { return maps.Clone(m.rules.Weights.ByName) }

// Scores lists the scores of the model's features by name, but for the sparse ones.
func (m *Model) Scores() []feature.Score { return m.rules.Scores() }

// IsSparse reports whether a name is that of a feature which only some rules or derivations have.
func (m *Model) IsSparse(name string) bool { return m.rules.IsSparse(name) }

// UnusedWeights returns the names among the weights that are no feature of the model.
func (m *Model) UnusedWeights() []string { return m.rules.UnusedWeights() }

// AddedFeatures returns the features that WithFeatures has added.
func (m *Model) AddedFeatures() []feature.Feature { return m.added }

// IsRanked reports whether the model's folder holds a ranking of its rules for its weights. Without one it starts more slowly.
func (m *Model) IsRanked() bool { return m.rules.IsRanked() }

// SubstitutionWeights returns the weights of soft matching for each part of the
// labels: none without labels, and two for double labels.
func (m *Model) SubstitutionWeights() []feature.SubstitutionWeights {
	if !m.rules.Labeled {
		return []feature.SubstitutionWeights{}
	}
	return (&feature.Substitution{Labels: &m.rules.Labels}).ByPart(m.rules.Weights.ByName)
}
