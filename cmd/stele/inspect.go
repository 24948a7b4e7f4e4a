package main

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/textio"
)

func inspectCommand() *cobra.Command {
	var source string
	var check bool
	cmd := &cobra.Command{
		Use:   "inspect MODEL",
		Short: "Summarise a model, list the rules for a phrase, or check its integrity",
		Example: `  stele inspect model
  stele inspect model --source "ne [X] pas"
  stele inspect model --check`,
		Args: arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return rules.Use(args[0], func(m *rules.Weighted) error {
				noteWeights(cmd, m.Weights.ByName, m)
				return textio.Buffered(cmd.OutOrStdout(), func(out *bufio.Writer) error {
					switch {
					case check:
						if err := m.Check(); err != nil {
							return err
						}
						out.WriteString("ok: every checksum and every rule is sound\n")
					case cmd.Flags().Changed("source"):
						return printRules(cmd, out, m, source)
					default:
						printSummary(out, m)
					}
					return nil
				})
			})
		},
	}
	cmd.Flags().StringVar(&source, "source", "", "print the rules with this source `PHRASE` of the model's tokens, best first; [X] is a gap of any label")
	cmd.Flags().BoolVar(&check, "check", false, "verify every checksum and every rule")
	exclude(cmd, "source", "check")
	return cmd
}

func printRules(cmd *cobra.Command, out *bufio.Writer, m *rules.Weighted, phrase string) error {
	found := false
	for table, g := range m.Grammars {
		key, _ := g.Key(textio.Fields(phrase))
		side, ok := g.Trie.Find(key)
		if !ok {
			continue
		}
		printer := g.Printer(grammar.Cdec, nil)
		err := m.NewLister().Each(table, side, key, rules.Selection{}, func(rule *grammar.Rule) error {
			found = true
			_, err := out.Write(append(printer.AppendRule(out.AvailableBuffer(), rule), '\n'))
			return err
		})
		if err != nil {
			return err
		}
	}
	if !found {
		note(cmd, "no rule has the source side %q", phrase)
	}
	return nil
}

func printSummary(out *bufio.Writer, s *rules.Weighted) {
	row := func(name, format string, args ...any) {
		fmt.Fprintf(out, "%-14s "+format+"\n", append([]any{name}, args...)...)
	}
	row("system", "%s, %s matching, table limit %d", s.Config.System, s.Config.Search.Match, s.Config.Search.TableLimit)
	for i, g := range s.Grammars {
		row(fmt.Sprint("grammar ", i+1), "%d rules, %d source sides, %d labels, up to %d gaps, span limit %d, %s",
			g.Rules, g.Sides, g.Labels.Len()-1, g.MaxGaps, s.Config.Grammars[i].MaxSpan, humanize.Bytes(uint64(g.Size())))
	}
	for i, m := range s.LMs {
		counts := strings.Trim(strings.ReplaceAll(fmt.Sprint(m.Counts()), " ", " / "), "[]")
		row(s.Config.LMs[i].Feature, "order %d, %s n-grams, %s", m.Order(), counts, humanize.Bytes(uint64(m.Size())))
	}
	if s.IsRanked() {
		row("ranking", "stored for these weights")
	} else {
		row("ranking", "computed while decoding, since the weights changed; 'stele rank' stores it")
	}
	row("weights", "%d", len(s.Weights.ByName))
	for _, score := range s.Scores() {
		if weight, ok := s.Weights.ByName[score.Name]; ok || !score.Optional {
			fmt.Fprintf(out, "  %s %g\n", score.Name, weight)
		}
	}
}
