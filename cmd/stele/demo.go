package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/cmd/stele/internal/demo"
	"github.com/stele-mt/stele/train"
)

func demoCommand() *cobra.Command {
	var out string
	var printCorpus bool
	var resources train.Resources
	cmd := &cobra.Command{
		Use:   "demo [SENTENCE...]",
		Short: "Train a small German-English model, and translate with it",
		Long: `Train a German-English model on a small built-in corpus, which is model-written,
and translate sentences that it has not seen: its own examples, or yours. It
knows everyday words only, and copies the others.`,
		Example: `  stele demo --out demo "Wo ist mein Schlüssel?"
  stele demo --print-corpus > corpus.tsv`,
		RunE: func(cmd *cobra.Command, sentences []string) error {
			if printCorpus {
				_, err := fmt.Fprint(cmd.OutOrStdout(), demo.Corpus())
				return err
			}
			scratch, err := os.MkdirTemp("", "stele-demo-")
			if err != nil {
				return err
			}
			defer func() { _ = os.RemoveAll(scratch) }()
			dir, start := cmp.Or(out, filepath.Join(scratch, "model")), time.Now()
			cmd.PrintErrln("Training on a built-in, model-written German-English corpus...")
			report, err := demo.Train(cmd.Context(), dir, scratch, resources)
			if err != nil {
				return err
			}
			cmd.PrintErrf("Learnt %s rules from %s sentence pairs, and tuned on %d more, in %s.\n\n", humanize.Comma(report.Rules),
				humanize.Comma(int64(report.Corpus.Pairs)), report.Corpus.Dev, formatDuration(time.Since(start)))
			if err := withModel(cmd, dir, func(m *stele.Model) error { return showTranslations(cmd, m, sentences) }); err != nil {
				return err
			}
			if out == "" {
				cmd.PrintErrln("Keep the model with --out FOLDER, or train your own: see 'stele train --help'.")
			} else {
				cmd.PrintErrf("The model is in %s, ready for 'stele decode'.\n", out)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "keep the model in this `FOLDER`")
	cmd.Flags().BoolVar(&printCorpus, "print-corpus", false, "only print the corpus: German, a tab and English on each line")
	addThreadsFlag(cmd, &resources.Threads)
	exclude(cmd, "print-corpus", "out")
	return cmd
}

func showTranslations(cmd *cobra.Command, m *stele.Model, sentences []string) error {
	if len(sentences) == 0 {
		for _, pair := range demo.Unseen() {
			sentences = append(sentences, pair.German)
		}
	}
	for _, sentence := range sentences {
		result, err := m.Translate(cmd.Context(), sentence, stele.Options{})
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(cmd.OutOrStdout(), "de  %s\nen  %s\n\n", sentence, result.Text()); err != nil {
			return err
		}
	}
	return nil
}
