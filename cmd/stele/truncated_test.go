//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

// The output is far more than a pipe holds and than one thread prints ahead, so
// the command is still reading the model when its first byte comes.
func TestTruncatingAModelDuringAnExportIsAnError(t *testing.T) {
	w := newWorkspace(t)
	var rules, stderr strings.Builder
	for i := range 200_000 {
		fmt.Fprintf(&rules, "[X] ||| source%d ||| target%[1]d ||| F=%[1]d\n", i)
	}
	w.write("rules", rules.String())
	w.write("weights", "F 1\n")
	w.run("compile --rules rules --weights weights --out m")
	cmd := w.command("export m --threads 1")
	cmd.Stderr = &stderr
	out := check.Must(cmd.StdoutPipe())
	check.OK(t, cmd.Start())
	check.Must(out.Read(make([]byte, 1)))
	check.OK(t, os.Truncate(check.Must(filepath.Glob(w.path("m/grammar-*")))[0], 0))
	check.Must(io.Copy(io.Discard, out))
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), "damaged or truncated") {
		t.Errorf("it ends with %v: %s", cmd.ProcessState, stderr.String())
	}
}
