package compat_test

import (
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/compat"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/textio"
)

// runMoses returns what a command line writes to standard output, and as its n-best list.
func runMoses(t *testing.T, flags string) (best, list string) {
	run, err := compat.ParseMosesRun(strings.Fields("-f phrase.ini -pop-limit 0 " + flags))
	check.OK(t, err)
	m, err := run.OpenCached(t.Context(), "cache", compile.Options{}, func(string) {})
	check.OK(t, err)
	defer func() { check.OK(t, m.Close()) }()
	lines, err := textio.ReadLines("input")
	check.OK(t, err)
	results, err := m.TranslateAll(t.Context(), lines, run.Options, 1)
	check.OK(t, err)
	for _, r := range results {
		best, list = best+string(run.AppendBest(nil, &r)), list+string(run.AppendNBest(nil, &r))
	}
	return best, list
}

// The translations are those that Moses (3445289) prints.
func TestMinimumBayesRiskChoosesAsMosesDoes(t *testing.T) {
	enterSystems(t)
	_, plainList := runMoses(t, "-n-best-list list 3")
	for flags, want := range map[string]string{
		"-mbr":                           "the black cat sleeps\nthe zorg of 7up cat sleeps\nthe cat , black cat of the cat\n",
		"-mbr -mbr-scale 0.1":            "the sleeps black cat\nof the zorg sleeps 7up cat\nthe cat , black cat of the cat\n",
		"-mbr -mbr-size 10 -mbr-scale 0": "cat the black sleeps\nof the zorg 7up cat sleeps\ncat , the black cat of the cat\n",
	} {
		if got, _ := runMoses(t, flags); got != want {
			t.Errorf("%s: got\n%s", flags, got)
		}
		if got, list := runMoses(t, flags+" -n-best-list list 3"); got != want || list != plainList {
			t.Errorf("%s, with a list: got\n%s%s", flags, got, list)
		}
	}
}

func TestAnImportedModelKeepsMinimumBayesRisk(t *testing.T) {
	enterSystems(t)
	replaceIn(t, "phrase.ini", "[mapping]", "[minimum-bayes-risk]\ntrue\n[mbr-scale]\n0.1\n[mapping]")
	m := imported(t, "phrase.ini")
	const chosen, best = "the sleeps black cat", "the black cat sleeps"
	for _, c := range []struct {
		mbr, nBest int
		want       string
	}{{0, 0, chosen}, {stele.NoMBR, 0, best}, {0, 2, best}, {200, 2, chosen}} {
		result, err := m.Translate(t.Context(), "le chat noir dort", stele.Options{MBR: c.mbr, NBest: c.nBest, PopLimit: stele.Unlimited})
		check.OK(t, err)
		if result.Text() != c.want || len(result.Hypotheses) != max(c.nBest, 1) {
			t.Errorf("%+v: got %+v", c, result.Hypotheses)
		}
	}
}
