package main

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
)

func exportCommand() *cobra.Command {
	var format, out, filter string
	var options compile.ExportOptions
	cmd := &cobra.Command{
		Use:   "export MODEL",
		Short: "Write a model's rules as a cdec, Joshua or Moses table",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dialect, err := grammar.ParseDialect(format)
			if err == nil && filter != "" {
				options.Filter, err = readSentences(filter)
			}
			if err != nil {
				return err
			}
			return withModel(cmd, args[0], func(m *stele.Model) error {
				grammars := m.Scorer().Grammars
				if options.Grammar < 0 || options.Grammar > len(grammars) {
					return fmt.Errorf("--grammar must be from 1 to %d", len(grammars))
				}
				write := func(w *bufio.Writer) error {
					columns, err := compile.Export(cmd.Context(), w, m.Scorer(), dialect, options)
					if err == nil && (dialect == grammar.Moses || dialect == grammar.MosesPhrase) {
						note(cmd, "the %d scores of each rule are: %s", len(columns), strings.Join(columns, " "))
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
	flags.StringVar(&format, "format", "cdec", "dialect to write: cdec, joshua, moses or moses-phrase")
	flags.StringVar(&out, "out", "", "`FILE` to write, compressed if it ends in .gz or .zst (default: standard output)")
	flags.IntVar(&options.Grammar, "grammar", 0, "write only the model's `N`th grammar, from 1")
	flags.StringVar(&filter, "filter", "", "write only the rules that can apply to this tokenised `INPUT`")
	flags.IntVar(&options.TableLimit, "table-limit", 0, "write only the best `N` rules of each source side")
	flags.IntVar(&options.Reordering, "reordering", 0, "write the table of the model's `N`th reordering model, from 1, in place of the rules")
	return cmd
}
