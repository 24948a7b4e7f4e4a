package train

import (
	"cmp"
	"context"
	"errors"

	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/label"
)

// syntaxSystem trains a model that the decoder runs as model.Hiero.
const syntaxSystem = "syntax"

// A step is one part of a pipeline. It reads what earlier steps left in p, does
// its long work inside do, and leaves its own part of the model in p.
type step func(p *pipeline, ctx context.Context) error

// system is one kind of model that can be trained.
type system struct {
	name string
	// complete fills in the defaults that are the system's own, and refuses what it cannot do.
	complete func(*Job) error
	// steps follow those that read the corpus, align it and make the language model.
	steps []step
}

// systems lists the systems, the default first.
func systems() []system {
	extractAndTune := []step{(*pipeline).checkForcedPairs, (*pipeline).extractGrammar, (*pipeline).tuneWeights, (*pipeline).retrainByForcing}
	return []system{
		{model.Hiero, completeHiero, extractAndTune},
		{syntaxSystem, completeSyntax, extractAndTune},
		{model.Phrase, completePhrases, []step{(*pipeline).extractPhrases, (*pipeline).tuneWeights}},
		{model.Chunk, completePhrases, []step{(*pipeline).extractPhrases, (*pipeline).addChunkScorer, (*pipeline).tuneWeights}},
		{model.HRSCFG, completeHRSCFG, []step{(*pipeline).learnHRSCFG, (*pipeline).tuneWeights}},
	}
}

// Systems returns the names of the systems that can be trained, the default first.
func Systems() []string {
	var names []string
	for _, s := range systems() {
		names = append(names, s.name)
	}
	return names
}

func completeHiero(j *Job) error {
	if j.Match != "" || j.SparseLabels || j.Classes != 0 || j.SizeAware || j.TargetTags+j.TargetTrees != "" {
		j.Labels = cmp.Or(j.Labels, label.Boundary) // these settings are of no use without labels
	}
	j.Labels = cmp.Or(j.Labels, DefaultLabels)
	return j.completeRules(model.Soft)
}

func completeSyntax(j *Job) error {
	if j.Labels = cmp.Or(j.Labels, label.Syntax); j.Labels == label.None {
		return errors.New("--system syntax needs labels; --system hiero has none")
	}
	// Few spans are constituents, so single words must be able to fill a gap.
	j.MinGap = cmp.Or(j.MinGap, 1)
	return j.completeRules(model.Strict)
}
