package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/stele-mt/stele/internal/testkit/check"
)

// documentedAddress stands for the free port that a test's server takes.
const documentedAddress = "127.0.0.1:8080"

// errNoTool is for a client of the server that this machine lacks.
var errNoTool = errors.New("a tool is not installed")

// shell runs the commands of one page as a reader would, in one folder.
type shell struct {
	t       *testing.T
	runner  *interp.Runner
	output  string // the file that gets standard output and standard error
	address string // of the page's server, once it has started one
}

func newShell(t *testing.T, dir string) *shell {
	t.Helper()
	for _, tool := range strings.Fields("awk cat cut diff grep gzip sed sh") {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("the examples are for a POSIX system: %v", err)
		}
	}
	s := &shell{t: t, output: filepath.Join(t.TempDir(), "output")}
	output, err := os.OpenFile(s.output, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, output.Close()) })
	environment := expand.ListEnviron(append(os.Environ(), "STELE_CACHE="+t.TempDir(), "no_proxy=127.0.0.1")...)
	s.runner, err = interp.New(interp.Dir(dir), interp.Env(environment), interp.Params("-e"),
		interp.StdIO(nil, output, output), interp.ExecHandlers(s.intercept))
	check.OK(t, err)
	return s
}

// run runs a script, and returns what a terminal would show.
func (s *shell) run(place, script string) string {
	s.t.Helper()
	before := len(readFile(s.t, s.output))
	err := s.runner.Run(s.t.Context(), parseShell(s.t, place, script))
	shown := readFile(s.t, s.output)[before:]
	if errors.Is(err, errNoTool) {
		s.t.Skipf("%s: %v", place, err)
	} else if err != nil {
		s.t.Fatalf("%s: %v\n%s\n%s", place, err, script, shown)
	}
	return shown
}

// runPython runs a program that is a client of the page's server.
func (s *shell) runPython(place, program string) {
	s.t.Helper()
	quoted, err := syntax.Quote(program, syntax.LangBash)
	check.OK(s.t, err)
	s.run(place, "python3 -c "+quoted)
}

func parseShell(t *testing.T, place, script string) *syntax.File {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), place)
	check.OK(t, err)
	return file
}

func (s *shell) intercept(next interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(ctx context.Context, args []string) error {
		if len(args) >= 3 && slices.Equal(args[:3], []string{"go", "run", "./cmd/stele"}) {
			args = append([]string{"stele"}, args[3:]...) // which is this program
		}
		if args[0] == "stele" && len(args) > 1 && args[1] == "serve" {
			return s.serve(interp.HandlerCtx(ctx).Dir, args[1:])
		}
		if _, err := exec.LookPath(args[0]); err != nil && (args[0] == "curl" || args[0] == "python3") {
			return fmt.Errorf("%w: %s", errNoTool, args[0])
		}
		for i, arg := range args {
			if strings.Contains(arg, documentedAddress) && s.address == "" {
				return errors.New("the page has started no server")
			}
			args[i] = strings.ReplaceAll(arg, documentedAddress, s.address)
		}
		err := next(ctx, args)
		if err != nil && args[0] == "stele" && !errors.Is(err, interp.ExitStatus(75)) {
			// Not being a status, this ends the script even from a pipeline or a condition.
			s.t.Errorf("%s: %v", strings.Join(args, " "), err)
			return errors.New("stele failed")
		}
		return err
	}
}

// serve leaves a server running until the test ends, as a reader does in another terminal.
// It listens on loopback, whatever the example says.
func (s *shell) serve(dir string, args []string) error {
	server := exec.CommandContext(s.t.Context(), "stele", append(args, "--host", "127.0.0.1", "--port", "0")...)
	server.Dir = dir
	stderr, err := server.StderrPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	s.t.Cleanup(func() { _ = server.Wait() }) // the test's context has killed it
	var notes []string
	for lines := bufio.NewScanner(stderr); lines.Scan(); notes = append(notes, lines.Text()) {
		if url, ok := strings.CutPrefix(lines.Text(), "stele: serving on http://"); ok {
			s.address = strings.TrimSuffix(url, "/")
			return nil
		}
	}
	return fmt.Errorf("the server did not start: %q", notes)
}
