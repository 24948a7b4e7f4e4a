package train

import (
	"context"
	"fmt"
	"io"

	"github.com/stele-mt/stele/internal/unknown"
	"github.com/stele-mt/stele/lm/estimate"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/internal/guesser"
)

// What a model does with a word that has no rule.
const (
	GuessUnknown = "guess"
	CopyUnknown  = "copy"
)

const (
	lexiconStage  = "lexicon"
	spellingOrder = 4
)

func (j *Job) checkUnknownWords() error {
	if j.UnknownWords != "" && j.UnknownWords != GuessUnknown && j.UnknownWords != CopyUnknown {
		return fmt.Errorf("--unknown-words is %s or %s, not %q", GuessUnknown, CopyUnknown, j.UnknownWords)
	}
	return nil
}

// addGuesser adds what the decoder guesses the translations of unknown words from.
func (p *pipeline) addGuesser(ctx context.Context) error {
	if p.UnknownWords == CopyUnknown || p.UnknownWords == "" && (p.Characters != "" || p.System == model.HRSCFG) {
		return nil
	}
	files, err := do(p, lexiconStage, []any{p.corpus.Training, p.links}, func() (model.UnknownWords, error) { return p.learnGuesser(ctx) })
	p.Config.UnknownWords = &files
	return err
}

func (p *pipeline) learnGuesser(ctx context.Context) (files model.UnknownWords, err error) {
	text, err := p.loadAligned()
	if err != nil {
		return files, err
	}
	entries := guesser.Lexicon(text)
	script, spelled, err := guesser.Mine(ctx, entries, text.Target)
	if err != nil {
		return files, err
	}
	files.Lexicon, err = p.store.Draft().Add("lexicon", func(w io.Writer) error { return unknown.WriteLexicon(w, entries, script) })
	if err != nil || spelled == nil {
		return files, err
	}
	p.note(lexiconStage, "%d linked words are spelled alike in the two scripts, and teach how to spell others", spelled.Len())
	estimated, err := estimate.New(ctx, spelled, spelled.Vocabulary.All(), estimate.Options{Order: spellingOrder, Quantize: true, Threads: p.Threads})
	if err != nil {
		return files, err
	}
	files.Spelling, err = p.store.Draft().Add("spelling", func(w io.Writer) error { return estimated.WriteBinary(ctx, w) })
	return files, err
}
