package train

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/cluster"
	"github.com/stele-mt/stele/internal/stage"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/extract"
	"github.com/stele-mt/stele/train/force"
	"github.com/stele-mt/stele/train/tune"
)

// countKind names the jobs of forceStage, since stele force has jobs of that name. The other stages lend theirs their own.
const countKind = "count"

// RunShard does a shard of extraction, of tuning or of forced training.
func RunShard(ctx context.Context, s *cluster.Shard, r Resources) error {
	switch s.Kind {
	case extractStage:
		return withSpec(ctx, s, r, (*extractSpec).work)
	case tuneStage:
		return withSpec(ctx, s, r, (*tuneSpec).work)
	case countKind:
		return withSpec(ctx, s, r, (*countSpec).work)
	}
	return fmt.Errorf("unknown kind of job %q", s.Kind)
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
	p.store = &stage.Store{Dir: o.Store}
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
	return (&Trained{Config: m.Config, Weights: m.Weights, store: &stage.Store{Dir: m.Dir}}).Use(use)
}

// tuneSpec is one round's decoding of a dev set.
type tuneSpec struct {
	Model  modelSpec
	Search stele.Options
	Source []string
}

func (spec *tuneSpec) run(ctx context.Context, c cluster.Cluster) (lists [][]tune.Hypothesis, err error) {
	if spec.Search.Glossary != nil {
		return nil, errors.New("tuning with a glossary cannot run as shards")
	}
	outputs, err := cluster.Run(ctx, c, cluster.Job[*tuneSpec]{Kind: tuneStage, Spec: spec})
	if err != nil {
		return nil, err
	}
	err = cluster.Merge(outputs, func(list []tune.Hypothesis) error { lists = append(lists, list); return nil })
	return lists, err
}

func (spec *tuneSpec) work(ctx context.Context, s *cluster.Shard, r Resources) error {
	return spec.Model.use(func(m *stele.Model) error {
		first, end := s.Range(len(spec.Source))
		return m.TranslateRange(ctx, spec.Source, first, end, spec.Search, r.Threads, func(result stele.Result) error {
			return cluster.Put(s, hypothesesOf(result))
		})
	})
}

// countSpec is the forced decoding of a corpus.
type countSpec struct {
	Origin      origin
	Model       modelSpec
	InDomain    string
	K           int
	LeaveOneOut force.LeaveOneOut
}

type countedBatch struct {
	Counts  []byte
	Summary force.Summary
}

// countInShards may cut its batches anywhere: forced counts are whole numbers, so their sums are exact.
func (p *pipeline) countInShards(ctx context.Context, e *extractor, counted model.Config) (all forcedCounts, err error) {
	spec := countSpec{e.origin, modelSpec{p.store.Dir, counted, p.Weights}, p.InDomain, p.ForcedK, p.LeaveOneOut}
	outputs, err := cluster.Run(ctx, p.clusterFor(forceStage), cluster.Job[countSpec]{Kind: countKind, Spec: spec, Inputs: e.inputs})
	if err != nil {
		return all, err
	}
	err = cluster.Merge(outputs, func(batch countedBatch) error {
		file, err := p.store.Draft().Add("counts", func(w io.Writer) error {
			_, err := w.Write(batch.Counts)
			return err
		})
		all.Files = append(all.Files, file)
		all.Merge(batch.Summary)
		return err
	})
	return all, err
}

func (spec *countSpec) work(ctx context.Context, s *cluster.Shard, r Resources) error {
	p, e, err := spec.Origin.open(ctx, s.Dir, r)
	if err != nil {
		return err
	}
	p.InDomain, p.ForcedK, p.LeaveOneOut = spec.InDomain, spec.K, spec.LeaveOneOut
	pairs, _, err := p.forcedPairs()
	if err != nil {
		return err
	}
	return spec.Model.use(func(m *stele.Model) error {
		counter, err := p.newCounter(m, e.Extractor)
		if err != nil {
			return err
		}
		first, end := s.Range(len(pairs))
		for batch := range slices.Chunk(pairs[first:end], forcedBatch) {
			counts, err := counter.Count(ctx, batch, func(int) {})
			if err != nil {
				return err
			}
			var file bytes.Buffer
			if err := cmp.Or(counts.Write(&file), cluster.Put(s, countedBatch{file.Bytes(), counts.Summary})); err != nil {
				return err
			}
		}
		return nil
	})
}
