package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/cluster"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/force"
)

// batch is a command that prints a result for each line. On a cluster, each shard
// runs the same command on a part of the lines.
type batch struct {
	cluster cluster.Cluster
	threads int
	// each gives the results of all lines, or of a shard's part if that is not nil.
	each   func(shard *batchShard, emit func(stele.Result) error) error
	format func(out []byte, r *stele.Result) ([]byte, error)
	// report is told of each result, of which it may use the ID and the Failure.
	report func(r *stele.Result)
	// inputs returns the files that shards read, beside the model, and the lines of standard input.
	inputs func() (files []string, lines [][]byte, err error)
}

type batchSpec struct {
	Args  []string
	Lines [][]byte // as bytes, since they need not be UTF-8
}

type batchShard struct {
	*cluster.Shard
	lines []string
}

// shardKey is the key of the *batchShard in the context of a command that runs as one.
type shardKey struct{}

// printed is a result on its way to the output, perhaps from a shard. It is also that result's failure.
type printed struct {
	ID      int
	Out     []byte
	Failure string
	NoParse bool // the failure is force.ErrNoParse, the only one that a report tells apart
}

func (p printed) Error() string { return p.Failure }

func (p printed) Is(target error) bool { return p.NoParse && errors.Is(target, force.ErrNoParse) }

func (b batch) run(cmd *cobra.Command) error {
	shard, _ := cmd.Context().Value(shardKey{}).(*batchShard)
	var out []byte
	task := func(_ cluster.Part, emit func(printed) error) error {
		return b.each(shard, func(r stele.Result) (err error) {
			if out, err = b.format(out[:0], &r); err != nil {
				return err
			}
			return emit(newPrinted(&r, out))
		})
	}
	if shard != nil {
		return cluster.Serve(shard.Shard, task)
	}
	b.cluster.Threads, b.cluster.Note = b.threads, func(text string) { note(cmd, "%s", text) }
	describe := func() (cluster.Job[batchSpec], error) { return b.job(cmd) }
	return cluster.Split(cmd.Context(), b.cluster, describe, task, func(p printed) error {
		r := stele.Result{ID: p.ID}
		if p.Failure != "" {
			r.Failure = p
		}
		b.report(&r)
		_, err := cmd.OutOrStdout().Write(p.Out)
		return err
	})
}

func newPrinted(r *stele.Result, out []byte) printed {
	p := printed{ID: r.ID, Out: out}
	if r.Failure != nil {
		p.Failure, p.NoParse = r.Failure.Error(), errors.Is(r.Failure, force.ErrNoParse)
	}
	return p
}

// job describes the command to its shards.
func (b batch) job(cmd *cobra.Command) (job cluster.Job[batchSpec], err error) {
	files, lines, err := b.inputs()
	if err != nil {
		return job, err
	}
	job.Kind, job.Spec.Lines = cmd.Name(), lines
	placement, dir := clusterFlags(new(cluster.Cluster)), cmd.Flags().Arg(0)
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != "threads" && placement.Lookup(flag.Name) == nil {
			job.Spec.Args = append(job.Spec.Args, fmt.Sprintf("--%s=%s", flag.Name, flag.Value))
		}
	})
	job.Spec.Args = append(job.Spec.Args, "--", dir)
	// The model's other files are named by their content.
	job.Inputs, err = cluster.Fingerprint(append(files, filepath.Join(dir, model.ConfigFile), filepath.Join(dir, model.WeightsFile))...)
	return job, err
}

func runBatchShard(ctx context.Context, cmd *cobra.Command, s *cluster.Shard, threads int) error {
	spec, err := cluster.SpecOf[batchSpec](s)
	if err != nil {
		return err
	}
	shard := &batchShard{Shard: s}
	for _, line := range spec.Lines {
		shard.lines = append(shard.lines, string(line))
	}
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	cmd.SetArgs(append([]string{fmt.Sprint("--threads=", threads)}, spec.Args...))
	return cmd.ExecuteContext(context.WithValue(ctx, shardKey{}, shard))
}
