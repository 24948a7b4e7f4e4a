package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train"
	"github.com/stele-mt/stele/train/tune"
)

type tuneFlags struct {
	data   train.Data
	tuning train.Tuning
	tuner  train.Tuner
	out    string
}

func tuneCommand() *cobra.Command {
	var f tuneFlags
	cmd := &cobra.Command{
		Use:   "tune MODEL --dev-source FILE --dev-target FILE",
		Short: "Tune a model's weights for BLEU on a dev set",
		Long: `Tune a model's weights for BLEU on a dev set, from the weights that it has.
A character model is tuned for the share of words that are right.

The dev set is text as 'stele decode' takes and gives it. The new weights replace
the model's, or go to --out. Run the same command again to resume.`,
		Example: `  stele tune de-en --dev-source dev.de --dev-target dev.en`,
		Args:    arguments("MODEL"),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags, options := cmd.Flags(), &f.tuner.Options
	addDevFlags(cmd, &f.data)
	flags.StringVar(&f.data.DevSourceTrees, "dev-source-trees", "", "`FILE` with a parse of each line of --dev-source, for an HR-SCFG")
	flags.StringVar(&f.out, "out", "", "`FILE` to write the weights to, leaving the model as it is")
	addThreadsFlag(cmd, &options.Threads)
	addTuningFlags(cmd, &f.tuning)
	flags.StringArrayVar(&options.Fixed, "fix", nil, "`FEATURE` that keeps its weight; repeat for several")
	flags.Float64Var(&options.C, "mira-c", tune.DefaultC, "MIRA's largest `STEP`; implies --tuner mira")
	flags.IntVar(&options.MinSentences, "sparse-min-sentences", tune.DefaultMinSentences, "dev sentences in which a sparse feature must matter, to be tuned")
	flags.Float64Var(&options.SparseStep, "sparse-step", tune.DefaultSparseStep, "MIRA's `STEP` for sparse features, relative to dense ones; implies --tuner mira")
	addSearchFlags(cmd, &f.tuner.Search)
	addClusterFlags(cmd, &f.tuner.Cluster)
	require(cmd, "dev-source", "dev-target")
	return cmd
}

func (f *tuneFlags) run(cmd *cobra.Command, dir string) error {
	if f.tuning.TuneSentences < 0 {
		return errors.New("--tune-sentences cannot be negative")
	}
	if err := prepareFile(f.out, inputFiles(f.data)...); err != nil {
		return err
	}
	options := &f.tuner.Options
	options.Method, options.Rounds, options.Seed, f.tuner.Search.NBest = f.tuning.Tuner, f.tuning.Rounds, f.tuner.Search.Seed, f.tuning.NBest
	if cmd.Flags().Changed("mira-c") || cmd.Flags().Changed("sparse-step") {
		options.Method = cmp.Or(options.Method, tune.MIRA)
	}
	options.Checkpoint = f.out + ".stele-rounds" // the model may be read-only
	save := func(weights model.Weights) error { return textio.WriteBytes(f.out, weights.Text()) }
	if f.out == "" {
		revision, err := model.Edit(dir)
		if err != nil {
			return err
		}
		defer revision.Discard()
		work := filepath.Join(dir, model.WorkDir)
		defer func() { _ = os.Remove(work) }() // only if it is empty
		options.Checkpoint = filepath.Join(work, "rounds")
		save = func(weights model.Weights) error {
			return compile.CommitWeights(cmd.Context(), revision, weights, options.Threads)
		}
	}
	var tuned train.Tuned
	err := withModel(cmd, dir, func(m *stele.Model) error {
		dev, err := train.ReadDev(f.data.DevSource, f.data.DevTargets, cmp.Or(f.tuning.TuneSentences, train.DefaultTuneSentences), m.SourceTokens, m.TargetTokens)
		if err != nil {
			return err
		}
		if f.tuner.Search.SourceTrees, err = f.devTrees(m, dev); err != nil {
			return err
		}
		return withProgress(cmd.ErrOrStderr(), func(show func(train.Event)) error {
			f.tuner.Progress = show
			show(train.Event{Stage: "tune", Note: fmt.Sprintf("%d dev sentences", len(dev.Source))})
			tuned, err = f.tuner.Run(cmd.Context(), m, dev)
			return err
		})
	})
	if err != nil {
		return err
	}
	if err := save(tuned.Weights); err != nil {
		return err
	}
	note(cmd, "kept the weights of round %d: %s %.2f, from %.2f", tuned.Best.Number, tuned.Metric.Title(), tuned.Best.Score, tuned.Rounds[0].Score)
	return os.RemoveAll(options.Checkpoint)
}

// devTrees returns the trees of the sentences that dev has kept.
func (f *tuneFlags) devTrees(m *stele.Model, dev train.Set) (*stele.Trees, error) {
	if f.data.DevSourceTrees == "" {
		if m.NeedsTrees() {
			return nil, errors.New("the model was trained with source trees, so tuning needs --dev-source-trees")
		}
		return nil, nil
	}
	return dev.ReadTrees(f.data.DevSourceTrees, f.data.DevSource)
}
