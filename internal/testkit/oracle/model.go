// Package oracle is the slow, obvious twin of the decoder, for tests. It draws
// small random models, and translates with them by listing every derivation. It
// works on strings and maps, and shares no logic with the code that it checks.
package oracle

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/model"
)

// The reserved labels and the sentence markers.
const (
	Goal  = "GOAL"
	OOV   = "OOV"
	Begin = "<s>"
	End   = "</s>"
)

// Token is a word or, if Gap is not 0, the Gap-th gap in source order.
type Token struct {
	Word string
	Gap  int
}

// Labeling is one way to label a rule of a preference grammar.
type Labeling struct {
	LHS         string
	Gaps        []string
	Probability float64
}

// Rule is a synchronous rule.
type Rule struct {
	LHS            string
	Gaps           []string
	Source, Target []Token
	Features       map[string]float64
	Links          [][2]int
	Labelings      []Labeling
}

func (r *Rule) isUnary() bool { return len(r.Source) == 1 && len(r.Gaps) == 1 }

// String returns the rule as a line of a cdec or Joshua table.
func (r *Rule) String() string {
	fields := []string{"[" + r.LHS + "]"}
	for _, side := range [][]Token{r.Source, r.Target} {
		fields = append(fields, "|||")
		for _, token := range side {
			if token.Gap > 0 {
				token.Word = fmt.Sprintf("[%s,%d]", r.Gaps[token.Gap-1], token.Gap)
			}
			fields = append(fields, token.Word)
		}
	}
	fields = append(fields, "|||")
	for _, name := range slices.Sorted(maps.Keys(r.Features)) {
		fields = append(fields, fmt.Sprint(name, "=", r.Features[name]))
	}
	if len(r.Links) > 0 {
		fields = append(fields, "|||")
	}
	for _, link := range r.Links {
		fields = append(fields, fmt.Sprint(link[0], "-", link[1]))
	}
	return strings.Join(fields, " ")
}

// Grammar is a rule table.
type Grammar struct {
	Rules   []*Rule
	MaxSpan int
}

// String returns the grammar as a cdec or Joshua table.
func (g *Grammar) String() string {
	var text strings.Builder
	for _, rule := range g.Rules {
		text.WriteString(rule.String() + "\n")
	}
	return text.String()
}

// Model is all that a compiled model holds.
type Model struct {
	Grammars []Grammar
	LMs      []*LM
	Weights  model.Weights
	// Config has no grammars or LMs of its own.
	Config model.Config
}

// Compile writes the model to a temporary folder, which it returns.
func (m *Model) Compile(t testing.TB) string {
	t.Helper()
	dir, config := filepath.Join(t.TempDir(), "model"), m.Config
	draft, err := model.Begin(dir)
	check.OK(t, err)
	defer draft.Discard()
	for _, g := range m.Grammars {
		var file string
		if slices.ContainsFunc(g.Rules, func(r *Rule) bool { return r.Labelings != nil }) {
			file, err = compile.AddSorted(t.Context(), draft, compile.Options{}, g.produce) // no text dialect holds labellings
		} else {
			table := compile.Table{Path: testdir.Write(t, "rules", g.String()), Table: grammar.Table{Dialect: grammar.Cdec}}
			file, err = compile.AddTable(t.Context(), draft, table, compile.Options{})
		}
		check.OK(t, err)
		config.Grammars = append(config.Grammars, model.Grammar{File: file, MaxSpan: g.MaxSpan})
	}
	for _, lm := range m.LMs {
		file, err := compile.AddLM(t.Context(), draft, testdir.Write(t, "lm.arpa", lm.ARPA()))
		check.OK(t, err)
		config.AddLM(file)
	}
	check.OK(t, compile.Commit(t.Context(), draft, config, m.Weights, 1))
	return dir
}

func (g *Grammar) produce(add func(*grammar.Rule) error) (*grammar.Names, error) {
	names := grammar.NewNames()
	parser := grammar.NewParser(grammar.Table{Dialect: grammar.Cdec}, names)
	var rules []*grammar.Rule
	for _, r := range g.Rules {
		rule, err := parser.Parse([]byte(r.String()))
		if err != nil {
			return nil, err
		}
		rule = rule.Clone()
		for _, l := range r.Labelings {
			labeling := grammar.Labeling{LHS: grammar.Label(names.Labels.Add(l.LHS)), Probability: float32(l.Probability)}
			for _, gap := range l.Gaps {
				labeling.Gaps = append(labeling.Gaps, grammar.Label(names.Labels.Add(gap)))
			}
			rule.Labelings = append(rule.Labelings, labeling)
		}
		rules = append(rules, rule)
	}
	slices.SortStableFunc(rules, func(a, b *grammar.Rule) int {
		return cmp.Or(slices.Compare(a.AppendKey(nil), b.AppendKey(nil)), slices.Compare(a.Gaps, b.Gaps))
	})
	for _, rule := range rules {
		if err := add(rule); err != nil {
			return nil, err
		}
	}
	return names, nil
}
