package main

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/stele-mt/stele/internal/testkit/check"
)

// checkCommands checks a script without running it: the command lines of stele, and the paths and tests of go.
func checkCommands(t *testing.T, place, script string) {
	t.Helper()
	for node := range syntax.Preorder(parseShell(t, place, script)) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 || !slices.Contains([]string{"stele", "go"}, call.Args[0].Lit()) {
			continue
		}
		args, err := expand.Fields(nil, call.Args[1:]...)
		check.OK(t, err)
		if call.Args[0].Lit() == "go" {
			checkGoCommand(t, place, args)
			continue
		}
		cmd, rest, err := wholeCommand().Find(routeMosesFlags(args))
		if err == nil && !cmd.DisableFlagParsing {
			err = cmp.Or(cmd.ParseFlags(rest), cmd.ValidateArgs(cmd.Flags().Args()), checkFlags(cmd))
		}
		if err != nil {
			t.Errorf("%s: stele %s: %v", place, strings.Join(args, " "), err)
		}
	}
}

func checkGoCommand(t *testing.T, place string, args []string) {
	t.Helper()
	at := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, ".") })
	if at < 0 {
		t.Fatalf("%s: go %s names no package", place, args[0])
	}
	dir := filepath.Join(repository, strings.TrimSuffix(args[at], "..."))
	if _, err := os.Stat(dir); err != nil {
		t.Errorf("%s: %v", place, err)
	}
	files, err := filepath.Glob(filepath.Join(dir, "*_test.go"))
	check.OK(t, err)
	var tests []string
	for _, file := range files {
		tests = append(tests, matches(`(?m)^func ((?:Test|Benchmark|Fuzz)\w+)`, readFile(t, file))...)
	}
	for i, arg := range args[1:] {
		if slices.Contains([]string{"-run", "-bench", "-fuzz"}, args[i]) && arg != "^$" {
			if top, _, _ := strings.Cut(arg, "/"); !slices.ContainsFunc(tests, regexp.MustCompile(top).MatchString) {
				t.Errorf("%s: %s has no test for %s %s", place, args[at], args[i], arg)
			}
		}
	}
}

// wholeCommand is the root with the flags that it gains when it runs.
func wholeCommand() *cobra.Command {
	root := rootCommand()
	new(profiler).addFlags(root)
	root.InitDefaultVersionFlag()
	return root
}

func hasFlag(cmd *cobra.Command, name string) bool {
	return name == "help" || cmd.Flag(name) != nil || slices.ContainsFunc(cmd.Commands(), func(sub *cobra.Command) bool { return hasFlag(sub, name) })
}

func TestManualNamesRealCommandsAndFlags(t *testing.T) {
	ofOtherPrograms := []string{"cpus-per-task", "array", "job-name", "output", "norm"} // sbatch and BEER
	root := wholeCommand()
	for _, p := range manualPages(t) {
		for _, code := range matches("`([^`]+)`", p.prose) {
			if strings.Contains(code, "go test ") {
				checkCommands(t, p.name, code)
			}
			cmd, words := root, strings.Fields(code)
			if len(words) > 1 && words[0] == "stele" && words[1] != "COMMAND" {
				var err error
				if cmd, _, err = root.Find(words[1:]); err != nil {
					t.Errorf("%s: %s: %v", p.name, code, err)
				}
			} else if !strings.HasPrefix(code, "--") || p.name == "docs/benchmarking.md" { // whose flags are those of its harnesses
				continue
			}
			for _, flag := range matches(`(?:^| )--([\w-]+)`, code) {
				if !hasFlag(cmd, flag) && !slices.Contains(ofOtherPrograms, flag) {
					t.Errorf("%s: %s: there is no flag --%s", p.name, code, flag)
				}
			}
		}
	}
}

func TestManualLinks(t *testing.T) {
	pages, linked := append(manualPages(t), readPage(t, "BENCHMARKS.md")), map[string]bool{"README.md": true}
	for _, p := range pages {
		for _, link := range matches(`\]\(([^):]+)\)`, p.prose) {
			file, anchor, _ := strings.Cut(link, "#")
			target := path.Join(path.Dir(p.name), cmp.Or(file, path.Base(p.name)))
			linked[target] = linked[target] || target != p.name
			if _, err := os.Stat(filepath.Join(repository, target)); err != nil {
				t.Errorf("%s: %v", p.name, err)
			} else if anchor != "" && !slices.Contains(readPage(t, target).anchors(), anchor) {
				t.Errorf("%s: %s has no heading for #%s", p.name, target, anchor)
			}
		}
	}
	for _, p := range pages {
		if !linked[p.name] {
			t.Errorf("no page links to %s", p.name)
		}
	}
}
