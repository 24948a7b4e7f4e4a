package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"stele": func() {
		if os.Getenv("STELE_CACHE") == "" { // tests leave the user's cache alone
			_ = os.Setenv("STELE_CACHE", filepath.Join(os.TempDir(), "stele-test-cache"))
		}
		os.Exit(run())
	}})
}

// TestScripts runs the command-line sessions in testdata.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata"})
}
