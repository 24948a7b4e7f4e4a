package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/cluster"
	"github.com/stele-mt/stele/internal/compat"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train"
	"github.com/stele-mt/stele/train/force"
)

type forceFlags struct {
	source, target string
	match          model.Match
	options        force.Options
	cluster        cluster.Cluster
}

func forceCommand() *cobra.Command {
	var f forceFlags
	cmd := &cobra.Command{
		Use:   "force MODEL --source FILE --target FILE",
		Short: "List the derivations that give known translations",
		Long: fmt.Sprintf(`List the best derivations that turn each source line into its target line, as
  id ||| target ||| Name=value ... ||| score ||| word links
with ids from 0. Nothing is pruned. The language model scores all derivations of
a pair alike, and is left out.

A pair with no parse has no lines, and is counted. A pair with more than %d
tokens on a side, or with too many parses, is skipped, reported and counted.`, force.MaxWords),
		Example: `  stele force de-en --source dev.de --target dev.en --nbest 10 --tree`,
		Args:    arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.options.K < 1 || f.options.K > stele.MaxNBest {
				return fmt.Errorf("--nbest must be from 1 to %d", stele.MaxNBest)
			}
			return withModel(cmd, args[0], func(m *stele.Model) error { return f.run(cmd, m) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.source, "source", "", "`FILE` of source sentences")
	flags.StringVar(&f.target, "target", "", "`FILE` of their translations")
	flags.IntVar(&f.options.K, "nbest", force.DefaultK, "print the `N` best derivations of each pair")
	flags.BoolVar(&f.options.Tree, "tree", false, "print each derivation as a tree too")
	flags.StringVar((*string)(&f.match), "match", "", "`MODE` of label matching: strict, soft or preference (default: the model's)")
	addThreadsFlag(cmd, &f.options.Threads)
	addClusterFlags(cmd, &f.cluster)
	require(cmd, "source", "target")
	return cmd
}

func (f *forceFlags) run(cmd *cobra.Command, m *stele.Model) error {
	forcer, err := force.New(m, f.match)
	if err != nil {
		return err
	}
	defer func() { _ = forcer.Close() }()
	text, err := train.ReadSet(f.source, []string{f.target})
	if err != nil {
		return err
	}
	var tally force.Tally
	err = batch{
		cluster: f.cluster, threads: f.options.Threads,
		inputs: func() ([]string, [][]byte, error) { return []string{f.source, f.target}, nil, nil },
		format: func(out []byte, r *stele.Result) ([]byte, error) { return compat.AppendNBest(out, r), nil },
		each: func(shard *batchShard, emit func(stele.Result) error) error {
			first, end := 0, len(text.Source)
			if shard != nil {
				first, end = shard.Range(end)
			}
			pair := func(n int) (source, target []string) {
				return m.SourceTokens(text.Source[first+n]), m.TargetTokens(text.References[0][first+n])
			}
			return forcer.Each(cmd.Context(), end-first, pair, f.options, func(r stele.Result) error { r.ID += first; return emit(r) })
		},
		report: func(r *stele.Result) {
			if tally.Add(r.Failure); r.Failure != nil && !errors.Is(r.Failure, force.ErrNoParse) {
				note(cmd, "%s:%d: %v; it is skipped", f.source, r.ID+1, r.Failure)
			}
		},
	}.run(cmd)
	if err == nil {
		note(cmd, "%v", tally)
	}
	return err
}
