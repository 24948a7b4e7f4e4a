package stele_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/toycorpus"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train"
)

// victim is a model whose binary files get damaged.
type victim struct {
	dir, want string
	paths     []string
	input     []string
}

func victimOf(t testing.TB, dir string, input ...string) *victim {
	v := &victim{dir: dir, input: input}
	m := open(t, dir)
	v.want = mustList(t, m, v.input, stele.Options{NBest: 2, PopLimit: 20})
	check.OK(t, m.Close())
	if v.paths, _ = filepath.Glob(filepath.Join(dir, "*.stele")); len(v.paths) < 3 {
		t.Fatalf("want at least a grammar, an LM and a ranking, not %v", v.paths)
	}
	return v
}

func newVictim(t testing.TB) *victim {
	dir, _, input := smallModel(t)
	return victimOf(t, dir, input[1], input[len(input)-1])
}

// try gives a file other content, which must be noticed, at the latest by a
// full check, and must never change a translation.
func (v *victim) try(t testing.TB, path string, content []byte) {
	t.Helper()
	check.OK(t, os.WriteFile(path, content, 0o600))
	m, err := stele.Open(v.dir)
	if err == nil {
		var got string
		if got, err = listing(t, m, v.input, stele.Options{NBest: 2, PopLimit: 20}, 1); err == nil {
			if err = m.Check(); got != v.want {
				t.Errorf("damage to %s changes the translations", path)
			}
		}
		check.OK(t, m.Close())
	}
	if !errors.Is(err, binfmt.ErrDamaged) && !errors.Is(err, binfmt.ErrKind) && !errors.Is(err, binfmt.ErrVersion) {
		t.Errorf("damage to %s gives %v", path, err)
	}
}

func TestDamageIsAnErrorNeverAnotherTranslation(t *testing.T) { newVictim(t).tryEverywhere(t) }

func TestDamageToEachKindOfTrainedModel(t *testing.T) {
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	toycorpus.Write(t, dir, "toy", 20)
	input, err := textio.ReadLines(path("toy.src"))
	check.OK(t, err)
	data := train.Data{Source: path("toy.src"), Target: path("toy.tgt"), Alignment: path("toy.align"), TargetTrees: path("toy.tgt.tree"), Tokenized: true}
	for kind, job := range map[string]train.Job{
		"soft":       {Data: data, Rules: train.Rules{Labels: "samt"}},
		"preference": {Data: data, Rules: train.Rules{Labels: "samt", Match: model.Preference}},
		"syntax":     {Data: data, System: "syntax"},
		"hr-scfg":    {Data: train.Data{Source: data.Source, Target: data.Target, Alignment: data.Alignment, Tokenized: true}, System: model.HRSCFG},
		"chunk":      {Data: train.Data{Source: data.Source, Target: data.Target}, System: model.Chunk},
		"characters": {Data: train.Data{Source: data.Source, Target: data.Target, Characters: train.BothSides}, System: model.Phrase},
	} {
		t.Run(kind, func(t *testing.T) {
			job.NoTuning = true
			_, err := train.Train(t.Context(), job, path(kind), path("work of "+kind))
			check.OK(t, err)
			victimOf(t, path(kind), input[0][:5]).tryEverywhere(t)
		})
	}
}

func (v *victim) tryEverywhere(t *testing.T) {
	for _, path := range v.paths {
		sound, err := os.ReadFile(path)
		check.OK(t, err)
		for at := 0; at < len(sound); at += min(max(min(at, len(sound)-at)/2, 1), 4001) { // every block, and densely at both ends
			flipped := slices.Clone(sound)
			flipped[at] ^= 1 << (at % 8)
			if v.try(t, path, flipped); at%3 == 0 {
				v.try(t, path, sound[:at])
			}
		}
		v.try(t, path, append(slices.Clone(sound), 0))
		check.OK(t, os.WriteFile(path, sound, 0o600))
	}
}

func FuzzBinaryFiles(f *testing.F) {
	v := newVictim(f)
	f.Add(uint(0), uint(5000), []byte{0, 0, 0, 0}, false)
	f.Add(uint(1), uint(16), []byte{2}, false)
	f.Add(uint(2), uint(8192), []byte("tail"), true)
	f.Fuzz(func(t *testing.T, file, at uint, patch []byte, truncate bool) {
		path := v.paths[file%uint(len(v.paths))]
		sound, err := os.ReadFile(path)
		check.OK(t, err)
		damaged := slices.Clone(sound)
		at %= uint(len(sound))
		if n := copy(damaged[at:], patch); truncate {
			damaged = damaged[:int(at)+n]
		}
		if !slices.Equal(damaged, sound) {
			v.try(t, path, damaged)
			check.OK(t, os.WriteFile(path, sound, 0o600))
		}
	})
}

func TestTruncationUnderAnOpenModelIsAnError(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be truncated")
	}
	for file := range 3 {
		v := newVictim(t)
		m := open(t, v.dir)
		check.OK(t, os.Truncate(v.paths[file], 0))
		if _, err := listing(t, m, v.input, stele.Options{}, 2); !errors.Is(err, binfmt.ErrDamaged) {
			t.Errorf("%s: got %v", v.paths[file], err)
		}
	}
}

func TestRecompilingDisturbsNeitherOpenModelsNorOpening(t *testing.T) {
	// Each grammar has a different best translation under the other's weights.
	versions := []textModel{
		{rules: []string{"[X] ||| a ||| first ||| F=1\n[X] ||| a ||| mixed"}, weights: model.Weights{"F": 1}},
		{rules: []string{"[X] ||| a ||| mixed ||| F=1\n[X] ||| a ||| second"}, weights: model.Weights{"F": -1}},
	}
	dir := t.TempDir()
	check.OK(t, versions[0].compile(t, dir))
	early := open(t, dir)
	var compiler sync.WaitGroup
	done := make(chan struct{})
	compiler.Go(func() {
		defer close(done)
		for i := range 30 {
			if err := versions[i%2].compile(t, dir); err != nil {
				t.Error(err)
			}
		}
	})
	defer compiler.Wait()
	for compiling := true; compiling; {
		select {
		case <-done:
			compiling = false
		default:
		}
		m, err := stele.Open(dir)
		check.OK(t, err)
		if got := translate(t, m, "a", stele.Options{}); got.Text() == "mixed" || !compiling && got.Text() != "second" {
			t.Fatalf("got %+v", got)
		}
		check.OK(t, m.Close())
	}
	if got := translate(t, early, "a", stele.Options{}); got.Text() != "first" {
		t.Errorf("the model opened first gives %+v", got)
	}
}
