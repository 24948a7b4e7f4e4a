package experiment

import (
	"image/png"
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
	"github.com/stele-mt/stele/train"
)

const header = `seeds = [1, 2]
metrics = ["bleu", "ter", "nist"]
columns = ["copied"]
[test]
source = "test.{source}"
target = ["test.{target}"]
language = "en"
[defaults]
tuner = "mira" # which tunes anew for each seed
source-language = "src"
target-language = "tgt"
source = "train.{source}"
target = "train.{target}"
alignment = "train.align"
dev-source = "dev.{source}"
dev-target = ["dev.{target}"]
tokenized = true
labels = "none"
rounds = 1
nbest = 5
test-search = { search = "cube", pop-limit = 20 }
`

const systems = `[[system]]
name = "Words | alone"
max-phrase = 1
[[system]]
name = "Hiero"
[[system]]
name = "Wider"
against = ["Hiero"]
test-search = { pop-limit = 0 }
`

func TestRunSharesStagesAndResumes(t *testing.T) {
	data := t.TempDir()
	for name, pairs := range map[string]int{"train": 200, "dev": 20, "test": 40} {
		toycorpus.Write(t, data, name, pairs)
	}
	recipe, out := check.Must(Read(testdir.Write(t, "r.toml", header+systems), Overrides{Data: data})), t.TempDir()
	run := func(only ...string) (ran string, table []string) {
		e := check.Must(New(recipe, filepath.Join(out, "work")))
		check.Must(0, e.Run(t.Context(), only, func(event train.Event) {
			if event.Cost != nil && !event.Cost.Reused {
				ran += event.Stage + " "
			}
		}))
		return ran, strings.Split(check.Must(e.Write(t.Context(), out)), "\n")
	}
	if ran, table := run("Hiero"); ran != "corpus align lm lexicon extract tune test tune test " || !strings.HasPrefix(table[2], "| 2 | Hiero | 2 |") || table[3] != "" {
		t.Errorf("it ran %q, and wrote %q", ran, table)
	}
	ran, table := run()
	if ran != "extract tune test test tune test test " {
		t.Errorf("it ran %q", ran)
	}
	if !strings.HasPrefix(table[2], `| 1 | Words \| alone | 2 |`) || strings.Count(table[3], "▲1") != 3 || strings.Contains(table[4], "▲2") {
		t.Errorf("the table is\n%s", strings.Join(table, "\n"))
	}
	if ran, again := run(); ran != "" || !slices.Equal(again, table) {
		t.Errorf("a finished experiment ran %q, or has another table", ran)
	}
	image := check.Must(os.Open(filepath.Join(out, PlotFile)))
	defer func() { check.Must(0, image.Close()) }()
	if check.Must(png.Decode(image)).Bounds().Empty() || strings.Count(string(check.Must(os.ReadFile(filepath.Join(out, "words-alone.2.txt")))), "\n") != 40 {
		t.Error("the plot or the translations are wrong")
	}
}

func TestSystemsAndFlagsOverrideDefaults(t *testing.T) {
	text := header + "shuffle = true\n" + systems + "shuffle = false\nrounds = 5\n"
	flags := Overrides{Data: "d", Seeds: []uint64{9}, Test: Test{Sentences: 3}}
	flags.Job.SourceLanguage, flags.Job.Alignment, flags.Job.NBest = "de", "links", 7
	r := check.Must(Read(testdir.Write(t, "r.toml", text), flags))
	first, last := r.Systems[0], r.Systems[2]
	if !first.Shuffle || last.Shuffle || first.Rounds != 1 || last.Rounds != 5 || last.NBest != 7 ||
		last.TestSearch != (train.Search{Algorithm: stele.Cube, PopLimit: stele.Unlimited}) ||
		last.Source != filepath.Join("d", "train.de") || last.Alignment != "links" {
		t.Errorf("the systems are %+v and %+v", first, last)
	}
	if r.Test.Source != filepath.Join("d", "test.de") || r.Test.Sentences != 3 || !slices.Equal(r.Seeds, flags.Seeds) {
		t.Errorf("the recipe is %+v", r)
	}
}

func TestBadRecipes(t *testing.T) {
	for text, want := range map[string]string{
		header:                                                              "lists no [[system]]",
		header + "lables = \"samt\"\n":                                      `r.toml:22: the setting "lables"`,
		header + systems + "rounds = \"many\"\n":                            "r.toml:31",
		header + systems + "match = \"soft\"\n":                             `"Wider": --match soft needs --labels`,
		header + systems + "[[System]]\n":                                   `write "System" as "system"`,
		header + systems + "[[system]]\n":                                   "system 4 needs a name",
		header + systems + "[[system]]\nname='hiero!'":                      "must differ",
		header + strings.Replace(systems, `["Hiero"]`, `["Hero"]`, 1):       `against "Hero"`,
		strings.Replace(header, "copied", "colour", 1) + systems:            `unknown column "colour"`,
		strings.Replace(header, `source-language = "src"`, "", 1) + systems: "needs --source-language",
	} {
		if _, err := Read(testdir.Write(t, "r.toml", text), Overrides{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheShippedRecipesRead(t *testing.T) {
	var flags Overrides
	flags.Job.SourceLanguage, flags.Job.TargetLanguage = "de", "en"
	paths := check.Must(filepath.Glob("../../../../recipes/*.toml"))
	if len(paths) < 3 {
		t.Errorf("the recipes are %q", paths)
	}
	for _, path := range paths {
		if _, err := Read(path, flags); err != nil {
			t.Error(err)
		}
	}
}

func TestMarks(t *testing.T) {
	for _, c := range []struct {
		metric        eval.Metric
		difference, p float64
		want          string
	}{
		{eval.BLEU, 1, 0.001, " ▲3"}, {eval.BLEU, -1, 0.03, " ▽3"}, {eval.BLEU, 1, 0.05, ""},
		{eval.TER, 1, 0.001, " ▼3"}, {eval.TER, -1, 0.03, " △3"}, {eval.Length, -1, 0.001, " ■3"},
	} {
		if got := (test{3, eval.Comparison{Difference: c.difference, P: c.p}}).mark(c.metric); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func FuzzRecipe(f *testing.F) {
	f.Add(header + systems)
	f.Add(header + systems + "[[System]]\n")
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := Read(testdir.Write(t, "r.toml", text), Overrides{}); err == nil && len(r.Systems)*len(r.Seeds) == 0 {
			t.Error("a recipe with nothing to run is accepted")
		}
	})
}
