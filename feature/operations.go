package feature

import (
	"github.com/stele-mt/stele/internal/sequence"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
)

// NewClassOperations returns the rescoring feature of an operation sequence model over
// word classes. Its operations are split, and it scores target words, source words and jumps apart.
func NewClassOperations(config *model.SequenceModel, m *lm.Model, source, target *sequence.Classes) Feature {
	return &sequenceModel{
		config: config, model: m, source: sourceUnits{classes: source}, target: targetUnits{classes: target},
		scores: []Score{
			sequence.TargetPart: logScore(config.Feature+"Target", 0.22),
			sequence.SourcePart: logScore(config.Feature+"Source", 0.22),
			sequence.JumpPart:   logScore(config.Feature+"Jump", 0.07),
		},
		newSpeller: func() sequence.Speller { return &sequence.Operations{Split: true} },
	}
}

// NewWordOperations returns the rescoring feature of an operation sequence model over words.
func NewWordOperations(config *model.SequenceModel, m *lm.Model) Feature {
	return &sequenceModel{
		config: config, model: m,
		scores:     []Score{logScore(config.Feature, 0.17)},
		newSpeller: func() sequence.Speller { return new(sequence.Operations) },
	}
}
