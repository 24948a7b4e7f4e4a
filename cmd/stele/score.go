package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/eval"
	"github.com/stele-mt/stele/internal/textio"
)

type scoreFlags struct {
	references, metrics, systems []string
	baseline                     []string
	scoreOnly                    bool
	decimals                     uint8
	options                      eval.Options
	resampling                   eval.Resampling
}

func scoreCommand() *cobra.Command {
	var f scoreFlags
	cmd := &cobra.Command{
		Use:        "score --reference FILE [flags] < TRANSLATIONS",
		SuggestFor: []string{"bleu", "eval", "evaluate"},
		Short:      "Score translations against references, and compare systems",
		Long: `Score the translations on standard input, one a line, against references.
BLEU, chrF and TER equal sacreBLEU's, and their signatures go to standard error.
METEOR matches exact words and stems only. accuracy is the share of words that
are right, and cer the character error rate.

With --baseline or --system, print a table of means over tuning runs, with
confidence intervals and each system's significance against the baseline.`,
		Example: `  stele score --reference test.en --metric bleu,chrf,ter < output.en
  stele score --reference test.en --baseline old1.en,old2.en --system new1.en,new2.en`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.references, "reference", nil, "`FILE` of reference translations; repeat for several")
	flags.StringSliceVar(&f.metrics, "metric", []string{string(eval.BLEU)}, "bleu, chrf, ter, nist, meteor, krs, length, accuracy, cer or all; repeat, or separate `NAMES` by commas")
	flags.StringVar((*string)(&f.options.Tokenizer), "tokenize", string(eval.Tokenize13a), "sacreBLEU's `TOKENISER`: 13a, intl, char or zh, or none for tokenised text; chrF, TER, accuracy and CER ignore it")
	flags.BoolVar(&f.options.Lowercase, "lowercase", false, "ignore case, as TER and METEOR always do")
	flags.StringVar(&f.options.Language, "language", "en", "`CODE` of the language of METEOR's stemmer, or none")
	flags.BoolVar(&f.scoreOnly, "score-only", false, "print only the scores, one a line")
	flags.Uint8Var(&f.decimals, "decimals", 2, "digits after the decimal point")
	addThreadsFlag(cmd, &f.options.Threads)
	heading(cmd, "Comparing systems")
	flags.StringSliceVar(&f.baseline, "baseline", nil, "output `FILES` of the baseline's runs, separated by commas")
	flags.StringArrayVar(&f.systems, "system", nil, "output `FILES` of a system's runs, separated by commas; repeat for more systems (default: standard input)")
	flags.IntVar(&f.resampling.Trials, "trials", eval.DefaultTrials, "trials of the significance test")
	flags.IntVar(&f.resampling.Samples, "samples", eval.DefaultSamples, "bootstrap samples for the confidence intervals")
	flags.Uint64Var(&f.resampling.Seed, "seed", 1, "seed of the trials and samples")
	require(cmd, "reference")
	exclude(cmd, "score-only", "baseline", "system")
	return cmd
}

// namedScorer is a scorer with the title and the signature of its metric.
type namedScorer struct {
	*eval.Scorer
	title, signature string
}

// scoredSystem holds the lines of each run of a system.
type scoredSystem struct {
	name string
	runs [][]string
}

func (f *scoreFlags) run(cmd *cobra.Command) error {
	references, err := textio.ReadAligned(f.references...)
	if err != nil {
		return err
	}
	scorers, err := f.scorers(references)
	if err != nil {
		return err
	}
	systems, err := f.readSystems(cmd)
	if err != nil {
		return err
	}
	for _, system := range systems {
		if err := textio.CheckAligned(system.name, len(system.runs[0]), f.references[0], len(references[0])); err != nil {
			return err
		}
		noteAccents(cmd, system, references)
	}
	for _, scorer := range scorers {
		if scorer.signature != "" && !f.scoreOnly {
			note(cmd, "%s signature: %s|version:stele-%s", scorer.title, scorer.signature, version())
		}
	}
	return textio.Buffered(cmd.OutOrStdout(), func(out *bufio.Writer) error {
		if len(f.baseline)+len(f.systems) > 0 {
			return f.printTable(cmd.Context(), out, scorers, systems)
		}
		for _, scorer := range scorers {
			score, err := scorer.Score(cmd.Context(), systems[0].runs[0])
			if err != nil {
				return err
			}
			if !f.scoreOnly {
				out.WriteString(scorer.title + " = ")
			}
			fmt.Fprintf(out, "%.*f\n", f.decimals, score)
		}
		return nil
	})
}

// noteAccents warns of words that would match but for the way in which their accents are encoded.
// The scores do not make up for that, since sacreBLEU's do not.
func noteAccents(cmd *cobra.Command, system scoredSystem, references [][]string) {
	var lines []int
	for i := range references[0] {
		differs := func(run []string) bool {
			return slices.ContainsFunc(references, func(reference []string) bool { return differInAccents(run[i], reference[i]) })
		}
		if slices.ContainsFunc(system.runs, differs) {
			lines = append(lines, i+1)
		}
	}
	if len(lines) > 0 {
		note(cmd, "warning: %s and the references differ in composed and decomposed accents on %d lines, first on line %d; "+
			"such words do not match, as in sacreBLEU, unless you convert both to Unicode's form NFC", system.name, len(lines), lines[0])
	}
}

// differInAccents reports whether either line has a decomposed letter that the other has composed.
func differInAccents(a, b string) bool {
	decomposesFor := func(line, other string) bool {
		for line != "" {
			end := norm.NFC.NextBoundaryInString(line, true)
			letter := line[:end]
			if !norm.NFC.IsNormalString(letter) && strings.Contains(other, norm.NFC.String(letter)) {
				return true
			}
			line = line[end:]
		}
		return false
	}
	return decomposesFor(a, b) || decomposesFor(b, a)
}

func (f *scoreFlags) scorers(references [][]string) ([]namedScorer, error) {
	var scorers []namedScorer
	for _, name := range f.metrics {
		metrics := []eval.Metric{eval.Metric(strings.ToLower(strings.TrimSpace(name)))}
		if metrics[0] == "all" {
			metrics = eval.Metrics()
		}
		for _, metric := range metrics {
			scorer, err := eval.NewScorer(metric, references, f.options)
			if err != nil {
				return nil, err
			}
			scorers = append(scorers, namedScorer{scorer, metric.Title(), metric.Signature(len(references), f.options)})
		}
	}
	if len(scorers) == 0 {
		return nil, errors.New("--metric names no metric")
	}
	return scorers, nil
}

// readSystems returns the baseline, if there is one, and then the other systems.
func (f *scoreFlags) readSystems(cmd *cobra.Command) ([]scoredSystem, error) {
	var groups [][]string
	if len(f.baseline) > 0 {
		groups = append(groups, f.baseline)
	}
	for _, list := range f.systems {
		groups = append(groups, strings.Split(list, ","))
	}
	var systems []scoredSystem
	for _, paths := range groups {
		runs, err := textio.ReadAligned(paths...)
		if err != nil {
			return nil, err
		}
		systems = append(systems, scoredSystem{paths[0], runs})
	}
	if len(f.systems) > 0 {
		return systems, nil
	}
	input := standardInput(cmd)
	lines, err := input.All()
	return append(systems, scoredSystem{input.Name(), [][]string{lines}}), err
}

func (f *scoreFlags) printTable(ctx context.Context, out *bufio.Writer, scorers []namedScorer, systems []scoredSystem) error {
	rows := "metric\tsystem\truns\tmean\trun s.d.\t95% interval"
	if len(f.baseline) > 0 {
		rows += "\tdifference\t95% interval\tp"
	}
	number := func(value float64) string { return fmt.Sprintf("%.*f", f.decimals, value) }
	interval := func(i eval.Interval) string { return number(i.Low) + " to " + number(i.High) }
	for _, scorer := range scorers {
		var baseline []eval.Stats
		for _, system := range systems {
			var runs []eval.Stats
			for _, lines := range system.runs {
				stats, err := scorer.Stats(ctx, lines)
				if err != nil {
					return err
				}
				runs = append(runs, stats)
			}
			summary, err := scorer.Summarize(ctx, runs, f.resampling)
			if err != nil {
				return err
			}
			rows += fmt.Sprintf("\n%s\t%s\t%d\t%s\t%s\t%s", scorer.title, system.name, len(runs),
				number(summary.Mean), number(summary.Deviation), interval(summary.Interval))
			switch {
			case baseline != nil:
				versus, err := scorer.Compare(ctx, baseline, runs, f.resampling)
				if err != nil {
					return err
				}
				rows += fmt.Sprintf("\t%+.*f\t%s\t%.4f", f.decimals, versus.Difference, interval(versus.Interval), versus.P)
			case len(f.baseline) > 0:
				baseline = runs
				rows += "\tbaseline\t-\t-"
			}
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintln(table, rows)
	return errors.Join(err, table.Flush())
}
