package train

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/eval"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/testkit/toycorpus"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/tune"
)

// toyJob returns a quick job on a toy corpus, and what gives the paths of its files.
func toyJob(t *testing.T, pairs int) (Job, func(string) string) {
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	toycorpus.Write(t, dir, "train", pairs)
	toycorpus.Write(t, dir, "dev", 30)
	toycorpus.Write(t, dir, "test", 30)
	return Job{
		Data: Data{
			Source: path("train.src"), Target: path("train.tgt"), Alignment: path("train.align"), Tokenized: true,
			DevSource: path("dev.src"), DevTargets: []string{path("dev.tgt")},
		},
		Tuning: Tuning{Rounds: 2, NBest: 10},
	}, path
}

// edit rewrites the lines of a file.
func edit(path string, change func([]string) []string) {
	text := strings.Join(change(check.Must(textio.ReadLines(path))), "\n") + "\n"
	check.Must(0, os.WriteFile(path, []byte(text), 0o666))
}

// contents returns the files of a model.
func contents(dir string) map[string]string {
	files := map[string]string{}
	for _, entry := range check.Must(os.ReadDir(dir)) {
		if !entry.IsDir() {
			files[entry.Name()] = string(check.Must(os.ReadFile(filepath.Join(dir, entry.Name()))))
		}
	}
	return files
}

func translate(t *testing.T, dir string, lines ...string) []string {
	m := check.Must(stele.Open(dir))
	defer func() { check.Must(0, m.Close()) }()
	if !m.IsRanked() || len(m.UnusedWeights()) > 0 {
		t.Errorf("the model is not ranked, or has the stray weights %q", m.UnusedWeights())
	}
	var output []string
	for _, result := range check.Must(m.TranslateAll(t.Context(), lines, stele.Options{}, 1)) {
		output = append(output, result.Text())
	}
	return output
}

// redone returns the stages that a job ran.
func redone(r Report) string {
	var names []string
	for _, s := range r.Stages {
		if !s.Reused {
			names = append(names, s.Stage)
		}
	}
	return strings.Join(names, " ")
}

func TestEverySystemLearnsToReorder(t *testing.T) {
	base, path := toyJob(t, 300)
	base.TargetTrees = path("train.tgt.tree")
	scorer := check.Must(eval.NewScorer(eval.BLEU, [][]string{check.Must(textio.ReadLines(path("test.tgt")))}, eval.Options{}))
	for name, c := range map[string]struct {
		change  func(*Job)
		feature string
	}{
		"hiero":      {func(j *Job) { j.Labels = "none" }, "LanguageModel_OOV"},
		"chiang":     {func(j *Job) { j.Extraction, j.Tuner = Chiang, tune.MERT }, "Glue"},
		"soft":       {func(j *Job) { j.Labels, j.SparseLabels = "boundary", true }, "NOMATCH"},
		"double":     {func(j *Job) { j.Labels = "samt+reorder1" }, "MATCH2"},
		"strict":     {func(j *Job) { j.Labels, j.Match = "reorder0", model.Strict }, "LogPLabelledTargetGivenSource"},
		"preference": {func(j *Job) { j.Labels, j.Match = "samt", model.Preference }, "PreferenceMismatch"},
		"syntax":     {func(j *Job) { j.System = "syntax" }, "LogPLabelledSourceGivenTarget"},
	} {
		job, out := base, path(name)
		c.change(&job)
		report := check.Must(Train(t.Context(), job, out, path("work")))
		bleu := check.Must(scorer.Score(t.Context(), translate(t, out, check.Must(textio.ReadLines(path("test.src")))...)))
		if _, ok := report.Tuned.Weights[c.feature]; !ok || bleu < 70 {
			t.Errorf("%s: BLEU is %.1f, and the weights are %v", name, bleu, report.Tuned.Weights)
		}
	}
}

func TestTheModelDoesNotDependOnResources(t *testing.T) {
	job, path := toyJob(t, 600)
	job.Labels, job.DevSource, job.DevTargets, job.Alignment, job.Tokenized = "boundary", "", nil, "", false
	job.Threads = 1
	check.Must(Train(t.Context(), job, path("one"), ""))
	job.Threads, job.Memory = 5, 1_000_000
	check.Must(Train(t.Context(), job, path("many"), path("work")))
	if !maps.Equal(contents(path("one")), contents(path("many"))) {
		t.Error("the models differ")
	}
}

func TestAnInterruptedJobResumesAndKeepsThePreviousModel(t *testing.T) {
	job, path := toyJob(t, 200)
	check.Must(Train(t.Context(), job, path("whole"), ""))
	earlier := job
	earlier.LMOrder, earlier.NoTuning = 2, true
	check.Must(Train(t.Context(), earlier, path("model"), path("elsewhere")))
	previous := contents(path("model"))

	for _, stop := range []func(Event) bool{
		func(e Event) bool { return e.Stage == "corpus" },
		func(e Event) bool { return e.Stage == "lm" },
		func(e Event) bool { return e.Stage == "extract" },
		func(e Event) bool { return e.Stage == "tune" && e.Done > 0.1 },
		func(e Event) bool { return strings.HasPrefix(e.Note, "round 0") },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		job.Progress = func(e Event) {
			if stop(e) {
				cancel()
			}
		}
		_, err := Train(ctx, job, path("model"), "")
		if cancel(); !errors.Is(err, context.Canceled) || !maps.Equal(contents(path("model")), previous) {
			t.Fatalf("the error is %v, or the previous model has changed", err)
		}
	}
	job.Progress = nil
	report := check.Must(Train(t.Context(), job, path("model"), ""))
	if redone(report) != "tune rank" || !report.Tuned.Rounds[0].Checkpoint {
		t.Errorf("it redid %s, with the rounds %+v", redone(report), report.Tuned.Rounds)
	}
	if !maps.Equal(contents(path("model")), contents(path("whole"))) {
		t.Error("the resumed model differs from an undisturbed one")
	}
}

func TestTuningStartsFromTheGivenWeights(t *testing.T) {
	job, path := toyJob(t, 100)
	job.NoTuning, job.InitialWeights = true, testdir.Write(t, "weights", "Glue -7\n")
	check.Must(Train(t.Context(), job, path("model"), ""))
	weights := check.Must(model.ReadWeights(filepath.Join(path("model"), model.WeightsFile)))
	if weights["Glue"] != -7 || weights["LanguageModel"] != 0.3 {
		t.Errorf("the weights are %v", weights)
	}
}

func TestOnlyChangedStagesAreRedone(t *testing.T) {
	job, path := toyJob(t, 100)
	out := path("model")
	for _, c := range []struct {
		change func()
		want   string
	}{
		{func() {}, "corpus align lm lexicon extract tune rank"},
		{func() {}, "rank"},
		{func() {
			check.Must(0, os.Rename(job.Source, path("moved")))
			job.Source, job.Threads = path("moved"), 3
		}, "rank"},
		{func() { job.Seed = 7 }, "rank"},
		{func() { job.Tuner = tune.MIRA }, "tune rank"},
		{func() { job.Seed = 8 }, "tune rank"},
		{func() { job.LMOrder = 3 }, "lm tune rank"},
		{func() { job.LMTexts = []string{path("test.tgt")} }, "lm tune rank"},
		{func() { job.Labels = "reorder0+reorder1" }, "extract tune rank"},
		{func() { edit(job.DevTargets[0], func(l []string) []string { l[0] += " !"; return l }) }, "corpus tune rank"},
		{func() { edit(job.Alignment, func(l []string) []string { l[0] = "0-0"; return l }) }, "align lexicon extract tune rank"},
		{func() { job.Filters = []string{path("test.src")} }, "extract tune rank"},
		{func() { edit(path("test.src"), func(l []string) []string { return l[:3] }) }, "extract tune rank"},
	} {
		c.change()
		if got := redone(check.Must(Train(t.Context(), job, out, path("work")))); got != c.want {
			t.Errorf("it redid %q, want %q", got, c.want)
		}
	}
}

func TestTheModelSharesItsFilesWithTheStore(t *testing.T) {
	job, path := toyJob(t, 50)
	check.Must(Train(t.Context(), job, path("model"), path("work")))
	grammar := check.Must(filepath.Glob(path("model/grammar-*")))[0]
	if !os.SameFile(check.Must(os.Stat(grammar)), check.Must(os.Stat(path("work/"+filepath.Base(grammar))))) {
		t.Error("the grammar is a copy")
	}
	check.Must(0, os.RemoveAll(path("work")))
	translate(t, path("model"), "a1")
}

func TestAFilterChangesNoTranslationOfItsInput(t *testing.T) {
	job, path := toyJob(t, 200)
	whole := check.Must(Train(t.Context(), job, path("whole"), path("work")))
	job.Filters = []string{path("test.src")}
	filtered := check.Must(Train(t.Context(), job, path("filtered"), path("work")))
	input := check.Must(textio.ReadLines(path("test.src")))
	if filtered.Rules >= whole.Rules || !slices.Equal(translate(t, path("whole"), input...), translate(t, path("filtered"), input...)) {
		t.Errorf("%d rules of %d are kept, or the translations differ", filtered.Rules, whole.Rules)
	}
}

func TestAwkwardPairs(t *testing.T) {
	job, path := toyJob(t, 20)
	job.DevSource, job.DevTargets = "", nil
	const odd, even = "[ok] [X,1] [] ((( ||| <s> </s>", "E1 E2 E3 E4 E5 E6 E7"
	prepend := func(file string, lines ...string) {
		edit(file, func(l []string) []string { return append(lines, l...) })
	}
	prepend(job.Source, "", "alone", "odd", strings.Repeat("w ", 1001), odd)
	prepend(job.Target, "alone", " \t", odd, "W", even)
	prepend(job.Alignment, "", "", "0-0 0-1 0-2 0-3 0-4 0-5 0-6", "0-0", "0-0 1-1 2-2 3-3 4-4 5-5 6-6")
	report := check.Must(Train(t.Context(), job, path("model"), ""))
	if c := report.Corpus; c.Pairs != 22 || c.Empty != 2 || c.TooLong != 1 || report.Tuned != nil {
		t.Errorf("the corpus is %+v, and tuning gave %v", c, report.Tuned)
	}
	last := func(file string) string { return check.Must(textio.ReadLines(file))[24] }
	if got, want := translate(t, path("model"), "odd", odd, last(job.Source)), []string{odd, even, last(job.Target)}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	job, path := toyJob(t, 50)
	check.Must(Train(t.Context(), job, path("clean"), ""))
	for _, file := range job.Paths() {
		text := "\ufeff" + strings.Join(check.Must(textio.ReadLines(*file)), " \t\r\n ")
		check.Must(0, os.WriteFile(*file, []byte(strings.ReplaceAll(text, " ", "  ")), 0o666))
	}
	check.Must(Train(t.Context(), job, path("with spaces"), ""))
	if !maps.Equal(contents(path("clean")), contents(path("with spaces"))) {
		t.Error("the models differ")
	}
}

func TestBadJobsAreRefusedAndLeaveNothing(t *testing.T) {
	base, path := toyJob(t, 20)
	check.Must(0, os.WriteFile(path("latin1"), []byte("a\nb\xe4r\n"), 0o666))
	check.Must(0, os.WriteFile(path("blank"), []byte(strings.Repeat("\n", 20)), 0o666))
	for want, change := range map[string]func(*Job){
		"has 20 lines but":        func(j *Job) { j.Target = path("dev.tgt") },
		"has 30 lines but":        func(j *Job) { j.DevTargets = append(j.DevTargets, path("train.tgt")) },
		"latin1:2: the text is":   func(j *Job) { j.Source = path("latin1") },
		"no sentence pair":        func(j *Job) { j.Source = path("blank") },
		"absent":                  func(j *Job) { j.LMTexts = []string{path("absent")} },
		"would go unused":         func(j *Job) { j.Relax = 1 },
		"unknown system":          func(j *Job) { j.System = "neural" },
		"need a parse":            func(j *Job) { j.System = "syntax" },
		"needs --labels":          func(j *Job) { j.Labels, j.Match = "none", model.Soft },
		"needs --tokenized":       func(j *Job) { j.Tokenized = false },
		"unknown tuner":           func(j *Job) { j.Tuner = "pro" },
		"unknown search":          func(j *Job) { j.Algorithm = "beam" },
		"both --dev-source and":   func(j *Job) { j.DevSource = "" },
		"either --source and":     func(j *Job) { j.Corpus = path("blank") },
		"order":                   func(j *Job) { j.LMOrder = 99 },
		"--sparse-labels needs -": func(j *Job) { j.Labels, j.SparseLabels = "none", true },
	} {
		job := base
		change(&job)
		if _, err := Train(t.Context(), job, path("model"), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if _, err := os.Stat(path("model")); err == nil {
			t.Fatalf("%s: a folder is left", want)
		}
	}
}
