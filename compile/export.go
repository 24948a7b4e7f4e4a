package compile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/trie"
)

// ExportOptions choose the rules to export. The zero value chooses all.
type ExportOptions struct {
	// Grammar is the number, from 1, of the only grammar to write.
	Grammar int
	// Filter, unless nil, holds the only sentences that the rules have to apply to.
	Filter [][]string
	// TableLimit keeps the rules of each source side that a search with that limit tries.
	TableLimit int
	// Reordering is the number, from 1, of a reordering model whose table to write in place of the rules.
	Reordering int
	// NoLabels writes X for every label but the goal's. That makes plain Hiero of a grammar for soft matching.
	NoLabels bool
	// Threads is the number to use; 0 is all cores.
	Threads int
}

// Exported describes a table that Export wrote.
type Exported struct {
	// Columns are the features that a Moses table has as its scores, in order.
	Columns []string
	// Goal spells the goal label. It is not GOAL if an ordinary label has that name.
	Goal string
}

// Export writes the rules of the model in dir as one text table.
func Export(ctx context.Context, out io.Writer, dir string, dialect grammar.Dialect, options ExportOptions) (exported Exported, err error) {
	err = rules.Use(dir, func(m *rules.Weighted) error {
		exported, err = export(ctx, out, m, dialect, options)
		return err
	})
	return exported, err
}

func export(ctx context.Context, out io.Writer, m *rules.Weighted, dialect grammar.Dialect, options ExportOptions) (Exported, error) {
	if options.Grammar < 0 || options.Grammar > len(m.Grammars) {
		return Exported{}, fmt.Errorf("--grammar must be from 1 to %d", len(m.Grammars))
	}
	var tables []int
	var grammars []*grammar.Grammar
	for table, g := range m.Grammars {
		if options.Grammar == 0 || options.Grammar == table+1 {
			tables, grammars = append(tables, table), append(grammars, g)
		}
	}
	layout, err := newLayout(m.Config.Phrases, grammars, dialect, options.Reordering)
	if err != nil {
		return Exported{}, err
	}
	for slices.Contains(m.Labels.All()[grammar.X:], layout.goal) {
		layout.goal += "_"
	}
	for i, g := range grammars {
		entry := m.Config.Grammars[tables[i]]
		keeps := keeperOf(g, m.Config.Factors.Project(options.Filter, entry.SourceFactors), entry.MaxSpan)
		err := printSides(ctx, out, g, keeps, options.Threads, func() sidePrinter { return layout.newPrinter(m, tables[i], options).printSide })
		if err != nil {
			return Exported{}, err
		}
	}
	return Exported{layout.columns, layout.goal}, nil
}

func removeLabels(rule *grammar.Rule) {
	if rule.LHS != grammar.Goal {
		rule.LHS = grammar.X
	}
	for k, label := range rule.Gaps {
		if label != grammar.Goal {
			rule.Gaps[k] = grammar.X
		}
	}
}

// layout says what an exported table holds of each rule.
type layout struct {
	dialect    grammar.Dialect
	goal       string
	columns    []string
	hidden     []string              // the values that belong in reordering tables
	reordering *model.ReorderingType // set for such a table
}

func newLayout(phrases *model.Phrases, grammars []*grammar.Grammar, dialect grammar.Dialect, reordering int) (layout, error) {
	l := layout{dialect: dialect, goal: grammar.GoalName, hidden: phrases.Columns()}
	if dialect == grammar.MosesPhrase && slices.ContainsFunc(grammars, hasStructure) {
		return l, errors.New("a phrase table cannot hold rules with gaps or labels: use the format moses")
	}
	if reordering == 0 {
		l.columns = slices.DeleteFunc(grammar.MosesColumns(grammars), func(name string) bool { return slices.Contains(l.hidden, name) })
		return l, nil
	}
	if phrases == nil || reordering < 0 || reordering > len(phrases.Reorderings) {
		return l, fmt.Errorf("the model has no reordering model number %d", reordering)
	}
	r := phrases.Reorderings[reordering-1]
	t, err := model.ParseReorderingType(r.Type)
	return layout{dialect: grammar.MosesPhrase, columns: r.Columns, reordering: &t}, err
}

func hasStructure(g *grammar.Grammar) bool { return g.MaxGaps > 0 || g.Labeled || g.GoalRules > 0 }

// rulePrinter prints the rules of one grammar, for one goroutine.
type rulePrinter struct {
	*layout
	noLabels   bool
	each       func(grammar.Side, []trie.Symbol, func(*grammar.Rule) error) error
	printer    *grammar.Printer
	hiddenIDs  []int32
	line, last []byte
}

func (l *layout) newPrinter(m *rules.Weighted, table int, options ExportOptions) *rulePrinter {
	g := m.Grammars[table]
	p := &rulePrinter{
		layout: l, noLabels: options.NoLabels, each: g.Reader().Each,
		printer: g.Printer(l.dialect, l.columns), hiddenIDs: g.Printer(l.dialect, l.hidden).Columns,
	}
	p.printer.Goal = l.goal
	if options.TableLimit > 0 {
		lister, selection := m.NewLister(), m.Selection(m.Config.Search.Match, options.TableLimit)
		p.each = func(side grammar.Side, key []trie.Symbol, visit func(*grammar.Rule) error) error {
			return lister.Each(table, side, key, selection, visit)
		}
	}
	return p
}

func (p *rulePrinter) printSide(side grammar.Side, key []trie.Symbol, text *bytes.Buffer) error {
	p.line = p.line[:0]
	return p.each(side, key, func(rule *grammar.Rule) error {
		_, err := text.Write(p.lineOf(rule))
		return err
	})
}

// lineOf returns a rule's line, or nothing if the table has none for it.
func (p *rulePrinter) lineOf(rule *grammar.Rule) []byte {
	if p.noLabels {
		removeLabels(rule)
	}
	if p.reordering == nil {
		rule.Features = slices.DeleteFunc(rule.Features, func(f grammar.Feature) bool { return slices.Contains(p.hiddenIDs, f.ID) })
		p.line = append(p.printer.AppendRule(p.line[:0], rule), '\n')
		return p.line
	}
	p.line, p.last = append(p.printer.AppendScores(p.last[:0], rule, p.reordering.SourceOnly), '\n'), p.line
	listed := slices.ContainsFunc(rule.Features, func(f grammar.Feature) bool { return slices.Contains(p.printer.Columns, f.ID) })
	if !listed || bytes.Equal(p.line, p.last) {
		return nil
	}
	return p.line
}

func keeperOf(g *grammar.Grammar, input [][]string, maxSpan int) func(key []trie.Symbol) bool {
	if input == nil {
		return func([]trie.Symbol) bool { return true }
	}
	filter := grammar.NewFilter(input, grammar.VocabularyOf(g.Source), maxSpan)
	var source []grammar.Symbol
	return func(key []trie.Symbol) bool {
		source = grammar.AppendSource(source[:0], key)
		return slices.Contains(key, grammar.GoalKey) || slices.Contains(key, grammar.BeginKey) || filter.Keeps(source)
	}
}
