package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/stele-mt/stele/cmd/stele/internal/experiment"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
)

// TestManualExamples runs the blocks of each page in order, in a folder of its
// own. docs/development.md says what each kind of block must satisfy.
func TestManualExamples(t *testing.T) {
	files := readersFiles(t)
	for _, p := range manualPages(t) {
		t.Run(filepath.Base(p.name), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			switch p.name {
			case "docs/tutorial.md", "docs/characters.md": // they promise to need nothing but the download
				check.OK(t, os.CopyFS(dir, os.DirFS(filepath.Join(files, "download"))))
			default:
				check.OK(t, os.CopyFS(dir, os.DirFS(files)))
			}
			sh := newShell(t, dir)
			for _, b := range p.blocks {
				testBlock(t, sh, fmt.Sprintf("%s:%d", p.name, b.line), b)
			}
		})
	}
}

// readersFiles makes a folder with the files that the manual supposes its reader to have.
func readersFiles(t *testing.T) string {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/manual/files.txtar")
	check.OK(t, err)
	dir := t.TempDir()
	check.OK(t, txtar.Write(archive, dir))
	for _, folder := range []string{"recipes", "testdata/example"} {
		check.OK(t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(repository, folder))))
	}
	newShell(t, dir).run("files.txtar", string(archive.Comment))
	return dir
}

func testBlock(t *testing.T, sh *shell, place string, b block) {
	t.Helper()
	switch b.language {
	case "sh":
		if checkCommands(t, place, b.text); !b.notRun {
			sh.run(place, b.text)
		}
	case "console":
		for _, exchange := range strings.Split("\n"+b.text, "\n$ ")[1:] {
			command, want, _ := strings.Cut(exchange, "\n")
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), `\.\.\.`, ".*")
			if got := strings.TrimSpace(sh.run(place, command)); !regexp.MustCompile("(?s)^" + pattern + "$").MatchString(got) {
				t.Errorf("%s: %s\ngives:\n%s\nbut the page has:\n%s", place, command, got, want)
			}
		}
	case "python":
		sh.runPython(place, b.text)
	case "go":
		squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
		if !strings.Contains(squeeze(readFile(t, repository+"/example_test.go")), squeeze(b.text)) {
			t.Errorf("%s: the code is not part of example_test.go", place)
		}
	case "toml":
		var overrides experiment.Overrides
		overrides.Job.SourceLanguage, overrides.Job.TargetLanguage = "de", "en"
		if _, err := experiment.Read(testdir.Write(t, "recipe.toml", b.text), overrides); err != nil {
			t.Errorf("%s: %v", place, err)
		}
	case "text":
		if regexp.MustCompile(`(?m)^(\$ )?(stele|go) `).MatchString(b.text) {
			t.Errorf("%s: commands belong in a block of sh, which is run", place)
		}
	default:
		t.Errorf("%s: a block is sh, console, python, go, toml or text, not %q", place, b.language)
	}
}
