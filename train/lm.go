package train

import (
	"context"
	"io"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/lm/estimate"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/corpus"
)

const lmStage = "lm"

type lmFiles struct {
	Files  []string
	NGrams int
}

func (p *pipeline) addLanguageModels(ctx context.Context) error {
	given, err := p.store.Fingerprints(p.LMs...)
	if err != nil {
		return err
	}
	inputs, work := []any{given}, func() (lmFiles, error) { return convertLMs(ctx, p.store.Draft(), p.LMs) }
	if len(given) == 0 {
		texts, err := p.store.Fingerprints(p.LMTexts...)
		if err != nil {
			return err
		}
		inputs, work = []any{p.corpus.Training.Target, p.LanguageModel}, func() (lmFiles, error) { return p.estimateLM(ctx) }
		if len(texts) > 0 {
			inputs = append(inputs, texts, p.corpus.Text.Target, p.corpus.Held.Targets)
		}
	}
	lms, err := do(p, lmStage, inputs, work)
	p.addLMs(lms.Files)
	p.Report.NGrams = lms.NGrams
	return err
}

func convertLMs(ctx context.Context, draft *model.Draft, paths []string) (lms lmFiles, err error) {
	for _, path := range paths {
		file, err := compile.AddLM(ctx, draft, path)
		if err != nil {
			return lms, err
		}
		lms.Files = append(lms.Files, file)
	}
	return lms, nil
}

func (p *pipeline) estimateLM(ctx context.Context) (lms lmFiles, err error) {
	text, err := p.lmText(ctx)
	if err != nil {
		return lms, err
	}
	estimated, err := estimate.New(ctx, text, text.Vocabulary.All(), estimate.Options{Order: p.LMOrder, Prune: p.LMPrune, Threads: p.Threads})
	if err != nil {
		return lms, err
	}
	for _, order := range estimated.Orders {
		lms.NGrams += order.NGrams
	}
	file, err := p.store.Draft().Add("lm", func(w io.Writer) error { return estimated.WriteBinary(ctx, w) })
	lms.Files = []string{file}
	return lms, err
}

// lmText returns the target side and the extra text, less empty lines and held-out sentences.
func (p *pipeline) lmText(ctx context.Context) (*corpus.Text, error) {
	text := corpus.NewText()
	add := func(words []string) {
		if len(words) > 0 {
			text.Add(words)
		}
	}
	lines, err := p.store.ReadLines(p.corpus.Training.Target)
	if err != nil {
		return nil, err
	}
	for _, line := range lines {
		add(textio.Fields(line))
	}
	if len(p.LMTexts) == 0 {
		return text, nil
	}
	split, err := p.splitter(p.corpus.Text, TargetSide)
	if err != nil {
		return nil, err
	}
	held := map[uint64]bool{}
	for _, print := range p.corpus.Held.Targets {
		held[print] = true
	}
	for _, path := range p.LMTexts {
		lines, err := textio.OpenLines(path)
		if err != nil {
			return nil, err
		}
		for ctx.Err() == nil && lines.Next() {
			if line := lines.Text(); len(held) == 0 || !held[wording(line)] {
				add(split(line))
			}
		}
		if lines.Close(); lines.Err() != nil {
			return nil, lines.Err()
		}
	}
	return text, ctx.Err()
}
