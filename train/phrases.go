package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/extract"
	"github.com/stele-mt/stele/train/internal/chunk"
	"github.com/stele-mt/stele/train/label"
)

// The longest phrases of the phrase and chunk systems, by default.
const (
	DefaultMaxPhrase          = 7
	DefaultMaxCharacterPhrase = 10
)

// Order says how the phrase and chunk systems may reorder.
type Order struct {
	// DistortionLimit is as in model.Phrases. It defaults to
	// model.DefaultDistortionLimit, or to 0 from characters to characters.
	DistortionLimit *int `toml:"distortion-limit,omitempty"`
	// NoReorderingModel leaves out lexicalised reordering, as a limit of 0 does.
	NoReorderingModel bool `toml:"no-reordering-model,omitempty"`
}

// defaultSystem is the phrase system from characters to characters, where little
// moves and a "sentence" is too long for a chart.
func (j *Job) defaultSystem() string {
	if j.Characters == BothSides {
		return model.Phrase
	}
	return Systems()[0]
}

func (j *Job) checkOrder() error {
	if j.Order != (Order{}) && j.System != model.Phrase && j.System != model.Chunk {
		return errors.New("--distortion-limit and --no-reordering-model need --system phrase or chunk")
	}
	return nil
}

func completePhrases(j *Job) error {
	limit, length := model.DefaultDistortionLimit, DefaultMaxPhrase
	if j.Characters == BothSides {
		limit, length = 0, DefaultMaxCharacterPhrase
	}
	j.DistortionLimit, j.MaxPhrase = cmp.Or(j.DistortionLimit, &limit), cmp.Or(j.MaxPhrase, length)
	j.Labels, j.MaxGaps = cmp.Or(j.Labels, label.None), cmp.Or(j.MaxGaps, NoGaps)
	j.MaxSpan = cmp.Or(j.MaxSpan, max(j.MaxPhrase, model.DefaultMaxSpan))
	switch {
	case j.Labels != label.None || j.MaxGaps != NoGaps || j.MinGap != 0:
		return fmt.Errorf("--system %s has no labels and no gaps; --system hiero has both", j.System)
	case *j.DistortionLimit < model.AnyDistortion:
		return fmt.Errorf("--distortion-limit must be at least 0, or %d for none", model.AnyDistortion)
	}
	return j.completeRules(model.Strict)
}

// extractPhrases makes the model a phrase system, and adds its table.
func (p *pipeline) extractPhrases(ctx context.Context) error {
	options := p.extractOptions()
	options.Reordering = *p.DistortionLimit != 0 && !p.NoReorderingModel
	if err := p.addExtracted(ctx, options); err != nil {
		return err
	}
	phrases := model.NewPhraseConfig().Phrases
	phrases.DistortionLimit, phrases.CountFeature = *p.DistortionLimit, "" // the rules have extract.RuleCount
	p.Config.System, p.Config.Glue, p.Config.Phrases = model.Phrase, model.Glue{}, phrases
	if options.Reordering {
		columns := []string{
			extract.ReorderBackMonotone, extract.ReorderBackSwap, extract.ReorderBackDiscontinuous,
			extract.ReorderNextMonotone, extract.ReorderNextSwap, extract.ReorderNextDiscontinuous,
		}
		phrases.Reorderings = []model.Reordering{{Type: model.DefaultReorderingType, Columns: columns}}
	}
	return nil
}

const chunkStage = "chunk"

type chunkScorer struct {
	File               string
	Accuracy, Majority float64
}

// addChunkScorer turns the phrase system into a chunk system.
func (p *pipeline) addChunkScorer(ctx context.Context) error {
	scorer, err := do(p, chunkStage, []any{p.corpus.Training, p.links}, func() (chunkScorer, error) {
		text, err := p.loadAligned()
		if err != nil {
			return chunkScorer{}, err
		}
		trained, err := chunk.Train(ctx, text, chunk.Options{})
		if err != nil {
			return chunkScorer{}, err
		}
		file, err := p.store.Draft().Add("chunks", trained.Write)
		return chunkScorer{file, trained.Accuracy, trained.Majority}, err
	})
	if err != nil {
		return err
	}
	if scorer.Majority > 0 {
		p.note(chunkStage, "%.1f%% of the boundaries are right in the sentences that the scorer did not count; the commoner class has %.1f%%",
			100*scorer.Accuracy, 100*scorer.Majority)
	}
	p.Config.AddChunks(scorer.File)
	return nil
}
