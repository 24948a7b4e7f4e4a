package main

import (
	"bufio"
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

func exportCommand() *cobra.Command {
	var format, out, filter string
	var options compile.ExportOptions
	cmd := &cobra.Command{
		Use:   "export MODEL",
		Short: "Write a model's rules as a cdec, Joshua or Moses table",
		Long: `Write a model's rules as one cdec, Joshua or Moses table. The built-in glue and
the rule that copies unknown words are not part of it.`,
		Example: `  stele export model --format moses --filter test.fr --table-limit 20 --out table.gz`,
		Args:    arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			dialect, err := grammar.ParseDialect(format)
			if err := cmp.Or(err, prepareFile(out, filter)); err != nil {
				return err
			}
			return withModel(cmd, args[0], func(m *stele.Model) error {
				if filter != "" {
					if options.Filter, err = readSentences(filter, m.SourceTokens); err != nil {
						return err
					}
				}
				if match := m.Config().Search.Match; len(m.SubstitutionWeights()) > 0 && match != model.Strict && !options.NoLabels {
					note(cmd, "these labels are for %s matching; for a decoder that matches them strictly, give --no-labels", match)
				}
				write := func(w *bufio.Writer) error {
					exported, err := compile.Export(cmd.Context(), w, args[0], dialect, options)
					if err == nil && exported.Goal != grammar.GoalName {
						note(cmd, "%s is an ordinary label here, so compile the table with --goal %s", grammar.GoalName, exported.Goal)
					}
					if err == nil && (dialect == grammar.Moses || dialect == grammar.MosesPhrase) {
						note(cmd, "the %d scores of each rule are: %s", len(exported.Columns), strings.Join(exported.Columns, " "))
					}
					return err
				}
				if out == "" {
					return textio.Buffered(cmd.OutOrStdout(), write)
				}
				return textio.WriteFile(out, write)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&format, "format", "cdec", "`DIALECT` to write: cdec, joshua, moses or moses-phrase")
	flags.StringVar(&out, "out", "", "`FILE` to write, compressed if it ends in .gz or .zst (default: standard output)")
	flags.IntVar(&options.Grammar, "grammar", 0, "write only the model's `N`th grammar, from 1")
	flags.StringVar(&filter, "filter", "", "write only the rules that can apply to the input in this `FILE`, as decode takes it")
	flags.Var((*natural)(&options.TableLimit), "table-limit", "write only the best `N` rules of each source side")
	flags.BoolVar(&options.NoLabels, "no-labels", false, "write X for each label, which makes plain Hiero of a model with soft matching")
	flags.IntVar(&options.Reordering, "reordering", 0, "write the table of the model's `N`th reordering model, from 1, in place of the rules")
	addThreadsFlag(cmd, &options.Threads)
	return cmd
}
