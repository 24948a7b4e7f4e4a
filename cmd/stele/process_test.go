package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

// workspace is a folder in which stele runs as a process of its own.
type workspace struct {
	t   *testing.T
	dir string
}

func newWorkspace(t *testing.T) workspace {
	w := workspace{t, filepath.Join(t.TempDir(), "my files")}
	check.OK(t, os.Mkdir(w.dir, 0o700))
	return w
}

func (w workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w workspace) write(name, content string) {
	w.t.Helper()
	check.OK(w.t, os.WriteFile(w.path(name), []byte(content), 0o600))
}

func (w workspace) read(name string) string {
	w.t.Helper()
	content, err := os.ReadFile(w.path(name))
	check.OK(w.t, err)
	return string(content)
}

// command takes stele's arguments, and perhaps " < " and a file for standard input.
// An argument that starts with ./ becomes a whole path, which has a space in it.
func (w workspace) command(line string) *exec.Cmd {
	line, input, hasInput := strings.Cut(line, " < ")
	args := strings.Fields(line)
	for i, arg := range args {
		if strings.HasPrefix(arg, "./") {
			args[i] = w.path(arg)
		}
	}
	cmd := exec.CommandContext(w.t.Context(), "stele", args...)
	if cmd.Dir = w.dir; hasInput {
		cmd.Stdin = strings.NewReader(w.read(input))
	}
	return cmd
}

type outcome struct {
	status         int
	stdout, stderr string
}

func (w workspace) wait(cmd *exec.Cmd) outcome {
	w.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		check.OK(w.t, err)
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// run returns the standard output of commands that must succeed.
func (w workspace) run(lines ...string) (stdout string) {
	w.t.Helper()
	for _, line := range lines {
		got := w.wait(w.command(line))
		if stdout += got.stdout; got.status != 0 {
			w.t.Fatalf("stele %s: status %d\n%s", line, got.status, got.stderr)
		}
	}
	return stdout
}
