package stele_test

import (
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/cube"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/compat"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/internal/testkit/synthetic"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

func readLines(t *testing.T, dir, name string) []string {
	t.Helper()
	all, err := textio.ReadLines(filepath.Join(dir, name))
	check.OK(t, err)
	return all
}

// bestScores reads the first column of best.tsv.
func bestScores(t *testing.T, dir string) (scores []float64) {
	for _, line := range readLines(t, dir, "best.tsv") {
		value, err := strconv.ParseFloat(strings.Fields(line)[0], 64)
		check.OK(t, err)
		scores = append(scores, value)
	}
	return scores
}

func TestCdecForestHasAllItsDerivations(t *testing.T) {
	data, dir := testdir.Data(t, "cdec-australia"), t.TempDir()
	table := compile.Table{Path: filepath.Join(data, "australia.scfg.gz"), Table: grammar.Table{Dialect: grammar.Cdec}, MaxSpan: 10}
	check.OK(t, compile.Model(t.Context(), compile.Sources{Tables: []compile.Table{table}}, model.NewConfig(), dir, compile.Options{}))
	source, _, _ := strings.Cut(readLines(t, data, "input.txt")[0], "|||")
	sentence := oracle.Parsed(oracle.Rules(t, dir), strings.Fields(source), unpruned(stele.Options{NBest: 2}))
	var search cube.Search
	check.OK(t, search.Run(t.Context(), sentence))
	if got, want := fmt.Sprintf("-lm_paths %.6g", search.Forest.Derivations()), readLines(t, data, "gold.statistics")[2]; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestScoresReachJoshuas(t *testing.T) {
	data, dir := testdir.Data(t, "joshua-bn-en"), t.TempDir()
	system, err := compat.Read(filepath.Join(data, "joshua.config"), "")
	check.OK(t, err)
	check.OK(t, system.Compile(t.Context(), dir, compile.Options{}))
	m, joshua, input := open(t, dir), bestScores(t, data), readLines(t, data, "input.bn")
	for _, search := range []stele.Search{stele.Cube, stele.Guided} {
		results, err := m.TranslateAll(t.Context(), input, stele.Options{Search: search, PopLimit: 1000, TableLimit: stele.Unlimited}, 0)
		check.OK(t, err)
		var mean float64
		for i, result := range results {
			const printed = 0.002 // Joshua's three decimals of a 32-bit sum
			got := result.Hypotheses[0].Score
			if mean += got / float64(len(joshua)); got < joshua[i]-printed {
				t.Errorf("%s: sentence %d scores %v, below Joshua's %v", search, i, got, joshua[i])
			}
		}
		if t.Logf("%s: mean score %.4f", search, mean); mean < -214.69 {
			t.Errorf("%s: the mean score is %v", search, mean)
		}
	}
}

func TestSearchErrorOnDecodeBench(t *testing.T) {
	data, dir := testdir.Data(t, "decode-bench"), t.TempDir()
	files := synthetic.Files{Rules: filepath.Join(data, "rules"), ARPA: filepath.Join(data, "lm.arpa"), Weights: filepath.Join(data, "weights")}
	check.OK(t, files.Compile(t.Context(), dir, compile.Options{}))
	m, best := open(t, dir), bestScores(t, data)
	for _, options := range []stele.Options{{}, {Search: stele.Cube, PopLimit: 1000}} {
		results, err := m.TranslateAll(t.Context(), readLines(t, data, "input.fr"), options, 0)
		check.OK(t, err)
		var gap, above float64
		for i, result := range results {
			difference := best[i] - result.Hypotheses[0].Score
			gap, above = gap+difference/float64(len(best)), math.Max(above, -difference)
		}
		// The best scores are converged, so one above them is a scoring bug.
		if t.Logf("search %q: mean gap %.5f", options.Search, gap); gap > 0.005 || above > 0.001 {
			t.Errorf("%+v: the mean gap is %v, and a score is %v above the best known", options, gap, above)
		}
	}
}
