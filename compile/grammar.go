package compile

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/extsort"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/trie"
)

// Table is a text rule table.
type Table struct {
	Path string
	grammar.Table
	// MaxSpan is the most words that one of its rules may cover; 0 is any number.
	MaxSpan int
}

// AddSorted compiles the rules that produce hands to add, in the order that
// grammar.Writer asks for, into a file of draft, and returns the file's name.
// produce returns the names that the rules' ids refer to.
func AddSorted(draft *model.Draft, produce func(add func(*grammar.Rule) error) (*grammar.Names, error)) (string, error) {
	return draft.Add("grammar", func(out io.Writer) error {
		writer, err := grammar.NewWriter(out, draft.Dir)
		if err != nil {
			return err
		}
		defer writer.Discard()
		names, err := produce(writer.Add)
		if err == nil {
			_, err = writer.Finish(names)
		}
		return err
	})
}

// AddTable compiles a text table into a file of draft, and returns the file's name.
func AddTable(ctx context.Context, draft *model.Draft, table Table, options Options) (string, error) {
	return AddSorted(draft, func(add func(*grammar.Rule) error) (*grammar.Names, error) {
		sorter := extsort.New(draft.Dir, options.memory())
		defer sorter.Close()
		names := grammar.NewNames()
		if err := readTable(ctx, table, options.Filter, names, sorter); err != nil {
			return nil, err
		}
		var rule grammar.Rule
		var key []trie.Symbol
		return names, sorter.Each(func(record []byte) error {
			if key, record = cutKey(key[:0], record); !rule.ReadRecord(record, nil) {
				return errors.New("a temporary file is damaged")
			}
			rule.Source = grammar.AppendSource(rule.Source[:0], key)
			return errors.Join(add(&rule), ctx.Err())
		})
	})
}

// A rule is sorted as its key, each symbol a varint of 1 more than itself, then
// a zero, its gap labels, and its record. Varints are prefix-free, so bytewise
// order keeps the keys with a common prefix together.
func appendSortable(sortable []byte, key []trie.Symbol, rule *grammar.Rule) []byte {
	for _, symbol := range key {
		sortable = binary.AppendUvarint(sortable, uint64(symbol)+1)
	}
	sortable = append(sortable, 0)
	for _, label := range rule.Gaps {
		sortable = binary.AppendUvarint(sortable, uint64(label))
	}
	return rule.AppendRecord(sortable, nil)
}

func cutKey(key []trie.Symbol, sortable []byte) ([]trie.Symbol, []byte) {
	c := binfmt.Cursor{Data: sortable}
	for symbol := c.Uint(); symbol != 0; symbol = c.Uint() {
		key = append(key, trie.Symbol(symbol-1))
	}
	for _, symbol := range key {
		if symbol == grammar.GapKey || symbol == grammar.GoalKey {
			c.Uint()
		}
	}
	return key, sortable[min(c.At, len(sortable)):]
}

func readTable(ctx context.Context, table Table, input [][]string, names *grammar.Names, sorter *extsort.Sorter) error {
	lines, err := textio.OpenLines(table.Path)
	if err != nil {
		return err
	}
	defer lines.Close()
	var filter *grammar.Filter
	if input != nil {
		for _, sentence := range input {
			for _, word := range sentence {
				names.Source.Add(word)
			}
		}
		filter = grammar.NewFilter(input, names.Source, table.MaxSpan)
	}
	parser := grammar.NewParser(table.Table, names)
	var key []trie.Symbol
	var sortable []byte
	empty := true
	for lines.Next() && ctx.Err() == nil {
		rule, err := parser.Parse(lines.Bytes())
		if err != nil {
			return lines.Errorf("%w", err)
		}
		empty = empty && rule == nil
		// Goal rules know no span limit, and their presence decides the glue.
		if rule == nil || filter != nil && rule.LHS != grammar.Goal && !filter.Keeps(rule.Source) {
			continue
		}
		key = rule.AppendKey(key[:0])
		sortable = appendSortable(sortable[:0], key, rule)
		if err := sorter.Add(sortable); err != nil {
			return err
		}
	}
	if err := errors.Join(lines.Err(), ctx.Err()); err != nil || !empty {
		return err
	}
	return fmt.Errorf("%s holds no rules", table.Path)
}
