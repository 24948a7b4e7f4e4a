package stele

import "github.com/stele-mt/stele/model"

// Languages returns the codes of the languages that the model translates from and into.
func (m *Model) Languages() model.Languages { return m.scorer.Config.Languages }

// TakesTokens reports whether the model has no tokeniser, so that its input must be split into words beforehand.
func (m *Model) TakesTokens() bool { return m.scorer.Config.Text.Source == "" }
