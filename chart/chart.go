// Package chart finds where the source sides of rules match a sentence, and
// holds the hypergraph that every search writes, with its algorithms. All of it
// lives in flat arenas that one worker reuses from sentence to sentence.
package chart

import (
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/trie"
)

// NoKey stands for a word that a grammar does not know.
const NoKey = ^trie.Symbol(0)

// Table is a grammar as the parser sees it for one sentence.
type Table struct {
	Trie *trie.Trie
	// Keys has the trie's symbol for each position: <s>, the words, then </s>.
	Keys []trie.Symbol
	Limits
}

// Limits say where the rules of a Table may apply.
type Limits struct {
	// MaxSpan is the most words that a rule may cover, goal rules aside; 0 is any number.
	MaxSpan int
	// MaxGoalSpan is the most positions that a goal rule may cover; 0 is any number.
	MaxGoalSpan int
	// Backoff drops its matches wherever an earlier table has a rule without gaps.
	Backoff bool
}

// Builtins says which rules the parser supplies itself.
type Builtins struct {
	Glue    bool
	CopyAll bool // rather than only the words that have no one-word rule
	NoCopy  bool
	NoEnd   bool // GlueEnd, which otherwise stands in where no rule adds </s>
}

// The kinds of built-in rule, which stand where a Side has its table.
const (
	CopyWord  = -1 - iota // X -> word
	GlueFirst             // GOAL -> <s> X
	GlueNext              // GOAL -> GOAL X
	GlueEnd               // GOAL -> GOAL </s>
	GlueEmpty             // GOAL -> <s> </s>
	GlueBegin             // GOAL -> <s>, which only a left-to-right search uses
)

// Side is an unlabelled source side that matches somewhere in the sentence.
type Side struct {
	Table  int32
	ID     grammar.Side // for CopyWord, the word's position
	Arity  int32
	trail  int32 // in a lattice; see Chart.ArcsOf
	prefix int32 // the one that ends here, if it is in a trie
}

// Match is one place where a Side matches.
type Match struct {
	Side int32 // in Chart.Sides
	Gaps int32 // where the cells of its gaps start in Chart.Gaps
}

// Cell is a span that some rule matches. Position 0 holds <s>, so the cells
// that start there are those of the goal label.
type Cell struct {
	Start, End            int32
	FirstMatch, LastMatch int32 // a half-open range of Chart.Matches
}

// IsGoal reports whether the cell holds prefixes of the sentence.
func (c Cell) IsGoal() bool { return c.Start == 0 }

// Chart is the outcome of parsing one sentence without labels or scores.
type Chart struct {
	// Cells come after all the cells that their matches use.
	Cells   []Cell
	Matches []Match
	Gaps    []int32
	Sides   []Side
	// Unary lists the sides that are one gap, which apply to any ordinary cell.
	Unary []int32
	// Extras are set before Parse.
	Extras

	tables   []Table
	length   int // positions, with the two markers
	width    int // of the widest ordinary cell
	coverage Coverage
	cellAt   []int32 // by start*width + end - start - 1
	pending  [][]Match
	path     []int32 // the cells of the gaps matched so far
	prefixes []prefix
	steps    flat.Table
}

// Root returns the cell that covers the whole sentence, if there is one.
func (c *Chart) Root() (int32, bool) {
	last := len(c.Cells) - 1
	return int32(last), last >= 0 && c.Cells[last].IsGoal() && int(c.Cells[last].End) == c.length
}

// GapsOf returns the cells that fill the gaps of a match, in source order.
func (c *Chart) GapsOf(m Match) []int32 { return c.Gaps[m.Gaps : m.Gaps+c.Sides[m.Side].Arity] }

// AppendKey appends the symbols that lead to a side in its table's trie.
func (c *Chart) AppendKey(key []trie.Symbol, side Side) []trie.Symbol {
	start := len(key)
	for p := &c.prefixes[side.prefix]; p.parent != 0; p = &c.prefixes[p.parent] {
		key = append(key, p.symbol)
	}
	slices.Reverse(key[start:])
	return key
}

// AddSide adds a side, and returns its place in Sides.
func (c *Chart) AddSide(side Side) int32 {
	c.Sides = append(c.Sides, side)
	return int32(len(c.Sides) - 1)
}

// MoveCellsTo hands the cells and their matches to another chart, so that finer ones can be added. The sides stay.
func (c *Chart) MoveCellsTo(other *Chart) {
	other.Cells, c.Cells = c.Cells, other.Cells[:0]
	other.Matches, c.Matches = c.Matches, other.Matches[:0]
	other.Gaps, c.Gaps = c.Gaps, other.Gaps[:0]
}

// AddCell adds a cell, as yet without matches.
func (c *Chart) AddCell(start, end int32) {
	c.Cells = append(c.Cells, Cell{start, end, int32(len(c.Matches)), int32(len(c.Matches))})
}

// AddMatch adds a match to the last cell.
func (c *Chart) AddMatch(side int32, gaps []int32) {
	c.Matches, c.Gaps = append(c.Matches, Match{side, int32(len(c.Gaps))}), append(c.Gaps, gaps...)
	c.Cells[len(c.Cells)-1].LastMatch++
}
