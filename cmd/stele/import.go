package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/compat"
)

func importCommand() *cobra.Command {
	var out, weights string
	var lms, tables []string
	var options compile.Options
	cmd := &cobra.Command{
		Use:   "import CONFIG --out MODEL",
		Short: "Turn a moses.ini, a cdec.ini or a joshua.config into a model",
		Long: `Turn a moses.ini, a cdec.ini or a joshua.config into a model, which gives each
derivation the score that the other decoder gives it.

Tables must be text, and language models ARPA or KenLM files. Relative paths start from the
folder of CONFIG, or else from the current one. A setting that would change a score
and is not supported is refused by name, and all obstacles are reported at once.

--lm and --rules stand in for files that have moved or cannot be read. NAME is the
file's feature, or its path in CONFIG. Without it, they replace the unreadable files in order.`,
		Example: `  stele import moses.ini --out model
  stele import moses.ini --rules phrase-table.gz --lm LM0=news.arpa --out model
  stele import cdec.ini --weights weights.final --out model`,
		Args: arguments("CONFIG"),
		RunE: func(cmd *cobra.Command, args []string) error {
			var standIns []compat.StandIn
			for _, argument := range lms {
				standIns = append(standIns, compat.ParseStandIn(compat.LM, argument))
			}
			for _, argument := range tables {
				standIns = append(standIns, compat.ParseStandIn(compat.Rules, argument))
			}
			system, err := compat.Read(args[0], weights, standIns...)
			if err != nil {
				return err
			}
			for _, replaced := range system.Replaced {
				note(cmd, "%s", replaced)
			}
			if len(system.Ignored) > 0 {
				note(cmd, "these settings change no score, and the model does not keep them: %s", strings.Join(system.Ignored, ", "))
			}
			options.Note = func(text string) { note(cmd, "%s", text) }
			if err := system.Compile(cmd.Context(), out, options); err != nil {
				return err
			}
			return withModel(cmd, out, func(*stele.Model) error { return nil })
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "`MODEL` folder to write or replace")
	cmd.Flags().StringVar(&weights, "weights", "", "cdec's `FILE` of weights (default: the one that CONFIG names, or the file weights beside it)")
	cmd.Flags().StringArrayVar(&lms, "lm", nil, "`[NAME=]FILE` to read in place of a language model or an operation sequence model; can be repeated")
	cmd.Flags().StringArrayVar(&tables, "rules", nil, "`[NAME=]FILE` to read in place of a rule, phrase or reordering table; can be repeated")
	addQuantizeFlag(cmd, &options.Quantize)
	addMemoryFlag(cmd, &options.Memory, compile.DefaultMemory)
	addThreadsFlag(cmd, &options.Threads)
	require(cmd, "out")
	return cmd
}
