// Package testdir gives tests their files: the optional data sets, and small
// files of their own.
package testdir

import (
	"os"
	"path/filepath"
	"testing"
)

// Data returns a path inside the folder that STELE_DATA names, and skips the
// test when that variable is unset.
func Data(t testing.TB, elements ...string) string {
	t.Helper()
	root := os.Getenv("STELE_DATA")
	if root == "" {
		t.Skip("STELE_DATA is not set")
	}
	return filepath.Join(append([]string{root}, elements...)...)
}

// Write stores content under name in a fresh temporary folder and returns its path.
func Write(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
