package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/lm/estimate"
	"github.com/stele-mt/stele/train/corpus"
)

func lmCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lm",
		Short: "Build an n-gram language model, or score text with one",
	}
	onlySubcommands(cmd)
	cmd.AddCommand(lmBuildCommand(), lmScoreCommand())
	return cmd
}

// lmText is the --text flag of both commands.
type lmText string

func (t *lmText) addFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(t), "text", "", "`FILE` of tokenised text, one sentence a line (default: standard input)")
}

func (t *lmText) open(cmd *cobra.Command) (*textio.Lines, error) {
	if *t == "" {
		return standardInput(cmd), nil
	}
	return textio.OpenLines(string(*t))
}

func lmBuildCommand() *cobra.Command {
	var input lmText
	var out string
	var options estimate.Options
	cmd := &cobra.Command{
		Use:   "build --order N --out FILE [flags] < TEXT",
		Short: "Estimate an interpolated modified Kneser-Ney model",
		Example: `  stele lm build --order 4 --out en.lm < train.en
  stele lm build --order 5 --prune 0,0,1 --text train.en.gz --out en.arpa.gz`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmp.Or(options.Check(), estimate.CheckName(out), prepareFile(out, string(input))); err != nil {
				return err
			}
			if options.Quantize && estimate.IsARPA(out) {
				return errors.New("--quantize is for the binary form, and the name after --out asks for ARPA")
			}
			limitMemory(cmd, options.Memory)
			lines, err := input.open(cmd)
			if err != nil {
				return err
			}
			defer lines.Close()
			text, err := readComposed(lines)
			if err != nil {
				return err
			}
			model, err := estimate.New(cmd.Context(), text, text.Vocabulary.All(), options)
			if err != nil {
				return fmt.Errorf("%s: %w", lines.Name(), err)
			}
			for i, order := range model.Orders {
				kind := "discounts"
				if order.Fallback {
					kind = "too few rare ones, so fixed discounts"
				}
				note(cmd, "%d %d-grams; %s %.4g %.4g %.4g", order.NGrams, i+1, kind, order.Discounts[0], order.Discounts[1], order.Discounts[2])
			}
			if model.PrunedToFit {
				note(cmd, "%s", model.PruningNote())
			}
			return model.WriteFile(cmd.Context(), out)
		},
	}
	input.addFlag(cmd)
	flags := cmd.Flags()
	flags.IntVar(&options.Order, "order", 0, fmt.Sprintf("length of the longest n-grams, from 1 to %d", lm.MaxOrder))
	flags.StringVar(&out, "out", "", "`FILE` to write: ARPA if it ends in .arpa, .arpa.gz or .arpa.zst, else binary")
	flags.IntSliceVar(&options.Prune, "prune", nil, "drop n-grams seen at most this often: `COUNTS` by order, such as 0,0,1; the last holds for higher orders")
	flags.BoolVar(&options.Quantize, "quantize", false, "round the scores, for a binary file of about 6 bytes an n-gram")
	flags.Var((*byteSize)(&options.Memory), "memory", "memory to work in; a model that would not fit is pruned further (default: no limit)")
	addThreadsFlag(cmd, &options.Threads)
	require(cmd, "order", "out")
	return cmd
}

// readComposed reads sentences with their accents composed, as a trained model spells its words.
func readComposed(lines *textio.Lines) (*corpus.Text, error) {
	text := corpus.NewText()
	var words []string
	for lines.Next() {
		words = textio.AppendFields(words[:0], norm.NFC.String(lines.Text()))
		text.Add(words)
	}
	return text, lines.Err()
}

func lmScoreCommand() *cobra.Command {
	var input lmText
	var perSentence bool
	cmd := &cobra.Command{
		Use:     "score LM [flags] < TEXT",
		Short:   "Give the perplexity of text under an ARPA, KenLM or Stele model",
		Example: "  stele lm score en.lm < test.en",
		Args:    arguments("LM"),
		RunE: func(cmd *cobra.Command, args []string) error {
			lines, err := input.open(cmd)
			if err != nil {
				return err
			}
			defer lines.Close()
			return lm.Use(cmd.Context(), args[0], func(model *lm.Model) error {
				return textio.Buffered(cmd.OutOrStdout(), func(out *bufio.Writer) error {
					return printLMScores(cmd, out, model, lines, perSentence)
				})
			})
		},
	}
	input.addFlag(cmd)
	cmd.Flags().BoolVar(&perSentence, "sentences", false,
		"print each line's log10 probability, tokens and unknown words; the totals go to standard error")
	return cmd
}

func printLMScores(cmd *cobra.Command, out *bufio.Writer, model *lm.Model, lines *textio.Lines, perSentence bool) error {
	var total lm.Tally
	var words [][]byte
	for cmd.Context().Err() == nil && lines.Next() {
		words = textio.AppendFields(words[:0], lines.Bytes())
		tally := model.Tally(words)
		if err := model.Err(); err != nil {
			return err
		}
		total.Add(tally)
		if perSentence {
			fmt.Fprintf(out, "%.6f\t%d\t%d\n", tally.LogProb, tally.Tokens, tally.Unknown)
		}
	}
	if err := cmp.Or(out.Flush(), lines.Err(), cmd.Context().Err()); err != nil {
		return err
	}
	if total.Tokens == 0 {
		return fmt.Errorf("%s has no lines to score", lines.Name())
	}
	summary := cmd.OutOrStdout()
	if perSentence {
		summary = cmd.ErrOrStderr()
	}
	_, err := fmt.Fprintf(summary, "perplexity\t%.4f\nperplexity without unknown words\t%.4f\nunknown words\t%d\ntokens\t%d\n",
		total.Perplexity(), total.KnownPerplexity(), total.Unknown, total.Tokens)
	return err
}
