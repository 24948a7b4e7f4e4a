package main

import (
	"bufio"
	"cmp"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/internal/atomicfile"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/train"
	"github.com/stele-mt/stele/train/align"
	"github.com/stele-mt/stele/train/corpus"
)

func alignCommand() *cobra.Command {
	var source, target, load, save string
	var memory int64
	options := align.DefaultOptions()
	cmd := &cobra.Command{
		Use:   "align --source FILE --target FILE [flags] > LINKS",
		Short: "Align the words of parallel text",
		Long: `Align the words of two tokenised files with one sentence a line.

Standard output gets one line for each pair, of source-target links counted
from 0, such as "0-0 1-2 2-1". A pair that is skipped gets an empty line.`,
		Example: `  stele align --source train.de --target train.en --save de-en.aligner > train.align
  stele align --source new.de --target new.en --model de-en.aligner > new.align`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmp.Or(options.Symmetrization.Check(), prepareFile(save, source, target)); err != nil {
				return err
			}
			limitMemory(cmd, memory)
			options.Memory = memory / 2 // the other half is for the text
			text, err := corpus.ReadParallel(source, target)
			if err != nil {
				return err
			}
			noteSkippedPairs(cmd, text.Tally())
			model, err := obtainAligner(cmd, text, options, load, save)
			if err != nil {
				return err
			}
			links, err := model.Align(cmd.Context(), text, options)
			if err != nil {
				return err
			}
			return textio.Buffered(cmd.OutOrStdout(), func(w *bufio.Writer) error { return corpus.WriteLinks(w, links) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&source, "source", "", "`FILE` of tokenised source sentences")
	flags.StringVar(&target, "target", "", "`FILE` of their translations, line by line")
	flags.StringVar((*string)(&options.Symmetrization), "symmetrize", string(options.Symmetrization),
		"`METHOD` that joins the two directions: intersect, union, grow-diag, grow-diag-final or grow-diag-final-and; forward gives each target word at most one link, and reverse each source word")
	flags.IntVar(&options.Model2Iterations, "model2-iterations", options.Model2Iterations, "iterations of the diagonal Model 2")
	flags.IntVar(&options.HMMIterations, "hmm-iterations", options.HMMIterations, "iterations of the HMM; 0 aligns with Model 2 alone")
	flags.StringVar(&save, "save", "", "`FILE` to save the trained aligner in")
	flags.StringVar(&load, "model", "", "`FILE` of a saved aligner, used instead of training one")
	addMemoryFlag(cmd, &memory, train.DefaultMemory)
	addThreadsFlag(cmd, &options.Threads)
	require(cmd, "source", "target")
	exclude(cmd, "model", "save", "model2-iterations", "hmm-iterations")
	return cmd
}

func obtainAligner(cmd *cobra.Command, text *corpus.Parallel, options align.Options, load, save string) (*align.Model, error) {
	if load != "" {
		return align.Read(load)
	}
	var model *align.Model
	err := withProgress(cmd.ErrOrStderr(), func(show func(train.Event)) (err error) {
		options.Progress = func(done float64) { show(train.Event{Stage: "align", Done: done}) }
		model, err = align.Train(cmd.Context(), text, options)
		return err
	})
	if err != nil || save == "" {
		return model, err
	}
	return model, atomicfile.Write(save, model.Write)
}

func noteSkippedPairs(cmd *cobra.Command, skipped corpus.Tally) {
	if skipped.Empty > 0 {
		note(cmd, "pairs skipped for an empty side: %d", skipped.Empty)
	}
	if skipped.TooLong > 0 {
		note(cmd, "pairs skipped for more than %d tokens on a side: %d", corpus.MaxWords, skipped.TooLong)
	}
}
