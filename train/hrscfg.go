package train

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"sync"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/internal/tree"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/hrscfg"
)

// EM holds the settings of the cross-validating EM that trains an HR-SCFG.
type EM struct {
	EMParts      int `toml:"em-parts,omitempty"`
	EMIterations int `toml:"em-iterations,omitempty"`
	// MinCount is the expected count that a structural rule needs in the last iteration.
	MinCount float64 `toml:"min-count,omitempty"`
}

func (j *Job) checkEM() error {
	if j.System != model.HRSCFG && (j.EM != EM{} || j.SourceTrees+j.DevSourceTrees != "") {
		return errors.New("--source-trees, --dev-source-trees, --em-parts, --em-iterations and --min-count need --system hr-scfg")
	}
	return nil
}

func completeHRSCFG(j *Job) error {
	j.EMParts, j.EMIterations = cmp.Or(j.EMParts, hrscfg.DefaultParts), cmp.Or(j.EMIterations, hrscfg.DefaultIterations)
	j.MinCount, j.MaxSpan = cmp.Or(j.MinCount, hrscfg.DefaultMinCount), cmp.Or(j.MaxSpan, stele.Unlimited)
	switch {
	case j.Rules != Rules{} && j.Rules != Rules{Prune: PruneNone} || j.MaxSpan != stele.Unlimited || j.TargetTrees+j.TargetTags != "":
		return errors.New("--system hr-scfg has rules of its own, labelled by --source-trees: it takes no settings for extraction, pruning, labels, matching or spans")
	case j.EMParts < 2 || j.EMIterations < 1 || !(j.MinCount > 0):
		return errors.New("--em-parts must be at least 2, --em-iterations at least 1, and --min-count above 0")
	case j.DevSourceTrees != "" && (j.SourceTrees == "" || j.DevSource == ""):
		return errors.New("--dev-source-trees needs --source-trees and --dev-source")
	case j.DevSourceTrees == "" && j.SourceTrees != "" && j.DevSource != "" && !j.NoTuning:
		return errors.New("with --source-trees, the dev set needs trees too: give --dev-source-trees, or leave out the dev set to have one held out")
	}
	return nil
}

const emStage = "em"

// estimated is the result of an iteration of EM.
type estimated struct {
	Counts         string // a file of float64 values
	Rules          int
	LogLikelihoods []float64 // of this iteration and those before it
	Skips          []corpus.Skip
}

// learnHRSCFG makes the model an HR-SCFG, and adds its two grammars.
func (p *pipeline) learnHRSCFG(ctx context.Context) error {
	trees, err := p.store.Fingerprints(p.SourceTrees)
	if err != nil {
		return err
	}
	if err := p.findDevTrees(); err != nil {
		return err
	}
	input, err := p.filterInput()
	if err != nil {
		return err
	}
	trainer := sync.OnceValues(func() (*hrscfg.Trainer, error) { return p.newTrainer(ctx) })
	inputs := []any{p.corpus.Training, p.links, trees, p.EMParts}
	e, err := do(p, emStage, []any{inputs, p.EMIterations}, func() (e estimated, err error) {
		for iteration := 0; iteration < p.EMIterations && err == nil; iteration++ {
			last := e
			e, err = checkpoint(p, "iteration", []any{inputs, iteration}, func() (estimated, error) { return p.iterate(ctx, trainer, last) })
		}
		return e, err
	})
	if err != nil {
		return err
	}
	p.noteSkips(emStage, e.Skips)
	p.note(emStage, "the cross-validated log likelihood went from %.0f to %.0f; skipped pairs: %d",
		e.LogLikelihoods[0], e.LogLikelihoods[len(e.LogLikelihoods)-1], len(e.Skips))
	scores := hrscfg.Scores(p.Prune != PruneNone)
	files, err := do(p, extractStage, []any{inputs, e.Counts, p.MinCount, input, p.storage().Step, scores}, func() ([2]grammarFile, error) {
		return p.compileHRSCFG(ctx, trainer, e, input)
	})
	if err != nil {
		return err
	}
	p.note(extractStage, "%d structural rules are in two parts or more; the grammar has %d start and binary rules, and %d emissions", e.Rules, files[0].Rules, files[1].Rules)
	p.Config.MakeHRSCFG()
	for _, g := range files {
		p.Config.Grammars, p.Report.Rules = append(p.Config.Grammars, model.Grammar{File: g.File}), p.Report.Rules+g.Rules
	}
	p.addScores(scores)
	return nil
}

// findDevTrees finds the trees that tuning decodes with, and checks them now rather than after EM.
func (p *pipeline) findDevTrees() (err error) {
	if p.SourceTrees == "" || p.NoTuning || p.corpus.DevSource == "" {
		return nil
	}
	dev := Set{Lines: p.corpus.Held.Pairs}
	if p.DevSource != "" {
		split, err := p.splitter(p.corpus.Text, SourceSide)
		if err != nil {
			return err
		}
		if dev, err = ReadDev(p.DevSource, p.DevTargets, p.TuneSentences, split, textio.Fields); err != nil {
			return err
		}
	} else if dev.Source, err = p.store.ReadLines(p.corpus.DevSource); err != nil {
		return err
	}
	p.devTrees, err = dev.ReadTrees(cmp.Or(p.DevSourceTrees, p.SourceTrees), p.DevSource)
	return err
}

func (p *pipeline) newTrainer(ctx context.Context) (*hrscfg.Trainer, error) {
	text, err := p.loadAligned()
	if err != nil {
		return nil, err
	}
	options := hrscfg.Options{Parts: p.EMParts, Threads: p.Threads}
	if p.SourceTrees != "" {
		whole, err := p.loadText(p.corpus.Whole.Source)
		if err != nil {
			return nil, err
		}
		parser := &tree.Parser{IgnoreCase: true}
		options.TreeLabels = &parser.Labels
		options.Trees, err = parser.ReadTrees(ctx, p.SourceTrees, tree.Sentences{Count: whole.Len(), Sentence: whole.Sentence, Vocabulary: whole.Vocabulary})
		if err != nil {
			return nil, err
		}
	}
	return hrscfg.New(ctx, text, options)
}

// resume returns the trainer, and the counts of an iteration or else those to start from.
func (p *pipeline) resume(trainer func() (*hrscfg.Trainer, error), e estimated) (*hrscfg.Trainer, hrscfg.Counts, error) {
	t, err := trainer()
	if err != nil {
		return nil, nil, err
	}
	counts := t.Uniform()
	if e.Counts == "" {
		return t, counts, nil
	}
	data, err := os.ReadFile(p.store.Path(e.Counts))
	if err == nil {
		_, err = binary.Decode(data, binary.LittleEndian, []float64(counts))
	}
	return t, counts, err
}

func (p *pipeline) iterate(ctx context.Context, trainer func() (*hrscfg.Trainer, error), last estimated) (estimated, error) {
	t, counts, err := p.resume(trainer, last)
	if err != nil {
		return estimated{}, err
	}
	done, all := float64(len(last.LogLikelihoods)), float64(p.EMIterations)
	expected, err := t.Iterate(ctx, counts, p.progress(emStage, done/all, (done+1)/all))
	if err != nil {
		return estimated{}, err
	}
	e := estimated{Rules: len(counts), LogLikelihoods: append(last.LogLikelihoods, expected.LogLikelihood), Skips: expected.Skips}
	p.note(emStage, "iteration %d: log likelihood %.0f", len(e.LogLikelihoods), expected.LogLikelihood)
	e.Counts, err = p.store.Write("counts", func(w *bufio.Writer) error { return binary.Write(w, binary.LittleEndian, []float64(expected.Counts)) })
	return e, err
}

func (p *pipeline) compileHRSCFG(ctx context.Context, trainer func() (*hrscfg.Trainer, error), e estimated, input []string) (files [2]grammarFile, err error) {
	t, counts, err := p.resume(trainer, e)
	if err != nil {
		return files, err
	}
	g, err := t.Grammar(counts, p.MinCount)
	if err != nil {
		return files, err
	}
	if files[0], err = p.addCounted(ctx, g.Structure); err != nil {
		return files, err
	}
	options := p.withResources(extraction{text: t.Text(), input: input, scratch: p.store.Dir})
	options.Indicators = p.Prune != PruneNone
	files[1], err = p.addCounted(ctx, func(add func(*grammar.Rule) error) (*grammar.Names, error) { return g.Phrases(ctx, options, add) })
	return files, err
}
