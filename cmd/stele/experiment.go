package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/cmd/stele/internal/experiment"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train"
)

type experimentFlags struct {
	overrides experiment.Overrides
	out, work string
	systems   []string
	seeds     []uint
	tableOnly bool
}

func experimentCommand() *cobra.Command {
	var f experimentFlags
	cmd := &cobra.Command{
		Use:   "experiment RECIPE --out FOLDER",
		Short: "Train, test and compare the systems of a recipe",
		Long: `Train, test and compare the systems that a TOML recipe lists.

Stages that systems have in common are done once. Run the same command again to
resume. The folder gets the translations, a Markdown table, which also goes to
standard output, and a plot. Flags override the recipe, for every system, and
their defaults hold only where the recipe is silent.`,
		Example: `  stele experiment recipes/chunking.toml --data corpus --source-language de --target-language en --out results`,
		Args:    arguments("RECIPE"),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags, o := cmd.Flags(), &f.overrides
	flags.StringVar(&f.out, "out", "", "`FOLDER` for the results")
	flags.StringVar(&f.work, "work", "", "`FOLDER` for the stages, which several experiments can share (default: OUT/"+model.WorkDir+")")
	flags.StringVar(&o.Data, "data", "", "`FOLDER` that the recipe's paths are relative to (default: the current one)")
	flags.StringArrayVar(&f.systems, "only", nil, "run only the system of this `NAME`; repeat for several")
	flags.UintSliceVar(&f.seeds, "seeds", nil, "tuning `SEEDS`, such as 1,2,3")
	flags.BoolVar(&f.tableOnly, "table-only", false, "run nothing, and report on the runs that have finished")
	flags.StringVar(&o.Test.Source, "test-source", "", "`FILE` of sentences to test on")
	flags.StringArrayVar(&o.Test.Targets, "test-target", nil, "`FILE` of their translations; repeat for several references")
	flags.IntVar(&o.Test.Sentences, "test-sentences", 0, "test on the first `N` sentences only")
	addDataFlags(cmd, &o.Job.Data)
	addTuningFlags(cmd, &o.Job.Tuning)
	addResourceFlags(cmd, &o.Job.Resources)
	require(cmd, "out")
	return cmd
}

func (f *experimentFlags) run(cmd *cobra.Command, path string) error {
	limitMemory(cmd, f.overrides.Job.Memory)
	for _, seed := range f.seeds {
		f.overrides.Seeds = append(f.overrides.Seeds, uint64(seed))
	}
	recipe, err := experiment.Read(path, f.overrides)
	if err != nil {
		return err
	}
	e, err := experiment.New(recipe, cmp.Or(f.work, filepath.Join(f.out, model.WorkDir)))
	if err != nil {
		return err
	}
	if !f.tableOnly {
		err := withProgress(cmd.ErrOrStderr(), func(show func(train.Event)) error { return e.Run(cmd.Context(), f.systems, show) })
		if err != nil {
			return err
		}
	}
	table, err := e.Write(cmd.Context(), f.out)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), table)
	return err
}
