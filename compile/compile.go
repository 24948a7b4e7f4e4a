// Package compile turns rule tables, language models and weights into a model
// folder. It sorts on disk, and holds only a few bytes for each source side.
package compile

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/fault"
	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
)

// DefaultMemory is how many bytes of rules are sorted at a time.
const DefaultMemory = 500_000_000

// Options control how rules are compiled.
type Options struct {
	// Filter, unless nil, holds the only sentences that the model has to translate.
	Filter [][]string
	// Quantize rounds the scores of rules and language models, which makes the model smaller.
	// Step is as in grammar.Writer.
	Quantize bool
	Step     float32
	// Memory is in bytes; 0 is DefaultMemory.
	Memory int64
	// Threads is the number to use; 0 is all cores.
	Threads int
	// Note, if set, is told news for the user.
	Note func(string)
}

func (o Options) memory() int64 {
	if o.Memory > 0 {
		return o.Memory
	}
	return DefaultMemory
}

// Sources are the files that a model is compiled from.
type Sources struct {
	Tables []Table
	// LMs are ARPA files, or binary ones from package lm.
	LMs []string
	// LMEntries, unless nil, describe the LMs. One with no Feature gets the default names.
	LMEntries []model.LM
	// FlatUnknown lists the LMs, by their places, that lm.ConvertFlatUnknown converts.
	FlatUnknown []int
	// Operations are the files of the configuration's OperationModels, of the same kinds as LMs.
	Operations []string
	Weights    model.Weights
}

// Model compiles sources into the folder out, under a configuration that has
// no grammar or LM yet, such as model.NewConfig's. If it fails, out is as it was.
func Model(ctx context.Context, sources Sources, config model.Config, out string, options Options) error {
	// Fail on a mistyped path now, not after the rules are compiled.
	for _, path := range slices.Concat(sources.LMs, sources.Operations) {
		if _, err := os.Stat(path); err != nil {
			return err
		}
	}
	config, err := sources.Describe(config)
	if err != nil {
		return err
	}
	draft, err := model.Begin(out)
	if err != nil {
		return err
	}
	defer draft.Discard()
	draft.Note = options.Note
	if err := sources.addTo(ctx, draft, &config, options); err != nil {
		return err
	}
	return Commit(ctx, draft, config, sources.Weights, options.Threads)
}

// addTo adds the tables and, on another thread if there is one, the LMs. It names their files in config.
func (s *Sources) addTo(ctx context.Context, draft *model.Draft, config *model.Config, options Options) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel.Threads(options.Threads))
	addTables := func() (err error) {
		for i := 0; i < len(s.Tables) && err == nil; i++ {
			table := s.Tables[i]
			table.Factors = config.Factors
			config.Grammars[i].File, err = AddTable(ctx, draft, table, options)
		}
		return err
	}
	addLMs := func() (err error) {
		for i := 0; i < len(s.LMs) && err == nil; i++ {
			if err = ctx.Err(); err == nil {
				config.LMs[i].File, err = s.addLM(ctx, draft, i, options.Quantize)
			}
		}
		for i := 0; i < len(s.Operations) && err == nil; i++ {
			config.Phrases.Operations[i].File, err = addLM(ctx, draft, s.Operations[i], options.Quantize)
		}
		return err
	}
	group.Go(func() error { return fault.Guard(addTables) })
	group.Go(func() error { return fault.Guard(addLMs) })
	return group.Wait()
}

// Describe returns config with the sources added, as yet without their files, and checks that they fit together.
func (s *Sources) Describe(config model.Config) (model.Config, error) {
	if config.Phrases != nil {
		config.Phrases = new(*config.Phrases)
		config.Phrases.Operations = slices.Clone(config.Phrases.Operations)
	}
	if models := len(config.OperationModels()); models != len(s.Operations) {
		return config, fmt.Errorf("there are %d files for %d operation sequence models", len(s.Operations), models)
	}
	for _, table := range s.Tables {
		config.Grammars = append(config.Grammars, table.Entry(""))
		for _, r := range table.Reorderings {
			if config.Phrases == nil || table.Dialect != grammar.MosesPhrase {
				return config, fmt.Errorf("%s: a reordering table is only for a phrase-based model", r.Path)
			}
			reordering, err := model.NewReordering(r.Name, r.Type)
			if err != nil {
				return config, err
			}
			if known := config.Phrases.Reorderings; !slices.ContainsFunc(known, func(k model.Reordering) bool { return slices.Equal(k.Columns, reordering.Columns) }) {
				config.Phrases.Reorderings = append(slices.Clip(known), reordering)
			}
		}
	}
	for i := range s.LMs {
		if config.AddLM(""); i < len(s.LMEntries) && s.LMEntries[i].Feature != "" {
			config.LMs[i] = s.LMEntries[i]
		} else if i < len(s.LMEntries) {
			config.LMs[i].Factor = s.LMEntries[i].Factor
		}
	}
	return config, config.ValidateFactors()
}

// AddLM adds a language model to draft, with its exact scores, and returns its file's
// name. The model is an ARPA file, or a binary file of KenLM or Stele.
func AddLM(ctx context.Context, draft *model.Draft, path string) (string, error) {
	return addLM(ctx, draft, path, false)
}

func (s *Sources) addLM(ctx context.Context, draft *model.Draft, place int, quantize bool) (string, error) {
	if !slices.Contains(s.FlatUnknown, place) {
		return addLM(ctx, draft, s.LMs[place], quantize)
	}
	return draft.Add("lm", func(w io.Writer) error { return lm.ConvertFlatUnknown(ctx, s.LMs[place], w, quantize) })
}

func addLM(ctx context.Context, draft *model.Draft, path string, quantize bool) (string, error) {
	return draft.Add("lm", func(w io.Writer) error { return lm.Convert(ctx, path, w, quantize) })
}

// Commit ranks the rules of config's grammars under the weights, and then makes
// draft's folder hold the model.
func Commit(ctx context.Context, draft *model.Draft, config model.Config, weights model.Weights, threads int) error {
	rankings, err := rules.StoreRankings(ctx, draft, config, weights, threads)
	if err != nil {
		return err
	}
	return draft.Commit(config, weights, rankings...)
}

// Reweigh gives the model in dir new weights, or with nil keeps those that it
// has, and stores the ranking of its rules under them.
func Reweigh(ctx context.Context, dir string, weights model.Weights, threads int) error {
	revision, err := model.Edit(dir)
	if err != nil {
		return err
	}
	defer revision.Discard()
	return CommitWeights(ctx, revision, weights, threads)
}

// CommitWeights is Reweigh for a model that the caller has locked.
func CommitWeights(ctx context.Context, revision *model.Revision, weights model.Weights, threads int) error {
	if err := revision.Check(weights); err != nil {
		return err
	}
	ranked := weights
	if weights == nil {
		ranked = revision.Weights
	}
	rankings, err := rules.StoreRankings(ctx, revision.Draft, revision.Config, ranked, threads)
	if err != nil {
		return err
	}
	return revision.CommitWeights(weights, rankings...)
}
