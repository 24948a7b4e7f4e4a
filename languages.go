package stele

import "github.com/stele-mt/stele/model"

// Languages returns the codes of the languages that the model translates from and into.
func (m *Model) Languages() model.Languages { return m.scorer.Config.Languages }
