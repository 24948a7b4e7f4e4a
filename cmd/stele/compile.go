package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

type compileFlags struct {
	rules, formats, names []string
	spans                 []int
	goal, weights, filter string
	out                   string
	sources               compile.Sources
	config                model.Config
	options               compile.Options
	phrases               phraseTableFlags
	factors               factorFlags
}

func compileCommand() *cobra.Command {
	f := compileFlags{config: model.NewConfig()}
	cmd := &cobra.Command{
		Use:   "compile --rules FILE [--lm FILE] --weights FILE --out MODEL",
		Short: "Compile rule tables, language models and weights into a model",
		Long: `Compile rule tables, language models and weights into a model folder.

Files may be compressed, and rules may come in any order. The model adds glue
and a rule that copies unknown words, with the features Glue, PassThrough,
WordPenalty and LanguageModel (then LanguageModel2, ...). Bare numbers in a table
are the features PhraseModel_0, ... (cdec), tm_pt_0, ... (Joshua) or
TranslationModel0_0, ... (Moses).

With --format moses-phrase the model is phrase-based. In place of Glue it has
Distortion, PhrasePenalty and, for the first reordering table,
LexicalReordering0_0, ...

--format, --max-span, --table-name, --backoff, --source-factors and
--target-factors take one value for all tables, or one for each.`,
		Example: `  stele compile --rules rules.gz --lm lm.arpa --weights weights --out model
  stele compile --format moses-phrase --rules phrase-table.gz --lm lm.arpa --weights weights --out phrases`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.rules, "rules", nil, "rule table `FILE`; repeat for several")
	flags.StringSliceVar(&f.formats, "format", []string{"cdec"}, "`DIALECT` of the tables: cdec, joshua, moses or moses-phrase")
	flags.IntSliceVar(&f.spans, "max-span", []int{model.DefaultMaxSpan}, "most words that a rule may cover; 0 is any number")
	flags.StringSliceVar(&f.names, "table-name", nil, "`NAME` for a table's bare numbers, which become NAME_0, NAME_1, ...")
	flags.StringVar(&f.goal, "goal", grammar.GoalName, "`LABEL` of the tables' own glue rules, if they have any")
	flags.StringArrayVar(&f.sources.LMs, "lm", nil, "language model `FILE`: ARPA, a KenLM binary, or from 'stele lm build'; repeat for several")
	flags.StringVar(&f.weights, "weights", "", "`FILE` with a line \"Name value\" for each feature")
	flags.StringVar(&f.filter, "filter", "", "keep only the rules that can apply to the tokenised input in this `FILE`")
	flags.StringVar((*string)(&f.config.Search.Match), "match", string(model.Strict), "the model's `MODE` of label matching: strict or soft")
	flags.IntVar(&f.config.Search.TableLimit, "table-limit", model.DefaultTableLimit, "the model's number of rules tried for each source side; 0 is all")
	flags.StringVar(&f.out, "out", "", "`MODEL` folder to write or replace")
	addQuantizeFlag(cmd, &f.options.Quantize)
	addMemoryFlag(cmd, &f.options.Memory, compile.DefaultMemory)
	addThreadsFlag(cmd, &f.options.Threads)
	f.phrases.add(cmd)
	f.factors.add(cmd)
	require(cmd, "rules", "weights", "out")
	return cmd
}

func addQuantizeFlag(cmd *cobra.Command, quantize *bool) {
	cmd.Flags().BoolVar(quantize, "quantize", false, "round the scores, which makes the model smaller (default: keep them exact)")
}

// forTable returns the value of a flag that is given once or for each table.
func forTable[T any](values []T, table int) (value T) {
	if len(values) > 0 {
		value = values[min(table, len(values)-1)]
	}
	return value
}

func (f *compileFlags) run(cmd *cobra.Command) (err error) {
	for _, count := range []int{len(f.formats), len(f.spans), len(f.names)} {
		if count > 1 && count != len(f.rules) {
			return fmt.Errorf("there are %d tables: give --format, --max-span and --table-name once, or once for each", len(f.rules))
		}
	}
	if slices.Min(f.spans) < 0 || f.config.Search.TableLimit < 0 {
		return errors.New("--max-span and --table-limit cannot be negative")
	}
	if match := f.config.Search.Match; match != model.Strict && match != model.Soft {
		return fmt.Errorf("--match must be strict or soft for a text table, not %q", match)
	}
	for i, path := range f.rules {
		dialect, err := grammar.ParseDialect(forTable(f.formats, i))
		if err != nil {
			return err
		}
		f.sources.Tables = append(f.sources.Tables, compile.Table{
			Path: path, MaxSpan: forTable(f.spans, i),
			Table: grammar.Table{Dialect: dialect, Name: forTable(f.names, i), Goal: f.goal},
		})
	}
	if err := errors.Join(f.phrases.apply(cmd, &f.sources, &f.config), f.factors.apply(&f.sources, &f.config)); err != nil {
		return err
	}
	if f.sources.Weights, err = model.ReadWeights(f.weights); err != nil {
		return err
	}
	if f.filter != "" {
		if f.options.Filter, err = readSentences(f.filter, textio.Fields); err != nil {
			return err
		}
	}
	f.options.Note = func(text string) { note(cmd, "%s", text) }
	if err := compile.Model(cmd.Context(), f.sources, f.config, f.out, f.options); err != nil {
		return err
	}
	return withModel(cmd, f.out, func(*stele.Model) error { return nil })
}

func readSentences(path string, tokens func(line string) []string) ([][]string, error) {
	lines, err := textio.ReadLines(path)
	sentences := make([][]string, len(lines))
	for i, line := range lines {
		sentences[i] = tokens(line)
	}
	return sentences, err
}
