package compile

import (
	"context"
	"io"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/score"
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
}

// Export writes the rules of a model as one text table. It returns the features
// that a Moses table has as its scores, in order.
func Export(ctx context.Context, out io.Writer, scorer *score.Scorer, dialect grammar.Dialect, options ExportOptions) ([]string, error) {
	var tables []int
	var grammars []*grammar.Grammar
	for table, g := range scorer.Grammars {
		if options.Grammar == 0 || options.Grammar == table+1 {
			tables, grammars = append(tables, table), append(grammars, g)
		}
	}
	columns := grammar.MosesColumns(grammars)
	for i, g := range grammars {
		printer := g.Printer(dialect, columns)
		var line []byte
		write := func(rule *grammar.Rule) error {
			line = append(printer.AppendRule(line[:0], rule), '\n')
			_, err := out.Write(line)
			return err
		}
		keeps := keeperOf(g, options.Filter, scorer.Config.Grammars[tables[i]].MaxSpan)
		selection := scorer.Selection(scorer.Config.Search.Match, options.TableLimit)
		reader, lister := g.Reader(), scorer.NewLister()
		err := g.EachSide(func(side grammar.Side, key []trie.Symbol) error {
			switch {
			case ctx.Err() != nil || !keeps(key):
				return ctx.Err()
			case options.TableLimit > 0:
				return lister.Each(tables[i], side, key, selection, write)
			}
			return reader.Each(side, key, write)
		})
		if err != nil {
			return nil, err
		}
	}
	return columns, scorer.Err()
}

func keeperOf(g *grammar.Grammar, input [][]string, maxSpan int) func(key []trie.Symbol) bool {
	if input == nil {
		return func([]trie.Symbol) bool { return true }
	}
	var vocabulary grammar.Vocabulary
	for id := range int32(g.Source.Len()) {
		vocabulary.Add(g.Source.Name(id))
	}
	filter := grammar.NewFilter(input, &vocabulary, maxSpan)
	var source []grammar.Symbol
	return func(key []trie.Symbol) bool {
		source = grammar.AppendSource(source[:0], key)
		return slices.Contains(key, grammar.GoalKey) || slices.Contains(key, grammar.BeginKey) || filter.Keeps(source)
	}
}
