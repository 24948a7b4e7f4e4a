package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const helpWidth = 100

// heading starts a section of the help, which holds the flags that are added next.
func heading(cmd *cobra.Command, title string) {
	count := 0
	cmd.Flags().VisitAll(func(*pflag.Flag) { count++ })
	if cmd.Annotations == nil {
		cmd.Annotations = map[string]string{}
	}
	cmd.Annotations[headingKey(count)] = title
}

func headingKey(flag int) string { return fmt.Sprint("heading before flag ", flag) }

const firstKey = "first flags"

// showFirst takes flags out of their sections, and starts the help with them.
func showFirst(cmd *cobra.Command, names ...string) {
	cmd.Annotations[firstKey] = strings.Join(names, " ")
}

// flagSection is a heading, and the lines that describe its flags.
type flagSection struct{ title, lines string }

// flagSections describes the command's own flags, in the order in which they were added.
func flagSections(cmd *cobra.Command) []flagSection {
	first := strings.Fields(cmd.Annotations[firstKey])
	titles, groups := []string{"Most used"}, [][]*pflag.Flag{nil}
	for _, name := range first {
		groups[0] = append(groups[0], cmd.Flags().Lookup(name))
	}
	count, inherited := 0, cmd.InheritedFlags()
	cmd.Flags().SortFlags = false
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Name == "help" || inherited.Lookup(flag.Name) != nil {
			return
		}
		if title := cmd.Annotations[headingKey(count)]; title != "" || count == 0 {
			titles, groups = append(titles, cmp.Or(title, "Flags")), append(groups, nil)
		}
		if !slices.Contains(first, flag.Name) {
			groups[len(groups)-1] = append(groups[len(groups)-1], flag)
		}
		count++
	})
	var sections []flagSection
	for i, group := range groups {
		if len(group) > 0 {
			sections = append(sections, flagSection{titles[i], describeFlags(group)})
		}
	}
	return sections
}

// placeholder is a flag's value as the help names it.
type placeholder struct {
	pflag.Value
	name string
}

func (p placeholder) Type() string { return p.name }

// describeFlags lays flags out as pflag does, but without Go's names for types and its brackets around lists.
func describeFlags(flags []*pflag.Flag) string {
	shown := pflag.NewFlagSet("", pflag.ContinueOnError)
	shown.SortFlags = false
	for _, original := range flags {
		flag := *original
		if name, usage := pflag.UnquoteUsage(&flag); name != "" {
			if name != strings.ToUpper(name) {
				name = "N" // all but numbers have a name in their usage
			}
			if flag.NoOptDefVal != "" {
				name, flag.NoOptDefVal = "", name
			}
			flag.Value, flag.Usage, flag.DefValue = placeholder{flag.Value, name}, usage, strings.Trim(flag.DefValue, "[]")
		}
		shown.AddFlag(&flag)
	}
	return shown.FlagUsagesWrapped(helpWidth)
}

// printUsage writes all of a command's help that follows its description.
func printUsage(cmd *cobra.Command) error {
	var text strings.Builder
	section := func(title, lines string) {
		if lines != "" {
			fmt.Fprintf(&text, "\n%s:\n%s", title, lines)
		}
	}
	fmt.Fprintf(&text, "Usage:\n  %s\n", cmd.UseLine())
	if cmd.HasExample() {
		section("Examples", cmd.Example+"\n")
	}
	for _, group := range cmd.Groups() {
		section(group.Title, listCommands(cmd, group.ID))
	}
	section("Commands", listCommands(cmd, ""))
	for _, s := range flagSections(cmd) {
		section(s.title, s.lines)
	}
	if cmd.HasSubCommands() {
		fmt.Fprintf(&text, "\n'%s COMMAND --help' describes a command.\n", cmd.CommandPath())
	}
	_, err := fmt.Fprint(cmd.OutOrStderr(), text.String())
	return err
}

func listCommands(parent *cobra.Command, group string) string {
	var lines strings.Builder
	for _, cmd := range parent.Commands() {
		if cmd.GroupID == group && cmd.IsAvailableCommand() {
			fmt.Fprintf(&lines, "  %-12s%s\n", cmd.Name(), cmd.Short)
		}
	}
	return lines.String()
}
