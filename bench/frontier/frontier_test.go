package main

import (
	"bytes"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/synthetic"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

func timed(d decoder, milliseconds, gap float64) row {
	return row{run: &run{Decoder: d, NBest: 1}, milliseconds: milliseconds, gap: gap}
}

func TestInterpolationNeverExtrapolates(t *testing.T) {
	curves := curvesOf([]row{
		timed("stele", 16, 0.001), timed("stele", 1, 0.1), timed("stele", 20, 0.05), timed("stele", -1, 0),
		timed("cdec", 40, 0.01), timed("cdec", 80, 0.0001), timed("moses", 30, 0.1), timed("moses", 50, 0.01),
	})
	for gap, want := range map[float64][3]string{
		0.2: {"≤ 1.0", "?", "?"}, 0.1: {"1.0", "≤ 40.0×", "≤ 30.0×"}, 0.01: {"4.0", "10.0×", "10.0×"},
		0.001: {"16.0", "3.5×", "≥ 3.1×"}, 0: {"≥ 16.0", "≤ 5.0×", "?"},
	} {
		own := curves[0].at(gap)
		got := [3]string{bounded(number(own.milliseconds, 1), own.atMost, own.atLeast), curves[1].at(gap).over(own), fastest(curves[1:], gap).over(own)}
		if got != want {
			t.Errorf("gap %v: got %q, want %q", gap, got, want)
		}
	}
}

func TestOutputsAreReadAsDistinctLists(t *testing.T) {
	for scored, output := range map[bool]string{
		false: "0 ||| a b  ||| LM0= -1 ||| -2\n0 ||| a b ||| LM0= -2 ||| -3\n1 |||  ||| ||| -4 ||| 0-0\n", true: "-2 a b \n-4\n",
	} {
		path := testdir.Write(t, "output", output)
		if got, err := readLists(path, 2, scored, 0.5); err != nil || !reflect.DeepEqual(got, []list{{"a b", []float64{-1.5}}, {"", []float64{-3.5}}}) {
			t.Errorf("got %v, %v", got, err)
		}
		_, err := readLists(path, 3, scored, 0)
		check.Fails(t, err, "no translation of line 3")
	}
}

func TestFiguresOfARun(t *testing.T) {
	rows, err := new(judge).rows(t.Context(), []*run{
		{Decoder: "stele", NBest: 3, Pass: []float64{9, 3, 2}, Load: []float64{1, 1, 5}, Lists: []list{{Scores: []float64{-1, -2, -6}}, {Scores: []float64{-4}}}},
		{Decoder: "moses", NBest: 3, Pass: []float64{1}, Load: []float64{0}, Lists: []list{{Scores: []float64{-0.9996, -3}}, {Scores: []float64{-3}}}},
	})
	check.OK(t, err)
	r := rows[0]
	for i, pair := range [][2]float64{{r.milliseconds, 1000}, {r.gap, 0.5}, {float64(r.atBest), 1}, {r.listLength, 2}, {r.listScore, -3.5}, {r.sharedScore, -2.75}, {rows[1].gap, 0}} {
		if math.Abs(pair[0]-pair[1]) > 0.001 {
			t.Errorf("figure %d is %v, want %v", i, pair[0], pair[1])
		}
	}
}

func buildStele(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "stele.exe")
	if output, err := exec.Command("go", "build", "-o", path, "../../cmd/stele").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return path
}

// With next to no pruning, every decoder on the PATH must find the same best scores, under
// a model that has all that the conversion must take care of.
func TestAllDecodersSearchTheSameModel(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	files, err := synthetic.Write(t.Context(), dir, synthetic.Size{Words: 3000, Corpus: 300, Inputs: 5})
	check.OK(t, err)
	weights, err := model.ReadWeights(files.Weights)
	check.OK(t, err)
	weights["LanguageModel_OOV"], weights["LanguageModel2"], weights["PassThrough"] = -1.5, 0.1, -200
	config := model.NewConfig()
	config.Search.TableLimit, config.WordPenalty.Markers = 3, true
	sources := compile.Sources{Tables: []compile.Table{files.Table()}, LMs: []string{files.ARPA, files.ARPA}, Weights: weights}
	check.OK(t, compile.Model(t.Context(), sources, config, in("model"), compile.Options{}))
	lines, err := textio.ReadLines(files.Input)
	check.OK(t, err)
	for i, line := range lines {
		words := strings.Fields(line)
		lines[i] = strings.Join(words[:min(len(words), 5)], " ") + strings.Repeat(" unseen", i%2)
	}
	check.OK(t, writeLines(files.Input, lines...))

	args := []string{"--stele", buildStele(t), "--model", in("model"), "--input", files.Input, "--reference", files.Input, "--work", in("work"),
		"--arpa", files.ARPA, "--arpa", files.ARPA, "--nbest", "1,5", "--reuse"}
	decoders := 0
	for _, d := range []decoder{"stele", "stele-cube", "moses", "moses2", "cdec"} { // incremental search takes only one LM
		_, noProgram := exec.LookPath(d.program())
		if _, noKenLM := exec.LookPath("build_binary"); d.isStele() || noProgram == nil && noKenLM == nil {
			args, decoders = append(args, string(d)+":5000"), decoders+1
		}
	}
	for _, reused := range []int{0, 2 * (decoders - 2)} {
		var report bytes.Buffer
		cmd := command()
		cmd.SetArgs(args)
		cmd.SetOut(&report)
		cmd.SetErr(io.Discard)
		check.OK(t, cmd.ExecuteContext(t.Context()))
		if text := report.String(); strings.Count(text, " | 0.0000 | 5 | ") != 2*decoders || strings.Count(text, "* |") != reused {
			t.Fatal(text)
		}
	}
}

func TestPlotNamesEachDecoder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plot.svg")
	check.OK(t, drawPlot(path, curvesOf([]row{timed("stele", 1, 0.1), timed("stele", 4, 0), timed("moses2", 9, 0.02)})))
	if svg, _ := os.ReadFile(path); !bytes.Contains(svg, []byte(">stele<")) || !bytes.Contains(svg, []byte(">moses2<")) {
		t.Errorf("got %.500s", svg)
	}
}
