// Package train turns parallel text into a tuned model. Its subpackages are the
// stages; it runs them in order and keeps their results in a work folder, so an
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
	"slices"
	"time"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/fault"
	"github.com/stele-mt/stele/internal/rules"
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
	Cost *Cost
}

// Cost is what a stage took when it ran.
type Cost struct {
	Wall, CPU time.Duration
	Reused    bool `json:"-"` // it ran earlier
}

// Timing is the cost of one stage.
type Timing struct {
	Stage string
	Cost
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

	isRehearsal bool    // see rehearsal.go
	tunings     []Tuned // done so far
	rehearsed   []Tuned // those of the rehearsal, which stand in for the tunings to come
}

// Build runs the job's stages, but for those that the folder work already holds.
func Build(ctx context.Context, job Job, work string) (*Trained, error) {
	job, err := job.Complete()
	if err != nil {
		return nil, err
	}
	store, err := stage.Open(work)
	if err != nil {
		return nil, err
	}
	// Fail on a mistyped path now, not after an hour.
	for _, path := range job.Paths() {
		if _, err := job.Fingerprints(store, *path); err != nil {
			return nil, err
		}
	}
	p := &pipeline{Job: job, Trained: newTrained(job, store)}
	if job.InitialWeights != "" {
		if p.given, err = model.ReadWeights(job.InitialWeights); err != nil {
			return nil, err
		}
	}
	if err := p.run(ctx, []step{(*pipeline).readCorpus, (*pipeline).alignWords}); err != nil {
		return nil, err
	}
	common := []step{(*pipeline).addLanguageModels, (*pipeline).addSeenWords, (*pipeline).addGuesser, (*pipeline).addRescorers}
	steps := slices.Concat(common, systems()[slices.Index(Systems(), job.System)].steps)
	if err := p.rehearse(ctx, steps); err != nil {
		return nil, err
	}
	if err := p.run(ctx, steps); err != nil {
		return nil, err
	}
	return &p.Trained, nil
}

func (p *pipeline) run(ctx context.Context, steps []step) error {
	for _, step := range steps {
		if err := fault.Guard(func() error { return step(p, ctx) }); err != nil {
			return err
		}
	}
	return nil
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

func (p *pipeline) ended(name string, measured stage.Cost) {
	cost := Cost(measured)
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
	if _, err := rules.StoreRankings(ctx, draft, t.Config, t.Weights, threads); err != nil {
		return err
	}
	return t.Use(use)
}
