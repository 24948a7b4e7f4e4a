package main

import (
	"bufio"
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/train"
	"github.com/stele-mt/stele/train/extract"
	"github.com/stele-mt/stele/train/label"
)

type extractFlags struct {
	job         train.Job
	out, format string
	stats       extract.Stats
	features    []string
}

func extractCommand() *cobra.Command {
	f := extractFlags{job: train.Job{Data: train.Data{Tokenized: true}}}
	cmd := &cobra.Command{
		Use:   "extract --source FILE --target FILE --alignment FILE --out MODEL",
		Short: "Extract scored rules from word-aligned text",
		Long: `Extract scored rules from tokenised, word-aligned text.

The rules go into a model with initial weights, ready for 'stele tune', or with
--format into a text table. The model has no language model unless --lm gives one.`,
		Example: `  stele extract --source train.de --target train.en --alignment train.align --lm en.lm --out de-en
  stele extract --source train.de --target train.en --alignment train.align --format moses --out rules.gz`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			limitMemory(cmd, f.job.Memory)
			err := withProgress(cmd.ErrOrStderr(), func(show func(train.Event)) error {
				f.job.Progress = show
				return f.run(cmd)
			})
			if err == nil {
				f.printSummary(cmd)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "`MODEL` folder to write or replace; with --format, the table's file, which is otherwise standard output")
	flags.StringVar(&f.format, "format", "", "write a text table in this `DIALECT`: cdec, joshua, moses or moses-phrase")
	addAnnotationFlags(cmd, &f.job.Data)
	addRuleFlags(cmd, &f.job, label.None)
	flags.StringVar((*string)(&f.job.Match), "match", "", "`MODE` of label matching to extract for: soft (default), strict or preference")
	addResourceFlags(cmd, &f.job.Resources)
	require(cmd, "source", "target", "alignment")
	exclude(cmd, "lm", "format")
	return cmd
}

func (f *extractFlags) run(cmd *cobra.Command) (err error) {
	if f.format == "" {
		if f.out == "" {
			return errors.New("give --out for a model, or --format for a text table")
		}
		f.stats, err = train.ExtractModel(cmd.Context(), f.job, f.out)
		return err
	}
	dialect, err := grammar.ParseDialect(f.format)
	if err := cmp.Or(err, prepareFile(f.out, inputFiles(f.job.Data)...)); err != nil {
		return err
	}
	write := func(w *bufio.Writer) (err error) {
		f.stats, f.features, err = train.ExtractTable(cmd.Context(), f.job, dialect, w, filepath.Dir(f.out))
		return err
	}
	if f.out == "" {
		return textio.Buffered(cmd.OutOrStdout(), write)
	}
	return textio.WriteFile(f.out, write)
}

func (f *extractFlags) printSummary(cmd *cobra.Command) {
	note(cmd, "%s rules from %s pairs", humanize.Comma(f.stats.Rules), humanize.Comma(int64(f.stats.Pairs)))
	noteSkippedPairs(cmd, f.stats.Tally)
	if dialect := grammar.Dialect(f.format); dialect == grammar.Moses || dialect == grammar.MosesPhrase {
		note(cmd, "the scores of each rule are: %s", strings.Join(f.features, " "))
	}
}
