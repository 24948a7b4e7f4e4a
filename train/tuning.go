package train

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/stage"
	"github.com/stele-mt/stele/train/tune"
)

const tuneStage = "tune"

// Tuned is the outcome of tuning.
type Tuned = tune.Result

// Dev is a set to tune on, as tokens joined by spaces.
type Dev struct {
	Source     []string
	References [][]string // each a translation of the whole set
	Lines      []int      // where ReadDev found the sentences, from 0
}

// ReadDev reads line-aligned files, and keeps the first most sentences that have
// a source and a reference. The two functions split lines into tokens.
func ReadDev(source string, references []string, most int, splitSource, splitTarget func(string) []string) (Dev, error) {
	sources, err := textio.ReadLines(source)
	if err != nil {
		return Dev{}, err
	}
	targets := make([][]string, len(references))
	for i, path := range references {
		if targets[i], err = textio.ReadLines(path); err != nil {
			return Dev{}, err
		}
		if len(targets[i]) != len(sources) {
			return Dev{}, fmt.Errorf("%s has %d lines but %s has %d: each needs one line for each sentence", source, len(sources), path, len(targets[i]))
		}
	}
	dev := Dev{References: make([][]string, len(references))}
	for n := 0; n < len(sources) && len(dev.Source) < most; n++ {
		words := splitSource(sources[n])
		if len(words) == 0 || !slices.ContainsFunc(targets, func(lines []string) bool { return len(textio.Fields(lines[n])) > 0 }) {
			continue
		}
		dev.Source, dev.Lines = append(dev.Source, strings.Join(words, " ")), append(dev.Lines, n)
		for i, lines := range targets {
			dev.References[i] = append(dev.References[i], strings.Join(splitTarget(lines[n]), " "))
		}
	}
	if len(dev.Source) == 0 {
		return dev, fmt.Errorf("%s has no sentence with a reference to tune on", source)
	}
	return dev, nil
}

// Tuner tunes the weights of an open model.
type Tuner struct {
	// Options go to tune.Run, which is told of progress and of sparse features.
	Options tune.Options
	// Search is for decoding the dev set. Its NBest is DefaultNBest if 0.
	Search   stele.Options
	Progress func(Event)
}

// Run tunes from the model's own weights. It does not change the model.
func (t Tuner) Run(ctx context.Context, m *stele.Model, dev Dev) (Tuned, error) {
	settings := Tuning{Tuner: t.Options.Method, Rounds: t.Options.Rounds, NBest: t.Search.NBest}
	if err := settings.complete(tune.MIRA); err != nil {
		return Tuned{}, err
	}
	t.Options.Rounds, t.Search.NBest = settings.Rounds, settings.NBest
	scorer, initial, listener := m.Scorer(), m.Weights(), Resources{Progress: t.Progress}
	for _, name := range scorer.FeatureNames() {
		initial[name] += 0
	}
	for _, name := range t.Options.Fixed {
		if _, ok := initial[name]; !ok {
			return Tuned{}, fmt.Errorf("the model has no feature %q to fix", name)
		}
	}
	t.Options.Sparse = func(name string) bool {
		return strings.HasSuffix(name, ")") || slices.ContainsFunc(scorer.Grammars, func(g *grammar.Grammar) bool {
			id, ok := g.Features.Find([]byte(name))
			return ok && id >= grammar.DenseFeatures
		})
	}
	t.Options.Progress = func(r tune.Round) {
		listener.note(tuneStage, "round %d: BLEU %.2f, length %.1f%%", r.Number, r.BLEU, r.Length)
	}
	key, err := stage.NewKey("rounds", scorer.Config, dev.Source, t.Search, t.Options.Rounds, t.Options.CheckpointKey)
	if err != nil {
		return Tuned{}, err
	}
	t.Options.CheckpointKey = key.String()
	return tune.Run(ctx, func(ctx context.Context, weights map[string]float64, round int) ([][]tune.Hypothesis, error) {
		search, rounds := t.Search, float64(t.Options.Rounds+1)
		if search.Seed += uint64(round) << 32; round == t.Options.Rounds {
			search.NBest = 1 // nothing is optimised after the last round
		}
		weighed, err := m.WithWeights(weights)
		if err != nil {
			return nil, err
		}
		lists := make([][]tune.Hypothesis, len(dev.Source))
		progress := listener.progress(tuneStage, float64(round)/rounds, float64(round+1)/rounds)
		input := strings.NewReader(strings.Join(dev.Source, "\n") + "\n")
		err = weighed.TranslateStream(ctx, input, "the dev set", search, t.Options.Threads, func(r stele.Result) error {
			lists[r.ID] = hypothesesOf(r)
			progress(float64(r.ID+1) / float64(len(lists)))
			return nil
		})
		return lists, errors.Join(err, weighed.Close())
	}, dev.References, initial, t.Options)
}

func hypothesesOf(r stele.Result) []tune.Hypothesis {
	list := make([]tune.Hypothesis, len(r.Hypotheses))
	for i, h := range r.Hypotheses {
		list[i] = tune.Hypothesis{Text: h.Tokens, Features: make([]tune.Feature, len(h.Features))}
		for k, feature := range h.Features {
			list[i].Features[k] = tune.Feature(feature)
		}
	}
	return list
}

// tuneWeights tunes the model as it stands, from the weights that it has.
func (p *pipeline) tuneWeights(ctx context.Context) error {
	if p.NoTuning {
		return nil
	}
	if p.corpus.DevSource == "" {
		p.note(tuneStage, "the corpus is too small to spare a dev set, so the weights are not tuned")
		return nil
	}
	inputs := []any{p.Config, p.Weights, p.corpus.DevSource, p.corpus.DevTargets, p.Tuning}
	if p.devTrees != nil {
		inputs = append(inputs, p.devTrees)
	}
	tuned, err := do(p, tuneStage, inputs, func() (tuned Tuned, err error) {
		dev, err := p.loadDev()
		if err != nil {
			return tuned, err
		}
		rounds, err := stage.NewKey("rounds", inputs...)
		if err != nil {
			return tuned, err
		}
		tuner := Tuner{
			Options: tune.Options{Method: p.Tuner, Rounds: p.Rounds, Seed: p.Seed, Threads: p.Threads, Checkpoint: p.store.Path(rounds.String())},
			Search:  p.Options(p.Seed), Progress: p.Progress,
		}
		tuner.Search.NBest, tuner.Search.SourceTrees = p.NBest, p.devTrees
		err = p.Use(func(m *stele.Model) (err error) {
			tuned, err = tuner.Run(ctx, m, dev)
			return err
		})
		if err != nil {
			return tuned, err
		}
		return tuned, os.RemoveAll(tuner.Options.Checkpoint)
	})
	p.Weights, p.Report.Tuned = model.Weights(tuned.Weights), &tuned
	return err
}

func (p *pipeline) loadDev() (dev Dev, err error) {
	dev.References = make([][]string, len(p.corpus.DevTargets))
	for i, file := range p.corpus.DevTargets {
		if dev.References[i], err = p.store.ReadLines(file); err != nil {
			return dev, err
		}
	}
	dev.Source, err = p.store.ReadLines(p.corpus.DevSource)
	return dev, err
}
