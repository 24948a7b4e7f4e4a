// Package train turns parallel text into a tuned model. Its subpackages are the
// stages; it runs them in order and keeps their results in a stage.Store, so an
// interrupted job resumes and a changed one redoes only what changed. The model
// depends on the Job, but not on its Resources or on interruptions.
//
// A system is a line in systems.go: its defaults, and a list of steps.
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/atomicfile"
	"github.com/stele-mt/stele/internal/stage"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/corpus"
)

// Event tells how a job is getting on.
type Event struct {
	Stage string
	Done  float64 // the fraction of the stage, from 0
	// Note, if not empty, is news for the user, and Done is unset.
	Note string
	// Cost is set when the stage has ended.
	Cost *stage.Cost
}

// Timing is the cost of one stage.
type Timing struct {
	Stage string
	stage.Cost
}

// Report describes a trained system.
type Report struct {
	Corpus CorpusSummary
	Rules  int64
	NGrams int   // in the estimated language model
	Bytes  int64 // of the model's files, once it is written
	// Tuned is nil if the weights are the initial ones.
	Tuned  *Tuned
	Stages []Timing
}

// Trained is a model whose files are in a store.
type Trained struct {
	Config  model.Config
	Weights model.Weights
	Report  Report
	store   *stage.Store
}

// pipeline is a job under way.
type pipeline struct {
	Job
	Trained
	given    model.Weights // the job's InitialWeights
	corpus   corpusFiles
	links    string       // the file of word links
	devTrees *stele.Trees // of an HR-SCFG
}

// Train makes the folder out hold the job's model. Until it succeeds, out holds
// its previous model. Stages are kept in the folder work, which other jobs may
// share, or if that is empty inside out, where only the latest stay.
func Train(ctx context.Context, job Job, out, work string) (Report, error) {
	job, err := job.Complete()
	if err != nil {
		return Report{}, err
	}
	own := filepath.Join(out, model.WorkDir)
	if work = filepath.Clean(cmp.Or(work, own)); work != own && isWithin(work, out) {
		return Report{}, fmt.Errorf("the work folder %s must be outside the model", work)
	}
	draft, err := model.Begin(out)
	if err != nil {
		return Report{}, err
	}
	defer draft.Discard()
	store, err := stage.Open(work)
	if err != nil {
		return Report{}, err
	}
	if work == own {
		defer func() { _ = os.Remove(own) }() // only if no stage has finished
		if err := store.Remove(func(name string) bool { return strings.HasPrefix(name, atomicfile.TempPrefix) }); err != nil {
			return Report{}, err
		}
	}
	trained, err := Build(ctx, job, store)
	if err != nil {
		return Report{}, err
	}
	for _, file := range trained.Config.Files() {
		if err := draft.AddLink(work, file); err != nil {
			return Report{}, err
		}
	}
	p := pipeline{Job: job, Trained: *trained}
	if err := p.commit(ctx, draft); err != nil || work != own {
		return p.Report, err
	}
	return p.Report, store.Prune()
}

func isWithin(path, dir string) bool {
	path, pathErr := filepath.Abs(path)
	dir, dirErr := filepath.Abs(dir)
	relative, err := filepath.Rel(dir, path)
	return errors.Join(pathErr, dirErr, err) == nil && filepath.IsLocal(relative)
}

// Build runs the job's stages, but for those that store already holds.
func Build(ctx context.Context, job Job, store *stage.Store) (*Trained, error) {
	job, err := job.Complete()
	if err != nil {
		return nil, err
	}
	// Fail on a mistyped path now, not after an hour.
	for _, path := range job.Paths() {
		if _, err := store.Fingerprints(*path); err != nil {
			return nil, err
		}
	}
	p := &pipeline{Job: job, Trained: newTrained(job, store)}
	if job.InitialWeights != "" {
		if p.given, err = model.ReadWeights(job.InitialWeights); err != nil {
			return nil, err
		}
	}
	common := []step{(*pipeline).readCorpus, (*pipeline).alignWords, (*pipeline).addLanguageModels}
	for _, run := range slices.Concat(common, systems()[slices.Index(Systems(), job.System)].steps) {
		if err := run(p, ctx); err != nil {
			return nil, err
		}
	}
	return &p.Trained, nil
}

func newTrained(job Job, store *stage.Store) Trained {
	config := model.NewConfig()
	config.Languages = model.Languages{Source: job.SourceLanguage, Target: job.TargetLanguage}
	config.Search.Match = cmp.Or(job.Match, config.Search.Match)
	config.Search.SparseLabels, config.Search.TableLimit = job.SparseLabels, max(job.TableLimit, 0)
	return Trained{Config: config, Weights: model.Weights{}, store: store}
}

// do runs work as the stage of the given name, unless the store holds its
// result for the same inputs. See stage.NewKey and stage.Do.
func do[Result any](p *pipeline, name string, inputs []any, work func() (Result, error)) (result Result, err error) {
	key, err := stage.NewKey(name, inputs...)
	if err != nil {
		return result, err
	}
	result, cost, err := stage.Do(p.store, key, func() (Result, error) {
		p.tell(Event{Stage: name})
		return work()
	})
	if err == nil {
		p.ended(name, cost)
	}
	return result, err
}

func (p *pipeline) ended(name string, cost stage.Cost) {
	p.Report.Stages = append(p.Report.Stages, Timing{name, cost})
	p.tell(Event{Stage: name, Done: 1, Cost: &cost})
}

func (r *Resources) tell(event Event) {
	if r.Progress != nil {
		r.Progress(event)
	}
}

// progress returns what reports on the part of a stage between two fractions.
func (r *Resources) progress(name string, from, to float64) func(done float64) {
	return func(done float64) { r.tell(Event{Stage: name, Done: from + done*(to-from)}) }
}

func (r *Resources) note(name, format string, args ...any) {
	r.tell(Event{Stage: name, Note: fmt.Sprintf(format, args...)})
}

func (r *Resources) noteSkips(name string, skips []corpus.Skip) {
	for _, skip := range skips {
		r.note(name, "line %d is skipped: %s", skip.Pair+1, skip.Reason)
	}
}

// commit ranks the rules, for the first time, and completes a draft that holds the model's files.
func (p *pipeline) commit(ctx context.Context, draft *model.Draft) error {
	const name = "rank"
	p.tell(Event{Stage: name})
	cost, err := stage.Measure(func() error { return compile.Commit(ctx, draft, p.Config, p.Weights, p.Threads) })
	if err != nil {
		return err
	}
	p.ended(name, cost)
	entries, err := os.ReadDir(draft.Dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !info.IsDir() {
			p.Report.Bytes += info.Size()
		}
	}
	return err
}

// Use opens the model where it is, for the length of a call.
func (t *Trained) Use(use func(*stele.Model) error) error {
	m, err := stele.OpenFiles(t.store.Dir, t.Config, t.Weights)
	if err != nil {
		return err
	}
	return errors.Join(use(m), m.Close())
}

// UseRanked is Use with the rules ranked beforehand, so that the model runs as
// fast as one in a folder of its own.
func (t *Trained) UseRanked(ctx context.Context, threads int, use func(*stele.Model) error) error {
	draft := t.store.Draft()
	defer draft.Discard()
	return t.Use(func(m *stele.Model) error {
		if _, err := m.Scorer().StoreRankings(ctx, draft, t.Weights, threads); err != nil {
			return err
		}
		return t.Use(use)
	})
}
