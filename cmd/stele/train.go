package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train"
)

func trainCommand() *cobra.Command {
	var job train.Job
	var search stele.Options
	var out, work string
	cmd := &cobra.Command{
		Use:   "train --source FILE --target FILE --out MODEL",
		Short: "Train and tune a model on parallel text",
		Long: `Train a model on parallel text: tokenise, align, estimate a language model,
extract rules and tune. With no dev set, one is held out. Files may be compressed.

Run the same command again to resume; a stage whose inputs or settings changed
is redone. The stages hold the corpus, so they are removed at the end, unless
--work names a folder for them. The search flags are those that tuning decodes with.`,
		Example: `  stele train --source train.de --target train.en --out de-en
  stele train --corpus deu.txt --columns 2,1 --system phrase --out de-en-phrases
  stele train --corpus memory.tmx --source-language de --target-language en --out de-en`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			applySearch(&job, search)
			limitMemory(cmd, job.Memory)
			if cache, err := cacheFolder(); err == nil {
				job.Cache = filepath.Join(cache, "jobs")
			}
			var report train.Report
			err := withProgress(cmd.ErrOrStderr(), func(show func(train.Event)) (err error) {
				job.Progress = show
				report, err = train.Train(cmd.Context(), job, out, work)
				return err
			})
			if err != nil {
				return err
			}
			return printReport(cmd.ErrOrStderr(), out, report)
		},
	}
	flags := cmd.Flags()
	heading(cmd, "Stages")
	flags.StringVar(&out, "out", "", "`MODEL` folder to write or replace")
	flags.StringVar(&work, "work", "", "`FOLDER` to keep the stages in, for this model and others (default: MODEL/"+model.WorkDir+", until training ends)")
	flags.StringVar(&job.System, "system", "", fmt.Sprintf("`KIND` of model: %s (default %s, or phrase with --characters)", strings.Join(train.Systems(), ", "), train.Systems()[0]))
	addDataFlags(cmd, &job.Data)
	heading(cmd, "Language model")
	flags.IntVar(&job.LMOrder, "lm-order", 0, fmt.Sprintf("order of the language model (default %d, or %d on characters)", train.DefaultLMOrder, train.DefaultCharacterLMOrder))
	flags.IntSliceVar(&job.LMPrune, "lm-prune", nil, "drop n-grams seen at most this often: `COUNTS` by order, such as 0,0,1")
	addRescoringFlags(cmd, &job)
	addRuleFlags(cmd, &job, train.DefaultLabels+" for hiero, or boundary with a setting that needs labels")
	flags.StringVar((*string)(&job.Prune), "prune", "", "`PRUNING`: counts (default) drops rare rules and rounds scores; none keeps every rule and n-gram, exactly")
	addOrderFlags(cmd, &job.Order)
	addForcingFlags(cmd, &job.Forcing)
	addHRSCFGFlags(cmd, &job)
	addTuningFlags(cmd, &job.Tuning)
	flags.BoolVar(&job.NoTuning, "no-tuning", false, "keep the initial weights, and hold no dev set out")
	addSearchFlags(cmd, &search)
	flags.Lookup("table-limit").Usage = fmt.Sprintf("the model's number of rules tried for each source side; 0 is all (default %d)", model.DefaultTableLimit)
	flags.Lookup("match").Usage = "the model's `MODE` of label matching: soft, strict or preference (default soft, or strict for syntax)"
	addResourceFlags(cmd, &job.Resources)
	showFirst(cmd, "source", "target", "corpus", "out", "source-language", "target-language", "dev-source", "dev-target", "system", "memory")
	require(cmd, "out")
	return cmd
}

func printReport(out io.Writer, dir string, r train.Report) error {
	count := func(n int) string { return humanize.Comma(int64(n)) }
	c := r.Corpus
	rows := []string{"", fmt.Sprintf("model\t%s, %s", dir, humanize.Bytes(uint64(r.Bytes))),
		fmt.Sprintf("corpus\t%s pairs, %s source and %s target words", count(c.Pairs), count(c.SourceWords), count(c.TargetWords))}
	if c.Empty+c.TooLong > 0 {
		rows = append(rows, fmt.Sprintf("skipped\t%s pairs with an empty side, %s too long", count(c.Empty), count(c.TooLong)))
	}
	if c.Withheld > 0 {
		rows = append(rows, fmt.Sprintf("held out\t%s of them while tuning: the dev set, and those that share a side with it", count(c.Withheld)))
	}
	rows = append(rows, "rules\t"+humanize.Comma(r.Rules))
	if r.NGrams > 0 {
		rows = append(rows, "n-grams\t"+count(r.NGrams))
	}
	if t := r.Tuned; t != nil {
		rows = append(rows, fmt.Sprintf("dev %s\t%.2f on %s sentences, from %.2f before tuning", t.Metric.Title(), t.Best.Score, count(c.Dev), t.Rounds[0].Score))
	} else {
		rows = append(rows, "weights\tnot tuned")
	}
	rows = append(rows, "", "stage\ttime\tCPU")
	var total train.Cost
	for _, s := range r.Stages {
		total.Wall, total.CPU = total.Wall+s.Wall, total.CPU+s.CPU
		rows = append(rows, timingRow(s))
	}
	rows = append(rows, timingRow(train.Timing{Stage: "total", Cost: total}))
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(table, strings.Join(rows, "\n")); err != nil {
		return err
	}
	return table.Flush()
}

func timingRow(t train.Timing) string {
	row := t.Stage + "\t" + formatDuration(t.Wall) + "\t" + formatDuration(t.CPU)
	if t.Reused {
		row += " (in an earlier run)"
	}
	return row
}
