package compile

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/extsort"
	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/trie"
)

// A table is parsed in chunks, on several goroutines. Each goroutine numbers words
// and labels in its own way. The chunks then take turns, in the table's order, to add
// what was new in them to the shared names. So every string gets the id that a single
// parser would give it, whatever the number of threads.

const (
	chunkBytes = 256 << 10
	// maxOwnNames bounds the memory of a goroutine's own names. Beyond it they start afresh.
	maxOwnNames = 1 << 17
)

// byteStrings holds byte strings end to end.
type byteStrings struct {
	data []byte
	ends []int
}

// end ends the string that was appended to data.
func (s *byteStrings) end() { s.ends = append(s.ends, len(s.data)) }

func (s *byteStrings) at(i int) []byte {
	if i == 0 {
		return s.data[:s.ends[0]]
	}
	return s.data[s.ends[i-1]:s.ends[i]]
}

// chunk is some lines of a table, and then their rules as appendSortable gives them.
type chunk struct {
	lines, rules byteStrings
	firstLine    int
	// The chunk may add to the shared names once turn is closed, and then closes done.
	turn, done chan struct{}
}

// reading is one pass over a text table.
type reading struct {
	table  Table
	part   int // of a reorderingJoin
	filter *grammar.Filter
	names  *grammar.Names

	first  *grammar.Parser // it has seen the first rule, which later ones must agree with
	source string
}

// run adds the table's rules to sorter.
func (r *reading) run(ctx context.Context, threads int, sorter *extsort.Sorter) error {
	lines, err := r.table.Lines()
	if err != nil {
		return err
	}
	defer lines.Close()
	if err := r.findFirstRule(ctx, lines); err != nil {
		return err
	}
	parsers := make([]chunkParser, parallel.Threads(threads))
	spare := make(chan *chunk, 4*len(parsers))
	return parallel.Ordered(ctx, threads, 2, chunksOf(lines, spare),
		func(worker int, c *chunk) (*chunk, error) { return c, parsers[worker].parse(r, c) },
		func(c *chunk) error {
			for i := range c.rules.ends {
				if err := sorter.Add(c.rules.at(i)); err != nil {
					return err
				}
			}
			select {
			case spare <- c:
			default:
			}
			return nil
		})
}

// findFirstRule leaves lines at the first that holds a rule.
func (r *reading) findFirstRule(ctx context.Context, lines *textio.Lines) error {
	r.first, r.source = grammar.NewParser(r.table.Table, grammar.NewNames()), lines.Name()
	for ctx.Err() == nil && lines.Next() {
		if rule, err := r.first.Parse(lines.Bytes()); err != nil {
			return lines.Errorf("%w", err)
		} else if rule != nil {
			return nil
		}
	}
	if err := errors.Join(lines.Err(), ctx.Err()); err != nil {
		return err
	}
	return fmt.Errorf("%s holds no rules", r.table.Path)
}

// chunksOf returns the jobs for the current line and those after it. It reuses spare chunks.
func chunksOf(lines *textio.Lines, spare <-chan *chunk) func() (*chunk, bool, error) {
	more, turn := true, make(chan struct{})
	close(turn)
	return func() (*chunk, bool, error) {
		if !more {
			return nil, false, lines.Err()
		}
		c := &chunk{firstLine: lines.Number(), turn: turn, done: make(chan struct{})}
		select {
		case old := <-spare:
			c.lines, c.rules = byteStrings{old.lines.data[:0], old.lines.ends[:0]}, byteStrings{old.rules.data[:0], old.rules.ends[:0]}
		default:
		}
		for ; more && len(c.lines.data)+len(c.lines.ends) < chunkBytes; more = lines.Next() {
			c.lines.data = append(c.lines.data, lines.Bytes()...)
			c.lines.end()
		}
		turn = c.done
		return c, true, nil
	}
}

// chunkParser is what one goroutine keeps from chunk to chunk.
type chunkParser struct {
	parser *grammar.Parser
	filter *grammar.Filter
	names  *grammar.Names
	// The shared id for each of its own.
	source, target, labels, features []int32

	rules []grammar.Rule
	key   []trie.Symbol
}

func (p *chunkParser) parse(r *reading, c *chunk) error {
	if p.parser == nil || len(p.source)+len(p.target)+len(p.features) > maxOwnNames {
		*p = chunkParser{names: grammar.NewNames(), labels: []int32{int32(grammar.Goal), int32(grammar.X)}, rules: p.rules}
		p.parser = r.first.Fork(p.names)
		if r.filter != nil {
			p.filter = r.filter.Fork()
		}
	}
	err := p.readRules(r, c)
	<-c.turn
	p.source = share(p.source, p.names.Source, r.names.Source)
	p.target = share(p.target, p.names.Target, r.names.Target)
	p.labels = share(p.labels, p.names.Labels, r.names.Labels)
	p.features = share(p.features, p.names.Features, r.names.Features)
	close(c.done)
	if err != nil {
		return err
	}
	for i := range p.rules {
		rule := &p.rules[i]
		p.renumber(rule)
		// Goal rules know no span limit, and their presence decides the glue.
		if p.filter == nil || rule.LHS == grammar.Goal || p.filter.Keeps(rule.Source) {
			p.key = rule.AppendKey(p.key[:0])
			c.rules.data = appendSortable(c.rules.data, p.key, r.part, rule)
			c.rules.end()
		}
	}
	return nil
}

func (p *chunkParser) readRules(r *reading, c *chunk) error {
	p.rules = p.rules[:0]
	for i := range c.lines.ends {
		rule, err := p.parser.Parse(c.lines.at(i))
		if err == nil && rule != nil && r.table.Factors != nil {
			err = r.table.checkFactors(rule, p.names)
		}
		if err != nil {
			return &textio.Error{File: r.source, Line: c.firstLine + i, Cause: err}
		}
		if rule != nil {
			// The parser gets the storage of an old rule in exchange.
			p.rules = slices.Grow(p.rules, 1)[:len(p.rules)+1]
			p.rules[len(p.rules)-1], *rule = *rule, p.rules[len(p.rules)-1]
		}
	}
	return nil
}

// share adds the strings of own that ids lacks to shared, and appends their ids there.
func share(ids []int32, own, shared *grammar.Vocabulary) []int32 {
	for _, name := range own.All()[len(ids):] {
		ids = append(ids, shared.Add(name))
	}
	return ids
}

func (p *chunkParser) renumber(rule *grammar.Rule) {
	rule.LHS = grammar.Label(p.labels[rule.LHS])
	renumber(rule.Gaps, p.labels)
	renumber(rule.Source, p.source)
	renumber(rule.Target, p.target)
	for i, f := range rule.Features {
		rule.Features[i].ID = p.features[f.ID]
	}
}

// renumber leaves gaps and markers, which are negative, as they are.
func renumber[T ~int32](list []T, ids []int32) {
	for i, id := range list {
		if id >= 0 {
			list[i] = T(ids[id])
		}
	}
}
