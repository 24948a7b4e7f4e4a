package train

// This file describes the long steps so that other processes can do parts of
// them. The pipeline calls a step's run, and does not know where it runs.

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/cluster"
	"github.com/stele-mt/stele/internal/stage"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/extract"
	"github.com/stele-mt/stele/train/force"
	"github.com/stele-mt/stele/train/tune"
)

// countKind names the jobs of forceStage, since stele force has jobs of that name. Other jobs are named after their stage.
const countKind = "count"

// Cluster says how to run long steps as shards. Its zero value runs them in this
// process. Runner, Shards, Tries, Dir and Sbatch are the flags --cluster, --shards,
// --tries, --cluster-dir and --sbatch of stele train; a job sets the other fields.
//
// Each shard is this same program, with the arguments "shard", the job's folder, a
// number, and perhaps --threads and --memory. The program must then call RunShard.
type Cluster = cluster.Cluster

// RunShard does the shard with the given number, from 1, of the job in the folder dir.
func RunShard(ctx context.Context, dir string, number int, r Resources) error {
	return cluster.Work(dir, number, func(s *cluster.Shard) error {
		switch s.Kind {
		case extractStage:
			return withSpec(ctx, s, r, (*extractSpec).work)
		case tuneStage:
			return withSpec(ctx, s, r, (*tuneSpec).work)
		case countKind:
			return withSpec(ctx, s, r, (*countSpec).work)
		}
		return fmt.Errorf("unknown kind of job %q", s.Kind)
	})
}

func withSpec[Spec any](ctx context.Context, s *cluster.Shard, r Resources, work func(*Spec, context.Context, *cluster.Shard, Resources) error) error {
	spec, err := cluster.SpecOf[Spec](s)
	if err != nil {
		return err
	}
	return work(&spec, ctx, s, r)
}

func (r *Resources) sharded() bool { return r.Cluster.Runner != "" }

// clusterFor returns the cluster with the job's resources, and with its news as that of a stage.
func (r *Resources) clusterFor(name string) cluster.Cluster {
	c := r.Cluster
	c.Threads, c.Memory, c.Note = r.Threads, r.Memory, func(text string) { r.note(name, "%s", text) }
	return c
}

// origin is all that another process needs to make the same extractor.
type origin struct {
	Data    Data
	Rules   Rules
	MaxSpan int
	// Store, if set, holds the Corpus and the Links. Otherwise Data names them, and the rest is unset.
	Store   string
	Corpus  corpusFiles
	Links   string
	Options extract.Options
	Input   []string
}

// extractor is an extract.Extractor that runs on the job's cluster, if there is one.
type extractor struct {
	*extract.Extractor
	origin    origin
	inputs    cluster.Inputs
	resources Resources
}

// beginExtractor notes the files that an extractor is about to be made from. Those of a store are named by their content.
func (j *Job) beginExtractor(o origin, files ...string) (e *extractor, err error) {
	o.Data, o.Rules, o.MaxSpan = j.Data, j.Rules, j.MaxSpan
	if e = (&extractor{origin: o, resources: j.Resources}); j.sharded() {
		e.inputs, err = cluster.Fingerprint(append(files, j.TargetTrees, j.TargetTags)...)
	}
	return e, err
}

func (o *origin) open(ctx context.Context, scratch string, r Resources) (*pipeline, *extractor, error) {
	r.Memory = cmp.Or(r.Memory, DefaultMemory)
	p := &pipeline{Job: Job{Data: o.Data, Rules: o.Rules, MaxSpan: o.MaxSpan, Resources: r}, corpus: o.Corpus, links: o.Links}
	if o.Store == "" {
		e, err := p.extractorOfFiles(ctx, scratch)
		return p, e, err
	}
	p.store = stage.At(o.Store)
	e, err := p.loadExtractor(ctx, o.Options, o.Input)
	return p, e, err
}

type extractSpec struct {
	Origin  origin
	Step    extract.Step
	Earlier string // the folder of the step before
}

// Run is that of extract.Extractor.
func (e *extractor) Run(ctx context.Context, sink func(*grammar.Rule) error) (stats extract.Stats, err error) {
	if !e.resources.sharded() {
		return e.Extractor.Run(ctx, sink)
	}
	// Every step stays until the end, so that a second run resumes after the last that finished.
	var steps [extract.Steps]*cluster.Outputs
	job := cluster.Job[extractSpec]{Kind: extractStage, Spec: extractSpec{Origin: e.origin}, Inputs: e.inputs}
	for step := range extract.Steps {
		job.Spec.Step = step
		if steps[step], err = cluster.Run(ctx, e.resources.clusterFor(extractStage), job); err != nil {
			return stats, fmt.Errorf("step %d of %d of extraction: %w", step+1, extract.Steps, err)
		}
		defer steps[step].Close()
		job.Spec.Earlier = steps[step].Dir
		e.resources.tell(Event{Stage: extractStage, Done: float64(step+1) / float64(extract.Steps+1)})
	}
	if stats, err = e.Merge(ctx, steps[extract.Collect], steps[extract.Score], sink); err != nil {
		return stats, err
	}
	for _, outputs := range steps {
		err = errors.Join(err, outputs.Remove())
	}
	return stats, err
}

func (spec *extractSpec) work(ctx context.Context, s *cluster.Shard, r Resources) error {
	_, e, err := spec.Origin.open(ctx, s.Dir, r)
	if err != nil {
		return err
	}
	var earlier *cluster.Outputs
	if spec.Step > extract.Collect {
		if earlier, err = cluster.Open(spec.Earlier); err != nil {
			return err
		}
		defer earlier.Close()
	}
	return e.RunPart(ctx, spec.Step, s.Part, earlier, s.Add)
}

// modelSpec is a model whose files, which are named by their content, are in Dir.
type modelSpec struct {
	Dir     string
	Config  model.Config
	Weights model.Weights
}

func (m modelSpec) use(use func(*stele.Model) error) error {
	return (&Trained{Config: m.Config, Weights: m.Weights, store: stage.At(m.Dir)}).Use(use)
}

// tuneSpec is one round's decoding of a dev set.
type tuneSpec struct {
	Model  modelSpec
	Search stele.Options
	Source []string
}

// run returns a list for each sentence. m is the spec's model, under any weights.
func (spec *tuneSpec) run(ctx context.Context, m *stele.Model, r Resources, progress func(done float64)) (lists [][]tune.Hypothesis, err error) {
	describe := func() (cluster.Job[*tuneSpec], error) {
		if spec.Search.Glossary != nil || len(m.AddedFeatures()) > 0 {
			return cluster.Job[*tuneSpec]{}, errors.New("tuning with a glossary or added features cannot run as shards")
		}
		return cluster.Job[*tuneSpec]{Kind: tuneStage, Spec: spec}, m.CheckOptions(spec.Search)
	}
	err = cluster.Split(ctx, r.clusterFor(tuneStage), describe, spec.task(ctx, m, r.Threads), func(list []tune.Hypothesis) error {
		lists = append(lists, list)
		progress(float64(len(lists)) / float64(len(spec.Source)))
		return nil
	})
	return lists, err
}

func (spec *tuneSpec) task(ctx context.Context, m *stele.Model, threads int) cluster.Task[[]tune.Hypothesis] {
	return func(part cluster.Part, emit func([]tune.Hypothesis) error) error {
		weighed, err := m.WithWeights(spec.Model.Weights)
		if err != nil {
			return err
		}
		first, end := part.Range(len(spec.Source))
		err = weighed.TranslateRange(ctx, spec.Source, first, end, spec.Search, threads, func(r stele.Result) error { return emit(hypothesesOf(r)) })
		return errors.Join(err, weighed.Close())
	}
}

func (spec *tuneSpec) work(ctx context.Context, s *cluster.Shard, r Resources) error {
	return spec.Model.use(func(m *stele.Model) error { return cluster.Serve(s, spec.task(ctx, m, r.Threads)) })
}

// countSpec is the forced decoding of a corpus.
type countSpec struct {
	Origin  origin
	Model   modelSpec
	Forcing Forcing
	Key     string // stands for all that the counts depend on
}

// run forces the pairs. The parts may end anywhere: forced counts are whole numbers, so their sums are exact.
func (spec *countSpec) run(ctx context.Context, p *pipeline, e *extractor) (all forcedCounts, err error) {
	describe := func() (cluster.Job[*countSpec], error) {
		return cluster.Job[*countSpec]{Kind: countKind, Spec: spec, Inputs: e.inputs}, nil
	}
	err = cluster.Split(ctx, p.clusterFor(forceStage), describe, spec.task(ctx, p, e), func(counts forcedCounts) error {
		all.add(counts)
		return nil
	})
	return all, err
}

func (spec *countSpec) task(ctx context.Context, p *pipeline, e *extractor) cluster.Task[forcedCounts] {
	return func(part cluster.Part, emit func(forcedCounts) error) error {
		pairs, _, err := p.forcedPairs()
		if err != nil {
			return err
		}
		countPart := func(counter *force.Counter) error {
			first, end := part.Range(len(pairs))
			counts, err := p.countInBatches(ctx, counter, pairs[first:end], []any{spec.Key, part})
			if err != nil {
				return err
			}
			return emit(counts)
		}
		return spec.Model.use(func(m *stele.Model) error { return p.useCounter(m, e.Extractor, countPart) })
	}
}

func (spec *countSpec) work(ctx context.Context, s *cluster.Shard, r Resources) error {
	p, e, err := spec.Origin.open(ctx, s.Dir, r)
	if err != nil {
		return err
	}
	p.Forcing = spec.Forcing
	return cluster.Serve(s, spec.task(ctx, p, e))
}
