package atomicfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
)

func TestOnlyCommitReplacesAFile(t *testing.T) {
	for commit, want := range map[bool]string{false: "old", true: "new"} {
		path := testdir.Write(t, "file", "old")
		file, err := Create(filepath.Dir(path))
		check.OK(t, err)
		_, err = file.WriteString("new")
		if check.OK(t, err); commit {
			check.OK(t, file.Commit(path))
		}
		file.Discard()
		got, _ := os.ReadFile(path)
		if entries, _ := os.ReadDir(filepath.Dir(path)); string(got) != want || len(entries) != 1 {
			t.Errorf("commit %v: the file holds %q, and the folder %v", commit, got, entries)
		}
	}
}
