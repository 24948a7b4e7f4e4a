package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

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

// printed is a result on its way from a shard. It is also that result's failure.
type printed struct {
	ID      int
	Out     []byte
	Failure string
	Causes  []string // those of knownFailures that the failure is
}

// knownFailures are those that a report tells apart.
func knownFailures() []error { return []error{force.ErrNoParse} }

func (p printed) Error() string { return p.Failure }

func (p printed) Is(target error) bool { return slices.Contains(p.Causes, target.Error()) }

func (b batch) run(cmd *cobra.Command) error {
	if err := b.cluster.Check(); err != nil {
		return err
	}
	if b.cluster.Runner != "" {
		return b.runShards(cmd)
	}
	shard, _ := cmd.Context().Value(shardKey{}).(*batchShard)
	var out []byte
	return b.each(shard, func(r stele.Result) (err error) {
		if out, err = b.format(out[:0], &r); err != nil {
			return err
		}
		if shard != nil {
			return shard.put(&r, out)
		}
		b.report(&r)
		_, err = cmd.OutOrStdout().Write(out)
		return err
	})
}

func (s *batchShard) put(r *stele.Result, out []byte) error {
	p := printed{ID: r.ID, Out: out}
	if r.Failure != nil {
		p.Failure = r.Failure.Error()
	}
	for _, cause := range knownFailures() {
		if errors.Is(r.Failure, cause) {
			p.Causes = append(p.Causes, cause.Error())
		}
	}
	return cluster.Put(s.Shard, p)
}

func (b batch) runShards(cmd *cobra.Command) error {
	files, lines, err := b.inputs()
	if err != nil {
		return err
	}
	job, dir := cluster.Job[batchSpec]{Kind: cmd.Name(), Spec: batchSpec{Lines: lines}}, cmd.Flags().Arg(0)
	// The model's other files are named by their content.
	if job.Inputs, err = cluster.Fingerprint(append(files, filepath.Join(dir, model.ConfigFile), filepath.Join(dir, model.WeightsFile))...); err != nil {
		return err
	}
	placement := clusterFlags(new(cluster.Cluster))
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != "threads" && placement.Lookup(flag.Name) == nil {
			job.Spec.Args = append(job.Spec.Args, fmt.Sprintf("--%s=%s", flag.Name, flag.Value))
		}
	})
	job.Spec.Args = append(job.Spec.Args, "--", dir)
	b.cluster.Threads, b.cluster.Note = b.threads, func(text string) { note(cmd, "%s", text) }
	outputs, err := cluster.Run(cmd.Context(), b.cluster, job)
	if err != nil {
		return err
	}
	return cluster.Merge(outputs, func(p printed) error {
		r := stele.Result{ID: p.ID}
		if p.Failure != "" {
			r.Failure = p
		}
		b.report(&r)
		_, err := cmd.OutOrStdout().Write(p.Out)
		return errors.Join(err, cmd.Context().Err())
	})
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
