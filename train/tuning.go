package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/eval"
	"github.com/stele-mt/stele/internal/stage"
	"github.com/stele-mt/stele/train/tune"
)

const tuneStage = "tune"

// Tuned is the outcome of tuning.
type Tuned = tune.Result

// Tuner tunes the weights of an open model.
type Tuner struct {
	// Options go to tune.Run, which is told of progress and of sparse features.
	// A character model is tuned on words, and by default for their accuracy.
	Options tune.Options
	// Search is for decoding the dev set. Its NBest is DefaultNBest if 0.
	Search   stele.Options
	Progress func(Event)
	// Cluster decodes the dev set as shards.
	Cluster Cluster
}

// Run tunes from the model's own weights, on a set of tokens. It does not change the model.
func (t Tuner) Run(ctx context.Context, m *stele.Model, dev Set) (Tuned, error) {
	settings := Tuning{Tuner: t.Options.Method, Rounds: t.Options.Rounds, NBest: t.Search.NBest}
	if err := errors.Join(settings.complete(), t.Cluster.Check()); err != nil {
		return Tuned{}, err
	}
	t.Options.Rounds, t.Search.NBest, t.Search.Tokenized = settings.Rounds, settings.NBest, true
	t.Search.IgnoreLearnt = true // the dev set may be among the learnt pairs
	config, initial, listener := m.Config(), m.Weights(), Resources{Threads: t.Options.Threads, Cluster: t.Cluster, Progress: t.Progress}
	units := map[string]float64{}
	for _, score := range m.Scores() {
		units[score.Name] = score.Unit
		if !score.Optional {
			initial[score.Name] += 0
		}
	}
	for _, name := range t.Options.Fixed {
		if _, ok := initial[name]; !ok {
			return Tuned{}, fmt.Errorf("the model has no feature %q to fix", name)
		}
	}
	t.Options.Sparse = m.IsSparse
	t.Options.Unit = func(name string) float64 { return cmp.Or(units[name], 1) }
	t.Options.LengthFeature = config.WordPenalty.Feature
	references := dev.References
	if seen := config.SeenWords; seen != nil {
		t.Options.Metric, t.Options.Fixed = cmp.Or(t.Options.Metric, eval.Accuracy), append(slices.Clip(t.Options.Fixed), seen.Feature)
		references = spellReferences(references, seen)
	}
	t.Options.Metric = cmp.Or(t.Options.Metric, eval.BLEU)
	t.Options.Progress = func(r tune.Round) {
		listener.note(tuneStage, "round %d: %s %.2f, length %.1f%%", r.Number, t.Options.Metric.Title(), r.Score, r.Length)
	}
	key, err := stage.NewKey("rounds", config, dev.Source, t.Search, t.Options.Rounds, t.Options.CheckpointKey)
	if err != nil {
		return Tuned{}, err
	}
	t.Options.CheckpointKey = key.String()
	return tune.Run(ctx, func(ctx context.Context, weights map[string]float64, round int) ([][]tune.Hypothesis, error) {
		search, rounds := t.Search, float64(t.Options.Rounds+1)
		if search.Seed += uint64(round) << 32; round == t.Options.Rounds {
			search.NBest = 1 // nothing is optimised after the last round
		}
		spec := tuneSpec{modelSpec{m.Dir(), config, weights}, search, dev.Source}
		lists, err := spec.run(ctx, m, listener, listener.progress(tuneStage, float64(round)/rounds, float64(round+1)/rounds))
		if config.SeenWords != nil {
			spellLists(lists, config.SeenWords)
		}
		return lists, err
	}, references, initial, t.Options)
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
	if p.Report.Tuned == nil { // a second tuning goes on from the first
		if err := p.addInitialWeights(p.store.Dir); err != nil {
			return err
		}
		maps.Copy(p.Weights, p.given)
	}
	if len(p.rehearsed) > 0 {
		p.adopt(p.rehearsed[len(p.tunings)])
		return nil
	}
	if p.NoTuning {
		return nil
	}
	if p.corpus.DevSource == "" {
		p.note(tuneStage, "%s to spare a dev set, so the weights are not tuned", whyNoDev(p.corpus.Summary.Pairs))
		return nil
	}
	settings := p.Tuning
	if p.Tuner == tune.Risk && !p.Shuffle {
		settings.Seed = 0 // nothing is drawn, so all seeds share one result
	}
	inputs := []any{p.Config, p.Weights, p.corpus.DevSource, p.corpus.DevTargets, settings}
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
			Search:  p.Options(p.Seed), Progress: p.Progress, Cluster: p.Cluster,
		}
		tuner.Search.NBest, tuner.Search.SourceTrees = p.NBest, p.devTrees
		err = p.Use(func(m *stele.Model) (err error) {
			for _, name := range m.UnusedWeights() {
				if _, ok := p.given[name]; ok {
					p.note(tuneStage, "warning: %s names %s, which is no feature of this model", p.InitialWeights, name)
				}
			}
			tuned, err = tuner.Run(ctx, m, dev)
			return err
		})
		if err != nil {
			return tuned, err
		}
		return tuned, os.RemoveAll(tuner.Options.Checkpoint)
	})
	p.adopt(tuned)
	return err
}

func (p *pipeline) adopt(tuned Tuned) {
	p.Weights, p.Report.Tuned, p.tunings = maps.Clone(tuned.Weights), &tuned, append(p.tunings, tuned)
}
