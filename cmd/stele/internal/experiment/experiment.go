// Package experiment trains, tests and compares the systems of a recipe. They
// share one stage.Store, so what they have in common is done once, and an
// experiment resumes. docs/experiments.md describes recipes.
package experiment

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/eval"
	"github.com/stele-mt/stele/internal/stage"
	"github.com/stele-mt/stele/train"
)

// Experiment is a recipe with its test set, ready to run.
type Experiment struct {
	*Recipe
	store   *stage.Store
	test    train.Set
	trees   *stele.Trees // of the test set, if the recipe has them
	input   string       // the store's file of the test set's source
	scorers []*eval.Scorer
}

// outcome is what one system with one seed made of the test set.
type outcome struct {
	Output  string // the store's file
	Tuned   bool
	DevBLEU float64
	Rules   int64
	CPU     time.Duration // of decoding the test set
	Extras  map[string]float64
}

// New reads the test set. The stages are kept in the folder work.
func New(recipe *Recipe, work string) (*Experiment, error) {
	test, err := train.ReadSet(recipe.Test.Source, recipe.Test.Targets)
	if err != nil {
		return nil, err
	}
	if len(test.Source) == 0 {
		return nil, fmt.Errorf("%s has no sentences to test on", recipe.Test.Source)
	}
	trees, err := readTrees(recipe.Test, len(test.Source))
	if err != nil {
		return nil, err
	}
	if most := recipe.Test.Sentences; most > 0 && most < len(test.Source) {
		test.Source = test.Source[:most]
		for i := range test.References {
			test.References[i] = test.References[i][:most]
		}
	}
	e := &Experiment{Recipe: recipe, test: test, trees: trees}
	options := eval.Options{Tokenizer: recipe.Test.Tokenize, Language: recipe.Test.Language, Threads: recipe.Systems[0].Threads}
	for _, metric := range recipe.Metrics {
		scorer, err := eval.NewScorer(metric, test.References, options)
		if err != nil {
			return nil, err
		}
		e.scorers = append(e.scorers, scorer)
	}
	if e.store, err = stage.Open(work); err != nil {
		return nil, err
	}
	e.input, err = e.store.WriteLines("test", test.Source)
	return e, err
}

func readTrees(test Test, sentences int) (*stele.Trees, error) {
	if test.SourceTrees == "" {
		return nil, nil
	}
	trees, err := stele.ReadTrees(test.SourceTrees)
	if err == nil {
		err = trees.CheckCount(sentences)
	}
	if err == nil && test.Sentences > 0 {
		trees.Lines = trees.Lines[:min(test.Sentences, sentences)]
	}
	return trees, err
}

// Run trains and tests the named systems, or all if there are none. It goes
// seed by seed, so that a run which is cut short still fills the table.
func (e *Experiment) Run(ctx context.Context, names []string, progress func(train.Event)) error {
	for _, name := range names {
		if e.find(name) < 0 {
			return fmt.Errorf("the recipe has no system %q", name)
		}
	}
	type run struct {
		System
		key stage.Key
	}
	var runs []run // all keys come first, so that a missing file is known at once
	for _, seed := range e.Seeds {
		for _, s := range e.Systems {
			if s.Seed = seed; len(names) == 0 || slices.Contains(names, s.Name) {
				key, err := e.key(s)
				if err != nil {
					return fmt.Errorf("%s: %w", s.Name, err)
				}
				runs = append(runs, run{s, key})
			}
		}
	}
	for i, r := range runs {
		r.Progress = progress
		tell := func(news string) {
			progress(train.Event{Stage: fmt.Sprintf("[%d/%d] %s, seed %d", i+1, len(runs), r.Name, r.Seed), Note: news})
		}
		result, _, err := stage.Do(e.store, r.key, func() (outcome, error) {
			tell("starting")
			return e.trainAndTest(ctx, r.System)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", r.Name, err)
		}
		output, err := e.store.ReadLines(result.Output)
		if err != nil {
			return err
		}
		score, err := e.scorers[0].Score(ctx, output)
		if err != nil {
			return err
		}
		tell(fmt.Sprintf("test %s %.2f, dev BLEU %.2f", e.Metrics[0].Title(), score, result.DevBLEU))
	}
	return nil
}

// key names the outcome of a system without running any of its stages.
func (e *Experiment) key(s System) (stage.Key, error) {
	for _, path := range s.Paths() {
		prints, err := s.Fingerprints(e.store, *path)
		if err != nil {
			return stage.Key{}, err
		}
		*path = prints[0]
	}
	inputs := []any{s.Job, s.TestSearch, e.input, e.WholeGrammars, strings.Join(e.Columns, " ")}
	if s.SourceTrees != "" {
		inputs = append(inputs, e.trees.Lines)
	}
	if s.SumDerivations != 0 {
		inputs = append(inputs, s.SumDerivations)
	}
	return stage.NewKey("outcome", inputs...)
}

func (e *Experiment) trainAndTest(ctx context.Context, s System) (result outcome, err error) {
	if !e.WholeGrammars {
		s.Filters = append(slices.Clone(s.Filters), e.store.Path(e.input))
	}
	trained, err := train.Build(ctx, s.Job, e.store.Dir)
	if err != nil {
		return result, err
	}
	columns, err := e.extras()
	if err != nil {
		return result, err
	}
	options := s.TestSearch.Options(s.Seed)
	if options.SumDerivations = s.SumDerivations; s.SourceTrees != "" {
		options.SourceTrees = e.trees
	}
	for _, column := range columns {
		if column.ask != nil {
			column.ask(&options)
		}
	}
	results, cost, err := e.decode(ctx, trained, options, s.Resources)
	if err != nil {
		return result, err
	}
	result = outcome{Rules: trained.Report.Rules, CPU: cost.CPU, Extras: map[string]float64{}}
	if tuned := trained.Report.Tuned; tuned != nil {
		result.Tuned, result.DevBLEU = true, tuned.Best.Score
	}
	for _, column := range columns {
		result.Extras[column.title] = column.measure(trained, results)
	}
	output := make([]string, len(results))
	for i := range results {
		output[i] = results[i].Text()
	}
	result.Output, err = e.store.WriteLines("output", output)
	return result, err
}

// decode translates the test set. The cost leaves out opening the model and ranking its rules.
func (e *Experiment) decode(ctx context.Context, trained *train.Trained, options stele.Options, r train.Resources) (results []stele.Result, cost stage.Cost, err error) {
	const name = "test"
	r.Progress(train.Event{Stage: name})
	err = trained.UseRanked(ctx, r.Threads, func(m *stele.Model) (err error) {
		cost, err = stage.Measure(func() error {
			return m.TranslateRange(ctx, e.test.Source, 0, len(e.test.Source), options, r.Threads, func(result stele.Result) error {
				results = append(results, result)
				r.Progress(train.Event{Stage: name, Done: float64(len(results)) / float64(len(e.test.Source))})
				return nil
			})
		})
		return err
	})
	if err == nil {
		r.Progress(train.Event{Stage: name, Done: 1, Cost: new(train.Cost(cost))})
	}
	return results, cost, err
}

// fileName spells a system's name in letters, digits and hyphens.
func fileName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
}
