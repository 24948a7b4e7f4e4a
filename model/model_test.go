package model

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/atomicfile"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
)

func TestWeightsAsPeopleWriteThem(t *testing.T) {
	for _, text := range []string{
		"A 1\nb(c,d) -0.5\n", "A=1\nb(c,d)=-.5", "A = +1\r\n\r\nb(c,d)= -5e-1\r\n", "\ufeff# tuned\n\tA\t1.0 # why\nA 1\n\ufeffb(c,d) -0.5 \n",
	} {
		if got, err := ReadWeights(testdir.Write(t, "weights", text)); err != nil || !maps.Equal(got, Weights{"A": 1, "b(c,d)": -0.5}) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestBadWeightsNameLineAndCause(t *testing.T) {
	for line, cause := range map[string]string{
		"B": "expected a feature's name", "B 1 2": "expected a feature's name", "= 1": "expected a feature's name",
		"B 0,5": "not a finite number", "B nan": "not a finite number", "B 1e39": "not a finite number", "A 2": "second, different weight",
	} {
		_, err := ReadWeights(testdir.Write(t, "weights", "A 1\n"+line))
		check.Fails(t, err, "weights:2: ", cause)
	}
	_, err := ReadWeights(testdir.Write(t, "weights", ""))
	check.Fails(t, err, "weights: the file is empty")
}

// A model stores the weights that it was given, so all that is read must read back.
func FuzzWeights(f *testing.F) {
	f.Add("A 1\nB=2 # c\nC = 3\nD== 4")
	f.Fuzz(func(t *testing.T, text string) {
		weights, err := ReadWeights(testdir.Write(t, "weights", text))
		if err != nil {
			check.Fails(t, err, "weights")
		} else if again, err := ReadWeights(testdir.Write(t, "weights", string(weights.Text()))); err != nil || !maps.Equal(again, weights) {
			t.Errorf("%v reads back as %v, %v", weights, again, err)
		}
	})
}

// drafted starts a model whose grammar file has the given content.
func drafted(t testing.TB, dir, grammar string) (*Draft, Config) {
	draft, err := Begin(dir)
	check.OK(t, err)
	file, err := draft.Add("grammar", content([]byte(grammar)))
	check.OK(t, err)
	config := NewConfig()
	config.Grammars = []Grammar{{File: file, MaxSpan: 10}}
	return draft, config
}

func committed(t testing.TB) string {
	draft, config := drafted(t, t.TempDir(), "old")
	check.OK(t, draft.Commit(config, Weights{"Old": 1}))
	draft.Discard()
	return draft.Dir
}

// expect checks that the model in dir is whole and of one version.
func expect(t *testing.T, dir, grammar string, weights Weights) {
	t.Helper()
	check.OK(t, Read(dir, func(config Config, got Weights) error {
		text, err := os.ReadFile(filepath.Join(dir, config.Grammars[0].File))
		if string(text) != grammar || !maps.Equal(got, weights) {
			t.Errorf("got %q with %v, want %q with %v", text, got, grammar, weights)
		}
		return err
	}))
}

func expectFiles(t *testing.T, dir string, want int) {
	t.Helper()
	if entries, _ := os.ReadDir(dir); len(entries) != want {
		t.Errorf("want %d files, not %v", want, entries)
	}
}

func TestCommitReplacesTheModelAndKeepsOtherFiles(t *testing.T) {
	dir := committed(t)
	check.OK(t, os.WriteFile(filepath.Join(dir, "notes.stele"), nil, 0o600))
	killed, _ := drafted(t, dir, "killed")
	killed.lock.Unlock()
	draft, config := drafted(t, dir, "new")
	expect(t, dir, "old", Weights{"Old": 1})
	check.OK(t, draft.Commit(config, Weights{"New": 1}))
	draft.Discard()
	expect(t, dir, "new", Weights{"New": 1})
	expectFiles(t, dir, 4)
}

func TestFailedDraftLeavesNoTrace(t *testing.T) {
	old, absent := committed(t), filepath.Join(t.TempDir(), "model")
	for _, dir := range []string{old, absent} {
		draft, _ := drafted(t, dir, "old") // a file that the old model shares
		_, err := draft.Add("lm", content([]byte("new")))
		check.OK(t, err)
		_, err = draft.Add("lm", func(w io.Writer) error { return errors.Join(content([]byte("ha"))(w), errors.New("no space left")) })
		check.Fails(t, err, "no space left")
		check.Fails(t, draft.Commit(NewConfig(), nil), "no grammar")
		draft.Discard()
	}
	expect(t, old, "old", Weights{"Old": 1})
	expectFiles(t, old, 3)
	expectFiles(t, filepath.Dir(absent), 0)
}

func TestKillBetweenTheTwoRenamesGivesTheNewModel(t *testing.T) {
	dir := committed(t)
	draft, config := drafted(t, dir, "new")
	check.OK(t, draft.Commit(config, Weights{"New": 1}))
	weights := filepath.Join(dir, WeightsFile)
	check.OK(t, Read(dir, func(config Config, _ Weights) error {
		return os.Rename(weights, filepath.Join(dir, config.Format.StagedWeights))
	}))
	check.OK(t, os.WriteFile(weights, []byte("Old 1"), 0o600))
	expect(t, dir, "new", Weights{"New": 1})
}

func TestKillBeforeTheFirstRenameKeepsTunedWeights(t *testing.T) {
	dir := committed(t)
	check.OK(t, os.WriteFile(filepath.Join(dir, WeightsFile), []byte("Tuned 1"), 0o600))
	draft, config := drafted(t, dir, "new")
	defer draft.Discard()
	initial := Weights{"Old": 1}
	config, err := withFormat(config, initial.Text())
	check.OK(t, err)
	check.OK(t, draft.AddNamed(config.Format.StagedWeights, content(initial.Text())))
	expect(t, dir, "old", Weights{"Tuned": 1})
}

func TestASecondDraftIsRefused(t *testing.T) {
	draft, _ := drafted(t, committed(t), "new")
	defer draft.Discard()
	_, err := Begin(draft.Dir)
	check.Fails(t, err, draft.Dir, "another process is writing")
}

func TestFolderThatIsNoModelIsRefused(t *testing.T) {
	for _, name := range []string{"thesis.tex", WeightsFile, ConfigFile, ".git"} {
		path := testdir.Write(t, name, "mine")
		check.OK(t, os.WriteFile(filepath.Join(filepath.Dir(path), atomicfile.TempPrefix+"left"), nil, 0o600))
		_, err := Begin(filepath.Dir(path))
		check.Fails(t, err, "is not a model")
		_, err = Begin(path)
		check.Fails(t, err, name)
	}
}

func configText(t testing.TB) string {
	text, err := os.ReadFile(filepath.Join(committed(t), ConfigFile))
	check.OK(t, err)
	return string(text)
}

func TestBadConfigurationIsRefusedByName(t *testing.T) {
	text := configText(t)
	for edit, want := range map[[2]string]string{
		{"'hiero'", "'neural'"}:                 `"neural"`,
		{"max_span = 10", "max_spam = 10"}:      `model.toml:5: the setting "max_spam" is not supported`,
		{"max_span = 10", "max_span = ten"}:     "model.toml:5: ",
		{"max_span = 10", "max_span = -1"}:      "negative",
		{"'strict'", "'fuzzy'"}:                 `"fuzzy"`,
		{"file = '", "file = '../"}:             "not inside the model's folder",
		{"version = 2", "version = 3\nnew = 1"}: "version 3 is not supported",
		{"value = 1.0", "value = nan"}:          "not a finite number",
	} {
		_, err := readConfig(testdir.Write(t, ConfigFile, strings.Replace(strings.Replace(text, "lm = []\n", "", 1), edit[0], edit[1], 1)))
		check.Fails(t, err, ConfigFile, want)
	}
	for length := range len(strings.TrimSpace(text)) {
		_, err := readConfig(testdir.Write(t, ConfigFile, text[:length]))
		check.Fails(t, err, ConfigFile)
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(configText(f))
	f.Fuzz(func(t *testing.T, text string) {
		config, err := readConfig(testdir.Write(t, ConfigFile, text))
		if err != nil {
			check.Fails(t, err, ConfigFile)
			return
		}
		written, err := config.text()
		check.OK(t, err)
		again, err := readConfig(testdir.Write(t, ConfigFile, string(written)))
		check.OK(t, err)
		if rewritten, _ := again.text(); !reflect.DeepEqual(rewritten, written) {
			t.Errorf("%s\nreads back as\n%s", written, rewritten)
		}
	})
}
