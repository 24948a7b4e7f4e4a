//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stele-mt/stele/internal/atomicfile"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/toycorpus"
)

// rewrite is a command that replaces the model in the folder m.
type rewrite struct {
	workspace
	line          string
	took          time.Duration     // undisturbed
	before, after string            // what the two models translate
	files         map[string]string // of the second
}

const listDev = "decode m --nbest 3 < dev.src"

func eachRewrite(t *testing.T, test func(*testing.T, *rewrite)) {
	const corpus, dev = " --source train.src --target train.tgt ", " --dev-source dev.src --dev-target dev.tgt --rounds 2 --nbest 10 "
	for name, line := range map[string]string{
		"compile": "compile --rules rules --lm lm.arpa --weights other --memory 1MB --out m",
		"train":   "train --tokenized --labels none" + corpus + dev + "--out m",
		"tune":    "tune m" + dev,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := &rewrite{workspace: newWorkspace(t), line: line}
			toycorpus.Write(t, r.dir, "train", 200)
			toycorpus.Write(t, r.dir, "dev", 20)
			r.write("weights", "LanguageModel 0.1\nLogPTargetGivenSource 1\nGlue 0.3\nPassThrough -5\n")
			r.write("other", "LanguageModel 1\n")
			r.run("extract --alignment train.align --labels none --format cdec --out rules"+corpus, "lm build --order 3 --out lm.arpa < train.tgt",
				"compile --rules rules --lm lm.arpa --weights weights --filter dev.src --out previous")
			r.restore()
			r.before = r.run(listDev)
			start := time.Now()
			r.run(line)
			if r.took, r.after, r.files = time.Since(start), r.run(listDev), r.modelFiles(); r.after == r.before {
				t.Fatal("the two models cannot be told apart")
			}
			r.restore()
			test(t, r)
		})
	}
}

func (r *rewrite) restore() {
	check.OK(r.t, os.RemoveAll(r.path("m")))
	check.OK(r.t, os.CopyFS(r.path("m"), os.DirFS(r.path("previous"))))
}

func (r *rewrite) modelFiles() map[string]string {
	entries, err := os.ReadDir(r.path("m"))
	check.OK(r.t, err)
	files := map[string]string{}
	for _, entry := range entries {
		if !entry.IsDir() {
			files[entry.Name()] = r.read(filepath.Join("m", entry.Name()))
		}
	}
	return files
}

func (r *rewrite) temporaryFiles() (paths []string) {
	check.OK(r.t, filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), atomicfile.TempPrefix) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func (r *rewrite) resume() {
	r.t.Helper()
	if r.run(r.line); !maps.Equal(r.modelFiles(), r.files) || r.temporaryFiles() != nil {
		r.t.Errorf("the resumed model differs from an undisturbed one, or %v are left", r.temporaryFiles())
	}
}

// Where a kill lands depends on the machine, but what must hold afterwards does not.
func TestAKillLeavesAWholeModelAndARunThatResumes(t *testing.T) {
	eachRewrite(t, func(t *testing.T, r *rewrite) {
		const mostAtOnce = 6 // a file and its two spools, in the model and in its stages
		random := rand.New(rand.NewPCG(1, 1))
		for range 4 {
			for range 5 {
				cmd := r.command(r.line)
				check.OK(t, cmd.Start())
				time.Sleep(time.Duration(random.Float64() * float64(r.took)))
				_, _ = cmd.Process.Kill(), cmd.Wait() // it may have finished
				if left := r.temporaryFiles(); len(left) > mostAtOnce {
					t.Fatalf("kills pile up %v", left)
				}
				if got := r.run(listDev); got == r.after {
					r.restore() // tuning again would start from the tuned weights
				} else if got != r.before {
					t.Fatalf("the model is neither the old one nor the new one:\n%s", got)
				}
			}
			r.resume()
			r.restore()
		}
	})
}

// A limit on the size of files fails writes as a full disk does, and needs no privileges.
func TestAFullDiskLeavesThePreviousModelAndARunThatResumes(t *testing.T) {
	eachRewrite(t, func(t *testing.T, r *rewrite) {
		previous := r.modelFiles()
		for blocks := 0; ; blocks = 2*blocks + 1 {
			cmd := exec.CommandContext(t.Context(), "sh", "-c", fmt.Sprintf("ulimit -f %d && exec stele %s", blocks, r.line))
			cmd.Dir = r.dir
			got := r.wait(cmd)
			if got.status == 0 && blocks == 0 {
				t.Skip("this system does not limit the size of files")
			} else if got.status == 0 {
				break
			}
			if got.status != 1 || !strings.Contains(got.stderr, "file too large") || !maps.Equal(r.modelFiles(), previous) || r.temporaryFiles() != nil {
				t.Fatalf("with %d blocks, the model has changed, %v are left, or the outcome is wrong: %+v", blocks, r.temporaryFiles(), got)
			}
		}
		if !maps.Equal(r.modelFiles(), r.files) {
			t.Error("the resumed model differs from an undisturbed one")
		}
	})
}

func TestOutNeverReplacesAFolderThatIsNoModel(t *testing.T) {
	w := workspaceWithSamples(t, clean)
	w.run(compileCdec)
	check.OK(t, os.Mkdir(w.path("thesis"), 0o700))
	w.write("thesis/model.toml", "mine")
	for _, line := range []string{
		"compile --rules rules.cdec --weights weights --out thesis", "import moses.ini --out thesis", "train --corpus corpus.tsv --out thesis",
		"extract --source source --target target --alignment links --out thesis", extractText + "--out thesis",
		"export m --out thesis", "lm build --order 2 --out thesis < target", "align --source source --target target --save thesis",
		"tune m --dev-source source --dev-target target --rounds 1 --out thesis",
	} {
		got := w.wait(w.command(line))
		if entries, _ := os.ReadDir(w.path("thesis")); got.status != 1 || !strings.Contains(got.stderr, "thesis") || len(entries) != 1 || w.read("thesis/model.toml") != "mine" {
			t.Errorf("stele %s gives %+v, and leaves %v", line, got, entries)
		}
	}
}
