package compile

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/extsort"
	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/trie"
)

// Table is a text rule table.
type Table struct {
	Path string
	// Text, unless empty, is the table itself, and Path only what errors call it.
	Text string
	grammar.Table
	// MaxSpan is the most words that one of its rules may cover; 0 is any number.
	MaxSpan int
	// These are as in model.Grammar.
	MaxGoalSpan, Backoff         int
	TableLimit                   *int
	SourceFactors, TargetFactors model.FactorList
	// Factors are the model's. Model sets them from its configuration.
	Factors *model.Factors
	// Reorderings give the pairs of a phrase table their lexicalised reordering.
	Reorderings []ReorderingTable
}

// Entry returns how model.toml describes the table, once compiled into file.
func (t *Table) Entry(file string) model.Grammar {
	return model.Grammar{
		File: file, MaxSpan: t.MaxSpan, MaxGoalSpan: t.MaxGoalSpan, TableLimit: t.TableLimit, Backoff: t.Backoff,
		SourceFactors: t.SourceFactors, TargetFactors: t.TargetFactors,
	}
}

// Lines opens the table's text.
func (t *Table) Lines() (*textio.Lines, error) {
	if t.Text != "" {
		return textio.NewLines(strings.NewReader(t.Text), t.Path), nil
	}
	return textio.OpenLines(t.Path)
}

// AddSorted compiles the rules that produce hands to add, in the order that
// grammar.Writer asks for, into a file of draft, and returns the file's name.
// produce returns the names that the rules' ids refer to.
func AddSorted(ctx context.Context, draft *model.Draft, options Options, produce func(add func(*grammar.Rule) error) (*grammar.Names, error)) (string, error) {
	return draft.Add("grammar", func(out io.Writer) error {
		writer, err := grammar.NewWriter(out, draft.Dir)
		if err != nil {
			return err
		}
		defer writer.Discard()
		writer.Quantize, writer.Step, writer.Threads = options.Quantize, options.Step, options.Threads
		names, err := produce(writer.Add)
		if err == nil {
			_, err = writer.Finish(ctx, names)
		}
		return err
	})
}

// AddTable compiles a text table into a file of draft, and returns the file's name.
func AddTable(ctx context.Context, draft *model.Draft, table Table, options Options) (string, error) {
	return AddSorted(ctx, draft, options, func(add func(*grammar.Rule) error) (*grammar.Names, error) {
		sorter := extsort.New(draft.Dir, options.memory())
		defer sorter.Close()
		sorter.Threads = parallel.Threads(options.Threads)
		names := grammar.NewNames()
		join, err := newReorderingJoin(table, names)
		if err != nil {
			return nil, err
		}
		filter := newFilter(table.Factors.Project(options.Filter, table.SourceFactors), names, table.MaxSpan)
		for part := range len(table.Reorderings) + 1 {
			partTable, partNames := join.part(part)
			reading := reading{table: partTable, part: part, filter: filter, names: partNames}
			if err := reading.run(ctx, options.Threads, sorter); err != nil {
				return nil, err
			}
		}
		var rule grammar.Rule
		var key []trie.Symbol
		return names, sorter.Each(func(record []byte) error {
			if key, record = cutKey(key[:0], record); len(record) == 0 || !rule.ReadRecord(record[1:]) {
				return errors.New("a temporary file is damaged")
			}
			rule.Source = grammar.AppendSource(rule.Source[:0], key)
			if !join.take(int(record[0]), &rule) {
				return nil
			}
			return errors.Join(add(&rule), ctx.Err())
		})
	})
}

// A rule is sorted as its key, each symbol a varint of 1 more than itself, then
// a zero, its gap labels, its part of a reorderingJoin, and its record. Varints are
// prefix-free, so bytewise order keeps the keys with a common prefix together.
func appendSortable(sortable []byte, key []trie.Symbol, part int, rule *grammar.Rule) []byte {
	for _, symbol := range key {
		sortable = binary.AppendUvarint(sortable, uint64(symbol)+1)
	}
	sortable = append(sortable, 0)
	for _, label := range rule.Gaps {
		sortable = binary.AppendUvarint(sortable, uint64(label))
	}
	return rule.AppendRecord(append(sortable, byte(part)))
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

// newFilter returns nil if there is no input to filter for.
func newFilter(input [][]string, names *grammar.Names, maxSpan int) *grammar.Filter {
	if input == nil {
		return nil
	}
	for _, sentence := range input {
		for _, word := range sentence {
			names.Source.Add(word)
		}
	}
	return grammar.NewFilter(input, names.Source, maxSpan)
}

// checkFactors returns an error unless all the words of a rule have the table's factors.
func (t *Table) checkFactors(rule *grammar.Rule, names *grammar.Names) error {
	check := func(side []grammar.Symbol, words *grammar.Vocabulary, factors model.FactorList) (err error) {
		for _, word := range side {
			if word >= 0 && err == nil {
				err = factors.CheckWord(words.Name(int32(word)))
			}
		}
		return err
	}
	return cmp.Or(check(rule.Source, names.Source, t.SourceFactors), check(rule.Target, names.Target, t.TargetFactors))
}
