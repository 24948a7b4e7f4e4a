package model

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/atomicfile"
	"github.com/stele-mt/stele/internal/testkit/check"
)

func write(t *testing.T, dir, name, text string) {
	check.OK(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

func read(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return string(text)
}

// replace commits another model, and returns what the user is told.
func replace(t *testing.T, dir, grammar string) (news string) {
	draft, config := drafted(t, dir, grammar)
	defer draft.Discard()
	draft.Note = func(text string) { news = text }
	check.OK(t, draft.Commit(config, Weights{"New": 1}))
	return news
}

func TestChangedWeightsAreKeptBesideANewModel(t *testing.T) {
	dir := committed(t)
	if news := replace(t, dir, "first"); news != "" {
		t.Errorf("nothing was edited, yet: %s", news)
	}
	edits := map[string]string{"weights.kept-1": "Tuned 1\n", "weights.kept-2": "New 1 # why\n", "weights.kept-3": "half a line"}
	for _, kept := range []string{"weights.kept-1", "weights.kept-2", "weights.kept-3", "weights.kept-1"} {
		write(t, dir, WeightsFile, edits[kept])
		if news := replace(t, dir, kept); !strings.Contains(news, kept) {
			t.Errorf("the news is %q, and should name %s", news, kept)
		}
		expect(t, dir, kept, Weights{"New": 1})
	}
	for kept, text := range edits {
		if read(dir, kept) != text {
			t.Errorf("%s holds %q", kept, read(dir, kept))
		}
	}
}

func TestChangedSettingsAreKeptBesideANewModel(t *testing.T) {
	dir := committed(t)
	edited := strings.Replace(read(dir, ConfigFile), "max_span = 10", "max_span = 7", 1)
	write(t, dir, ConfigFile, edited)
	if replace(t, dir, "new"); read(dir, "model.toml.kept-1") != edited {
		t.Error("the edit is lost")
	}
}

func TestARevisionRefusesAModelThatChanged(t *testing.T) {
	for _, name := range []string{WeightsFile, ConfigFile} {
		dir := committed(t)
		revision := check.Must(Edit(dir))
		_, err := Begin(dir)
		check.Fails(t, err, "another process is writing")
		write(t, dir, name, "# edited\n"+read(dir, name))
		err = revision.CommitWeights(Weights{"Tuned": 1})
		revision.Discard()
		if !errors.Is(err, ErrChanged) || read(dir, "weights.kept-1") != "Tuned 1\n" {
			t.Errorf("%s: the error is %v, or the new weights are lost", name, err)
		}
		expect(t, dir, "old", Weights{"Old": 1})
	}
}

func TestCommitsSpareFilesThatAreNotTheirs(t *testing.T) {
	dir := committed(t)
	write(t, dir, "pairs.tsv", "mine")
	underWay := check.Must(atomicfile.Create(dir))
	defer underWay.Discard()
	replace(t, dir, "new")
	revision := check.Must(Edit(dir))
	check.OK(t, revision.CommitWeights(Weights{"Tuned": 1}))
	revision.Discard()
	check.OK(t, underWay.Commit(filepath.Join(dir, "rules")))
	if read(dir, "pairs.tsv") != "mine" {
		t.Error("the file is gone")
	}
}

func TestAWholeFileIsNeverReplacedButADamagedOneIs(t *testing.T) {
	other := t.TempDir()
	name := check.Must((&Draft{Dir: other}).Add("grammar", content([]byte("old"))))
	for how, add := range map[string]func(*Draft) error{
		"written": func(d *Draft) error { return d.AddNamed(name, content([]byte("old"))) },
		"linked":  func(d *Draft) error { return d.AddLink(other, name) },
	} {
		dir := committed(t)
		before := check.Must(os.Stat(filepath.Join(dir, name)))
		check.OK(t, add(&Draft{Dir: dir}))
		if !os.SameFile(before, check.Must(os.Stat(filepath.Join(dir, name)))) {
			t.Errorf("%s: the file is replaced", how)
		}
		write(t, dir, name, "odd")
		check.OK(t, add(&Draft{Dir: dir}))
		expect(t, dir, "old", Weights{"Old": 1})
		expectFiles(t, dir, 3)
	}
}

func TestAFolderWithOnlyClutterIsEmpty(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{".DS_Store", "._.DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", ".nfs0001", atomicfile.LockFile} {
		write(t, dir, name, "")
	}
	replace(t, dir, "new")
	expectFiles(t, dir, 6+3)
}

func TestNoOutputReplacesAPartOfAModel(t *testing.T) {
	dir, elsewhere := committed(t), t.TempDir()
	refused := []string{WeightsFile, "Weights", ConfigFile, "weights.kept-1", filepath.Base(check.Must(filepath.Glob(dir + "/grammar-*"))[0])}
	for _, name := range refused {
		check.Fails(t, CheckOutput(filepath.Join(dir, name)), "belongs to a model")
	}
	if link := filepath.Join(elsewhere, "link"); os.Symlink(filepath.Join(dir, WeightsFile), link) == nil {
		check.Fails(t, CheckOutput(link), "belongs to a model")
	}
	check.OK(t, errors.Join(CheckOutput(""), CheckOutput(filepath.Join(dir, "rules.gz")), CheckOutput(filepath.Join(elsewhere, WeightsFile))))
	t.Chdir(dir)
	check.Fails(t, CheckOutput(WeightsFile), "belongs to a model")
}
