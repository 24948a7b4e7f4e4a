package feature

import (
	"github.com/stele-mt/stele/internal/sequence"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
)

// NewClassLM returns the rescoring feature of an n-gram model over the classes of the
// output words. There are few classes, so it sees further back than a model of words can.
func NewClassLM(config *model.SequenceModel, m *lm.Model, target *sequence.Classes) Feature {
	return &sequenceModel{
		config: config, model: m, target: targetUnits{classes: target},
		scores:     []Score{logScore(config.Feature, 0.2)},
		newSpeller: func() sequence.Speller { return sequence.Words{} },
	}
}
