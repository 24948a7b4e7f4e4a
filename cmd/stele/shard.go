package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stele-mt/stele/internal/cluster"
	"github.com/stele-mt/stele/train"
)

func clusterFlags(c *cluster.Cluster) *pflag.FlagSet {
	flags := pflag.NewFlagSet("cluster", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.StringVar((*string)(&c.Runner), "cluster", "", "run as shards, with the same result, through this `RUNNER`: slurm, local or manual")
	flags.IntVar(&c.Shards, "shards", 0, fmt.Sprintf("shards of each job; --threads is then for each (default %d)", cluster.DefaultShards))
	flags.IntVar(&c.Tries, "tries", 0, fmt.Sprintf("most times to run a shard that fails (default %d)", cluster.DefaultTries))
	flags.StringVar(&c.Dir, "cluster-dir", "", "`FOLDER` for the shards' files, which all machines must share (default "+cluster.DefaultDir+")")
	flags.StringArrayVar(&c.Sbatch, "sbatch", nil, "`OPTION` for sbatch, as in --sbatch=--time=30; repeat for several")
	return flags
}

func addClusterFlags(cmd *cobra.Command, c *cluster.Cluster) {
	heading(cmd, "Cluster")
	cmd.Flags().AddFlagSet(clusterFlags(c))
}

func shardCommand() *cobra.Command {
	var resources train.Resources
	cmd := &cobra.Command{
		Use:   cluster.Command + " JOB NUMBER",
		Short: "Run one shard of a job that --cluster has begun",
		Long: `Run one shard, counted from 1, of the job in the folder JOB.

--cluster slurm and --cluster local run this command themselves. --cluster manual
lists the ones to run, and merges their outputs when it is given again.`,
		Args: arguments("JOB", "NUMBER"),
		RunE: func(cmd *cobra.Command, args []string) error {
			number, err := strconv.Atoi(args[1])
			if err != nil {
				return fmt.Errorf("a shard is named by its number, not by %q", args[1])
			}
			return runShard(cmd.Context(), args[0], number, resources)
		},
	}
	addMemoryFlag(cmd, &resources.Memory, train.DefaultMemory)
	addThreadsFlag(cmd, &resources.Threads)
	return cmd
}

func runShard(ctx context.Context, dir string, number int, resources train.Resources) error {
	kind, err := cluster.KindOf(dir)
	if err != nil {
		return err
	}
	for _, cmd := range []*cobra.Command{decodeCommand(), forceCommand()} {
		if cmd.Name() == kind {
			return cluster.Work(dir, number, func(s *cluster.Shard) error { return runBatchShard(ctx, cmd, s, resources.Threads) })
		}
	}
	return train.RunShard(ctx, dir, number, resources)
}
