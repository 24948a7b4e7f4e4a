package compat_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/compat"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

// enterSystems makes the current folder one that holds the test systems.
func enterSystems(t testing.TB) {
	archive, err := txtar.ParseFile("testdata/systems.txtar")
	check.OK(t, err)
	t.Chdir(t.TempDir())
	check.OK(t, txtar.Write(archive, "."))
}

func imported(t *testing.T, config string) *stele.Model {
	system, err := compat.Read(config, "")
	check.OK(t, err)
	dir := t.TempDir()
	check.OK(t, system.Compile(t.Context(), dir, compile.Options{}))
	m, err := stele.Open(dir)
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, m.Close()) })
	return m
}

// listAll returns the n-best lines of an exact search. A sentence with no parse has none, as in the other decoders.
func listAll(t *testing.T, m *stele.Model, file string, options stele.Options, appendTo func([]byte, *stele.Result) []byte) string {
	lines, err := textio.ReadLines(file)
	check.OK(t, err)
	options.NBest, options.AllDerivations, options.PopLimit = 50, true, stele.Unlimited
	results, err := m.TranslateAll(t.Context(), lines, options, 1)
	check.OK(t, err)
	var out []byte
	for _, r := range results {
		if r.Failure == nil {
			out = appendTo(out, &r)
		}
	}
	return string(out)
}

// sameWords compares numbers to the digits that are printed.
func sameWords(a, b []string) bool {
	return slices.EqualFunc(a, b, func(a, b string) bool {
		at := strings.IndexByte(a, '=') + 1
		x, notX := strconv.ParseFloat(a[at:], 64)
		y, notY := strconv.ParseFloat(strings.TrimPrefix(b, a[:at]), 64)
		return a == b || notX == nil && notY == nil && max(x-y, y-x) < 1e-5+2e-5*max(x, -x)
	})
}

func TestListsAreThoseOfTheOtherDecoders(t *testing.T) {
	cases, err := txtar.ParseFile("testdata/nbest.txtar")
	check.OK(t, err)
	enterSystems(t)
	for _, c := range cases.Files {
		t.Run(c.Name, func(t *testing.T) {
			command := strings.Fields(c.Name)
			if command[0] == "cdec" {
				m := imported(t, command[1])
				format, err := compat.NewNBestFormat(model.Cdec, m)
				check.OK(t, err)
				options := stele.Options{Input: stele.Input{GrammarFiles: true, Lattices: command[2] == "costs.input"}}
				compareLists(t, listAll(t, m, command[2], options, format.Append), string(c.Data), false)
				return
			}
			for i, argument := range command {
				command[i] = strings.ReplaceAll(argument, "_", " ")
			}
			run, err := compat.ParseMosesRun(command[1:])
			check.OK(t, err)
			m, err := run.OpenCached(t.Context(), "cache", compile.Options{}, func(string) {})
			check.OK(t, err)
			defer func() { check.OK(t, m.Close()) }()
			compareLists(t, listAll(t, m, run.InputFile, run.Options, run.AppendNBest), string(c.Data), true)
		})
	}
}

// compareLists wants each line of want in got, and the same score at each rank. Ties may come in any order.
func compareLists(t *testing.T, got, want string, featuresInOrder bool) {
	parse := func(text string) map[string][][]string {
		lists := map[string][][]string{}
		for line := range strings.Lines(text) {
			fields := strings.Split(line, "|||")
			features := strings.Fields(fields[2])
			if !featuresInOrder {
				features = slices.DeleteFunc(features, func(f string) bool { return strings.HasSuffix(f, "=0") })
				slices.Sort(features)
			}
			lists[fields[0]] = append(lists[fields[0]], slices.Concat(strings.Fields(strings.Join(fields[3:], " ")), strings.Fields(fields[1]), features))
		}
		return lists
	}
	ours, theirs := parse(got), parse(want)
	if len(ours) != len(theirs) || len(theirs) == 0 {
		t.Errorf("%d sentences have a translation, want %d", len(ours), len(theirs))
	}
	for id, list := range theirs {
		if min(len(ours[id]), 5) != len(list) {
			t.Fatalf("sentence %shas %d derivations, want %d", id, len(ours[id]), len(list))
		}
		for rank, line := range list {
			if !sameWords(ours[id][rank][:1], line[:1]) || !slices.ContainsFunc(ours[id], func(ours []string) bool { return sameWords(ours, line) }) {
				t.Errorf("sentence %srank %d:\n got %v\nwant %v", id, rank, ours[id][rank], line)
				break
			}
		}
	}
}

// The figures follow from the system by hand: the LM gives -0.3 -0.35, then
// -0.22 -0.25 -2.5 for the unknown word, and -1.1 for the end.
func TestJoshuasConventions(t *testing.T) {
	enterSystems(t)
	m := imported(t, "joshua.config")
	format, err := compat.NewNBestFormat(model.Joshua, m)
	check.OK(t, err)
	result, err := m.Translate(t.Context(), "le chat zorg", stele.Options{})
	check.OK(t, err)
	const want = "0 ||| the cat zorg_OOV ||| tm_pt_0=-0.750 tm_pt_1=-1.000 tm_glue_0=3.000 lm_0=-4.720 WordPenalty=-2.171 " +
		"OOVPenalty=-100.000 PhrasePenalty=2.000 rare=2.000 ||| -6.799\n"
	if got := string(format.Append(nil, &result)); got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	if result, err = m.Translate(t.Context(), "[ chat ]", stele.Options{NBest: 9}); err != nil ||
		!slices.ContainsFunc(result.Hypotheses, func(h stele.Hypothesis) bool { return h.Text == "[ cat ]" }) {
		t.Errorf("brackets do not reach the rule that spells them out: %+v, %v", result.Hypotheses, err)
	}
}

// BerkeleyLM gives an unknown word -100 and no back-off, but only if the file lists no <unk>.
func TestBerkeleyLMsUnknownWords(t *testing.T) {
	enterSystems(t)
	score := func(kind string) float64 {
		config := "tm = thrax pt 12 rules.joshua\nfeature-function = LanguageModel -lm_type " + kind + " -lm_file lm.arpa\nlm_0 1\n"
		check.OK(t, os.WriteFile("config", []byte(config), 0o600))
		result, err := imported(t, "config").Translate(t.Context(), "le chat zorg zorg chat", stele.Options{})
		check.OK(t, err)
		return result.Hypotheses[0].Score
	}
	if kenlm, berkeley := score("kenlm"), score("berkeleylm"); kenlm != berkeley {
		t.Errorf("with <unk>, got %v and %v", kenlm, berkeley)
	}
	replaceIn(t, "lm.arpa", "-2.5\t<unk>", "-2.5\tdog")
	const backoffs = -0.22 - 0.25 // of "the cat" and "cat"
	if kenlm, berkeley := score("kenlm"), score("berkeleylm"); math.Abs(kenlm-berkeley-backoffs) > 1e-3 {
		t.Errorf("without <unk>, got %v and %v", kenlm, berkeley)
	}
	replaceIn(t, "config", "-lm_file", "-oov_feature -lm_file")
	_, err := compat.Read("config", "")
	check.Fails(t, err, "-oov_feature with berkeleylm")
}

func TestShowWeightsListsUntunedFeaturesToo(t *testing.T) {
	enterSystems(t)
	run, err := compat.ParseMosesRun([]string{"-f", "operations.ini", "-show-weights"})
	check.OK(t, err)
	const want = "OSM= 0.3 0.11 0.23 0.07 -0.13\nDistortion0= -0.03\nLM0= 0.5\nUnknownWordPenalty0 UNTUNEABLE\nWordPenalty0= -0.6\nTM= 0.21\n"
	if got := string(run.AppendWeights(nil)); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestCacheFollowsContentButNotWeights(t *testing.T) {
	enterSystems(t)
	compilations := 0
	translate := func(flags ...string) string {
		run, err := compat.ParseMosesRun(append([]string{"-f", "phrase.ini"}, flags...))
		check.OK(t, err)
		m, err := run.OpenCached(t.Context(), "cache", compile.Options{}, func(string) { compilations++ })
		check.OK(t, err)
		defer func() { check.OK(t, m.Close()) }()
		result, err := m.Translate(t.Context(), "chat", run.Options)
		check.OK(t, err)
		return result.Text()
	}
	if first, second := translate(), translate("-dl", "0", "-weight-overwrite", "TM= -9 0"); first != "cat" || second != "tomcat" || compilations != 1 {
		t.Errorf("got %q and then %q, with %d compilations", first, second, compilations)
	}
	before, err := os.Stat("phrases")
	check.OK(t, err)
	replaceIn(t, "phrases", "||| cat |||", "||| the |||")
	check.OK(t, os.Chtimes("phrases", before.ModTime(), before.ModTime()))
	if got := translate(); got != "the" || compilations != 2 {
		t.Errorf("after an edit that keeps size and time, got %q with %d compilations", got, compilations)
	}
}

func TestCacheEvictsSupersededAndIdleEntries(t *testing.T) {
	enterSystems(t)
	open := func(config string) (compiled string) {
		run, err := compat.ParseMosesRun([]string{"-f", config})
		check.OK(t, err)
		m, err := run.OpenCached(t.Context(), "cache", compile.Options{}, func(dir string) { compiled = dir })
		check.OK(t, err)
		check.OK(t, m.Close())
		return compiled
	}
	age := func(dir string) { check.OK(t, os.Chtimes(dir, time.Time{}, time.Now().AddDate(0, -2, 0))) }
	foreign := filepath.Join("cache", "notes")
	wantEntries := func(want ...string) {
		t.Helper()
		got, err := filepath.Glob(filepath.Join("cache", "*"))
		check.OK(t, err)
		if want = append(want, foreign); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("the cache holds %v, want %v", got, want)
		}
	}
	check.OK(t, os.MkdirAll(foreign, 0o777))
	age(foreign)
	open("phrase.ini")
	chart := open("hiero.ini")
	age(chart)
	open("hiero.ini")
	replaceIn(t, "phrases", "||| cat |||", "||| the |||")
	wantEntries(open("phrase.ini"), chart)
	age(chart)
	replaceIn(t, "phrases", "||| tomcat |||", "||| cat |||")
	wantEntries(open("phrase.ini"))
}

func replaceIn(t *testing.T, path, old, replacement string) {
	text, err := os.ReadFile(path)
	check.OK(t, err)
	if !strings.Contains(string(text), old) {
		t.Fatalf("%s lacks %q", path, old)
	}
	check.OK(t, os.WriteFile(path, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600))
}
