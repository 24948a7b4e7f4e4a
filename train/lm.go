package train

import (
	"cmp"
	"context"
	"io"
	"slices"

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
	// Memory is the limit under which the model was made, if that changed it.
	Memory int64 `json:",omitempty"`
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
		inputs, work = []any{p.corpus.Training.Target, p.LanguageModel, p.Prune}, func() (lmFiles, error) { return p.estimateLM(ctx) }
		if len(texts) > 0 {
			inputs = append(inputs, texts, p.corpus.Text.Target, p.corpus.Held.Targets)
		}
	}
	lms, err := do(p, lmStage, inputs, work)
	if err == nil && lms.Memory != 0 && lms.Memory != p.Memory {
		lms, err = do(p, lmStage, append(inputs, p.Memory), work)
	}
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

// lmOptions returns the settings of an n-gram model. Unless the job keeps everything,
// the model is quantised and, if it is large and has no thresholds of its own, pruned.
func (p *pipeline) lmOptions(order int, thresholds []int) estimate.Options {
	compact := p.Prune != PruneNone
	options := estimate.Options{Order: order, Prune: thresholds, Quantize: compact, Memory: p.Memory, Threads: p.Threads}
	if compact && len(thresholds) == 0 {
		options.Target = estimate.DefaultTarget
	}
	return options
}

func (p *pipeline) estimateLM(ctx context.Context) (lms lmFiles, err error) {
	text, err := p.lmText(ctx)
	if err != nil {
		return lms, err
	}
	estimated, err := estimate.New(ctx, text, text.Vocabulary.All(), p.lmOptions(p.LMOrder, p.LMPrune))
	if err != nil {
		return lms, err
	}
	if estimated.PrunedToFit {
		lms.Memory = p.Memory
	}
	if estimated.PrunedToFit || len(p.LMPrune) == 0 && slices.Max(estimated.Thresholds()) > 0 {
		p.note(lmStage, "%s", estimated.PruningNote())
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
	err := eachLMLine(ctx, p.store.Path(p.corpus.Training.Target), func(line string) { add(textio.Fields(line)) })
	if err != nil {
		return nil, err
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
		err := eachLMLine(ctx, path, func(line string) {
			if len(held) == 0 || !held[wording(line)] {
				add(split(line))
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return text, nil
}

func eachLMLine(ctx context.Context, path string, visit func(line string)) error {
	lines, err := textio.OpenLines(path)
	if err != nil {
		return err
	}
	defer lines.Close()
	for ctx.Err() == nil && lines.Next() {
		visit(lines.Text())
	}
	return cmp.Or(lines.Err(), ctx.Err())
}
