package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/internal/testkit/check"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md from the help")

// TestReference keeps the page of commands, from the marker on, equal to the help.
func TestReference(t *testing.T) {
	const path, marker = repository + "/docs/commands.md", "<!-- The rest is written by: go test ./cmd/stele -run Reference -update -->\n"
	current := readFile(t, path)
	introduction, _, _ := strings.Cut(current, marker)
	r := reference{firstWith: map[flagSection]string{}}
	r.write(wholeCommand())
	if want := introduction + marker + r.text.String(); *update {
		check.OK(t, os.WriteFile(path, []byte(want), 0o666))
	} else if current != want {
		t.Error("docs/commands.md differs from the help; run: go test ./cmd/stele -run Reference -update")
	}
}

type reference struct {
	text      strings.Builder
	firstWith map[flagSection]string // the command under which a section is printed
}

func (r *reference) write(root *cobra.Command) {
	var commands []*cobra.Command
	r.text.WriteString("\n| To | Command | |\n|---|---|---|\n")
	for _, group := range root.Groups() {
		title := group.Title
		for _, cmd := range root.Commands() {
			if cmd.GroupID != group.ID {
				continue
			}
			for _, leaf := range leaves(cmd) {
				fmt.Fprintf(&r.text, "| %s | %s | %s |\n", title, linkTo(leaf), leaf.Short)
				commands, title = append(commands, leaf), ""
			}
		}
	}
	for _, cmd := range commands {
		r.writeCommand(cmd)
	}
}

func leaves(cmd *cobra.Command) []*cobra.Command {
	switch {
	case cmd.Hidden:
		return nil
	case cmd.HasSubCommands() && cmd.Name() != "completion": // whose subcommands differ only in their shell
		return cmd.Commands()
	}
	return []*cobra.Command{cmd}
}

func linkTo(cmd *cobra.Command) string {
	return fmt.Sprintf("[`%s`](#%s)", strings.TrimPrefix(cmd.CommandPath(), "stele "), strings.ReplaceAll(cmd.CommandPath(), " ", "-"))
}

func (r *reference) writeCommand(cmd *cobra.Command) {
	fmt.Fprintf(&r.text, "\n## %s\n\n```text\nUsage: %s\n\n%s\n", cmd.CommandPath(), cmd.UseLine(), cmp.Or(cmd.Long, cmd.Short+"."))
	var shared []string
	for _, section := range flagSections(cmd) {
		if first, ok := r.firstWith[section]; ok && section.title != "Flags" {
			shared = append(shared, fmt.Sprintf("*%s* under %s", section.title, first))
			continue
		}
		r.firstWith[section] = linkTo(cmd)
		fmt.Fprintf(&r.text, "\n%s:\n%s", section.title, section.lines)
	}
	r.text.WriteString("```\n")
	if len(shared) > 0 {
		fmt.Fprintf(&r.text, "\nIt also takes the flags of %s.\n", strings.Join(shared, ", "))
	}
	if cmd.HasExample() {
		fmt.Fprintf(&r.text, "\n```sh\n%s\n```\n", regexp.MustCompile(`(?m)^  `).ReplaceAllString(cmd.Example, ""))
	}
}
