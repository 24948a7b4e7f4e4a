// Command frontier times Stele beside Moses, Moses2 and cdec on one model, and
// reports CPU time against search error. docs/benchmarking.md describes it.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/internal/textio"
)

// harness holds the flags.
type harness struct {
	model, input, best, work, plot string
	arpas, references              []string
	programs                       map[string]*string // by their usual names
	nBest                          []int
	gaps                           []float64
	repeat                         int
	reuse                          bool
	log                            io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := command().ExecuteContext(ctx)
	if stop(); err != nil {
		os.Exit(1)
	}
}

func command() *cobra.Command {
	h := harness{programs: map[string]*string{}}
	cmd := &cobra.Command{
		Use:   "frontier --model MODEL --input FILE --work FOLDER DECODER:POPLIMIT,...  ...",
		Short: "Time decoders on one model, and report CPU time against search error",
		Long: `Time decoders on one model, and report CPU time against search error as Markdown.

The decoders are stele, stele-cube, moses, moses-incremental, moses2 and cdec.`,
		Example:      "  frontier --model model --arpa lm.arpa --input test.fr --work work --plot frontier.svg stele:30,200 moses2:30,100,1000",
		Args:         cobra.MinimumNArgs(1),
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			h.log = cmd.ErrOrStderr()
			return h.run(cmd.Context(), args, cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&h.model, "model", "", "Stele `MODEL`")
	flags.StringVar(&h.input, "input", "", "`FILE` to translate")
	flags.StringVar(&h.work, "work", "", "`FOLDER` for the converted model and the saved runs")
	flags.StringArrayVar(&h.arpas, "arpa", nil, "ARPA `FILE` of each of the model's LMs, which the other decoders need")
	flags.StringArrayVar(&h.references, "reference", nil, "`FILE` of reference translations, for BLEU; repeat for several")
	flags.StringVar(&h.best, "best", "", "`FILE` whose lines start with the best known scores (default: the best that any run finds)")
	flags.StringVar(&h.plot, "plot", "", "`FILE` to draw the 1-best runs in, ending in .svg or .png")
	flags.IntSliceVar(&h.nBest, "nbest", []int{1}, "lengths of the distinct lists to time")
	flags.Float64SliceVar(&h.gaps, "gaps", []float64{0.05, 0.012, 0.003}, "mean gaps at which to compare the decoders")
	flags.IntVar(&h.repeat, "repeat", 1, "run everything `N` times, and report the median")
	flags.BoolVar(&h.reuse, "reuse", false, "take the other decoders' saved runs where there are some; Stele always runs")
	for _, name := range []string{"stele", "moses", "moses2", "cdec", "build_binary"} {
		h.programs[name] = flags.String(strings.ReplaceAll(name, "_", "-"), name, "`PATH` of this program")
	}
	for _, name := range []string{"model", "input", "work"} {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
	return cmd
}

// parseRuns reads arguments such as moses2:30,100.
func parseRuns(args []string, nBest []int) (runs []*run, err error) {
	for _, arg := range args {
		name, limits, _ := strings.Cut(arg, ":")
		if decoder(name).program() == "" {
			return nil, fmt.Errorf("unknown decoder %q: want stele, stele-cube, moses, moses-incremental, moses2 or cdec", name)
		}
		for _, n := range nBest {
			for text := range strings.SplitSeq(limits, ",") {
				limit, err := strconv.Atoi(text)
				if err != nil || limit < 1 {
					return nil, fmt.Errorf("%q needs a list of pop limits, as in %s:30,100", arg, name)
				}
				runs = append(runs, &run{Decoder: decoder(name), PopLimit: limit, NBest: n})
			}
		}
	}
	return runs, nil
}

func (h *harness) run(ctx context.Context, args []string, out io.Writer) error {
	if h.repeat < 1 || slices.Min(h.nBest) < 1 {
		return errors.New("--repeat and --nbest must be at least 1")
	}
	if ext := filepath.Ext(h.plot); h.plot != "" && ext != ".svg" && ext != ".png" {
		return errors.New("the name of the plot must end in .svg or .png")
	}
	runs, err := parseRuns(args, h.nBest)
	if err != nil {
		return err
	}
	t, err := h.prepare(ctx, slices.ContainsFunc(runs, func(r *run) bool { return !r.Decoder.isStele() }))
	if err != nil {
		return err
	}
	if t.phrases && slices.ContainsFunc(runs, func(r *run) bool { return r.Decoder == "cdec" || r.Decoder == "moses-incremental" }) {
		return errors.New("cdec and moses-incremental do not run phrase-based models")
	}
	judge, err := h.newJudge(t)
	if err != nil {
		return err
	}
	if err := h.measure(ctx, t, runs); err != nil {
		return err
	}
	rows, err := judge.rows(ctx, runs)
	if err != nil {
		return err
	}
	err = textio.Buffered(out, func(w *bufio.Writer) error { h.writeReport(w, rows); return nil })
	if err != nil || h.plot == "" {
		return err
	}
	return drawPlot(h.plot, curvesOf(rows))
}

func (h *harness) note(format string, args ...any) { _, _ = fmt.Fprintf(h.log, format+"\n", args...) }
