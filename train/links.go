package train

import (
	"bufio"
	"context"

	"github.com/stele-mt/stele/train/align"
	"github.com/stele-mt/stele/train/corpus"
)

const alignStage = "align"

func (p *pipeline) alignWords(ctx context.Context) error {
	given, err := p.store.Fingerprints(p.Alignment)
	if err != nil {
		return err
	}
	p.links, err = do(p, alignStage, []any{p.corpus.Training, p.corpus.Ties, given}, func() (string, error) {
		if err := p.checkDiskForTraining(); err != nil {
			return "", err
		}
		text, err := p.load(p.corpus.Training)
		if err != nil {
			return "", err
		}
		if p.Alignment != "" {
			err = text.ReadLinks(p.Alignment)
		} else {
			err = p.learnLinks(ctx, text)
		}
		if err == nil {
			err = p.tieLinks(text)
		}
		if err != nil {
			return "", err
		}
		return p.store.Write("links", func(w *bufio.Writer) error { return corpus.WriteLinks(w, text.Links) })
	})
	return err
}

func (p *pipeline) learnLinks(ctx context.Context, text *corpus.Parallel) error {
	const training = 0.85 // of the stage's time
	options := align.DefaultOptions()
	options.Threads, options.Progress = p.Threads, p.progress(alignStage, 0, training)
	options.Memory, options.TempDir = p.Memory/2, p.store.Dir // the other half is for the corpus
	aligner, err := align.Train(ctx, text, options)
	if err != nil {
		return err
	}
	options.Progress = p.progress(alignStage, training, 1)
	text.Links, err = aligner.Align(ctx, text, options)
	return err
}
