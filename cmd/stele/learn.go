package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/learnt"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/corpus"
)

type learnFlags struct {
	corpus, source, target string
	sides                  corpus.Sides
	list, forgetAll        bool
	export                 string
	forget                 []string
}

func learnCommand() *cobra.Command {
	var f learnFlags
	cmd := &cobra.Command{
		Use:   "learn MODEL",
		Short: "Add corrected pairs to a finished model, or list or forget them",
		Long: `Add pairs to a finished model, with no retraining. The same source then gives
exactly its latest target, and the pair's words and phrases serve other sentences.

The pairs are stored as text in MODEL/` + model.LearntDir + `, so whoever gets the model gets
them too. They outlast tuning and training. A running server takes them up when
it reloads.`,
		Example: `  stele learn en-de --corpus reviewed.po
  stele learn en-de --source new.en --target new.de
  stele learn en-de --export corrections.tmx
  stele learn en-de --forget 'Open the file'`,
		Args: arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.corpus, "corpus", "", "`FILE` of pairs as CSV, TSV, TMX, PO, MO or XLIFF, or a folder of the last three")
	flags.StringVar(&f.source, "source", "", "`FILE` with a source on each line, in place of --corpus")
	flags.StringVar(&f.target, "target", "", "`FILE` with the translation of each line of --source")
	flags.IntSliceVar(&f.sides.Columns, "columns", nil, "the source and target `COLUMNS` of a CSV or TSV file, from 1 (default: as its header says, or 1,2)")
	flags.StringVar(&f.sides.SourceLanguage, "source-language", "", "`CODE` of the source language in --corpus (default: the model's)")
	flags.StringVar(&f.sides.TargetLanguage, "target-language", "", "`CODE` of the target language in --corpus (default: the model's)")
	heading(cmd, "What has been learnt")
	flags.BoolVar(&f.list, "list", false, "print the pairs, oldest first, with a tab between source and target")
	flags.StringVar(&f.export, "export", "", "write the pairs to `FILE` as TMX")
	flags.StringArrayVar(&f.forget, "forget", nil, "remove the pair with this `SOURCE` from the disk; repeat for several")
	flags.BoolVar(&f.forgetAll, "forget-all", false, "remove every pair from the disk")
	return cmd
}

func (f *learnFlags) run(cmd *cobra.Command, dir string) error {
	var chosen []func() error
	choose := func(isAsked bool, action func() error) {
		if isAsked {
			chosen = append(chosen, action)
		}
	}
	choose(f.corpus != "", func() error { return f.learn(cmd, dir) })
	choose(f.source != "" || f.target != "", func() error { return f.learn(cmd, dir) })
	choose(f.list, func() error { return listLearnt(cmd, dir) })
	choose(f.export != "", func() error { return exportLearnt(dir, f.export) })
	choose(f.forget != nil, func() error { return forget(cmd, dir, f.forget) })
	choose(f.forgetAll, func() error { return stele.ForgetAll(cmd.Context(), dir) })
	if len(chosen) != 1 || (f.source == "") != (f.target == "") {
		return errors.New("give exactly one of these: --corpus, --source with --target, --list, --export, --forget or --forget-all")
	}
	return chosen[0]()
}

func (f *learnFlags) read(dir string) (corpus.Raw, error) {
	sides := f.sides
	err := model.Read(dir, func(config model.Config, _ model.Weights) error {
		sides.SourceLanguage = cmp.Or(f.sides.SourceLanguage, config.Languages.Source)
		sides.TargetLanguage = cmp.Or(f.sides.TargetLanguage, config.Languages.Target)
		return nil
	})
	switch {
	case err != nil:
		return corpus.Raw{}, err
	case f.corpus != "":
		sides.Verbatim = true
		return corpus.ReadRawFile(f.corpus, sides)
	case f.sides.Columns != nil || f.sides.SourceLanguage != "" || f.sides.TargetLanguage != "":
		return corpus.Raw{}, errors.New("--columns and the languages choose the sides of --corpus, not of --source and --target")
	}
	return corpus.ReadRaw(f.source, f.target)
}

func (f *learnFlags) learn(cmd *cobra.Command, dir string) error {
	raw, err := f.read(dir)
	if err != nil {
		return err
	}
	for _, text := range raw.Notes {
		note(cmd, "%s", text)
	}
	name, halves := cmp.Or(f.corpus, f.source), 0
	var pairs []stele.Pair
	for i := range raw.Source {
		pair := stele.Pair{Source: raw.Source[i], Target: raw.Target[i]}
		hasSource, hasTarget := strings.TrimSpace(pair.Source) != "", strings.TrimSpace(pair.Target) != ""
		switch {
		case hasSource != hasTarget:
			halves++
		case !hasSource:
		case pair.Validate() != nil:
			return fmt.Errorf("%s: pair %d: %w", name, i+1, pair.Validate())
		default:
			pairs = append(pairs, pair)
		}
	}
	if halves > 0 {
		note(cmd, "pairs left out because one side is empty: %d", halves)
	}
	if len(pairs) == 0 {
		return fmt.Errorf("%s has no pairs", name)
	}
	if err := stele.Learn(cmd.Context(), dir, pairs...); err != nil {
		return err
	}
	note(cmd, "pairs learnt: %d", len(pairs))
	return nil
}

func listLearnt(cmd *cobra.Command, dir string) error {
	pairs, err := stele.Learnt(dir)
	if err != nil {
		return err
	}
	return textio.Buffered(cmd.OutOrStdout(), func(w *bufio.Writer) error {
		for _, pair := range pairs {
			line := append(learnt.AppendEscaped(w.AvailableBuffer(), pair.Source), '\t')
			_, _ = w.Write(append(learnt.AppendEscaped(line, pair.Target), '\n')) // Flush reports errors
		}
		return nil
	})
}

func exportLearnt(dir, path string) error {
	if err := prepareFile(path); err != nil {
		return err
	}
	return textio.WriteFile(path, func(w *bufio.Writer) error { return stele.ExportLearnt(w, dir) })
}

// forget takes a source as it was learnt, or as --list prints it.
func forget(cmd *cobra.Command, dir string, sources []string) error {
	for _, source := range sources {
		if unescaped, ok := learnt.Unescape([]byte(source)); ok && unescaped != source {
			sources = append(sources, unescaped)
		}
	}
	count, err := stele.Forget(cmd.Context(), dir, sources...)
	if err != nil {
		return err
	}
	if count == 0 {
		return errors.New("the model has learnt no pair with such a source; --list shows those that it has")
	}
	note(cmd, "pairs forgotten: %d", count)
	return nil
}

func addIgnoreLearntFlag(cmd *cobra.Command, options *stele.Options) {
	cmd.Flags().BoolVar(&options.IgnoreLearnt, "ignore-learnt", false, "translate without the pairs that the model has learnt")
}
