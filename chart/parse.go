package chart

import (
	"cmp"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/trie"
)

// The parser is CKY+ without a dot chart (Sennrich 2014). It takes the start
// positions from right to left. Every cell that starts later is then known, so
// it can follow a rule through the trie to its end in one recursive walk, and
// file the match under the position where it ends.

// prefix is a trie node that the sentence has reached. The same few hundred
// recur at many positions, so each step in the mapped trie is taken only once.
type prefix struct {
	node     trie.Node
	table    int32
	arity    int32
	side     int32 // in Chart.Sides, or -1
	afterGap int32 // the prefix one ordinary gap longer
	trail    int32 // in a lattice
	parent   int32 // the prefix without its last symbol; 0 for a root
	symbol   trie.Symbol
}

const (
	unexplored = 0
	deadEnd    = -1
)

// Parse fills the chart for a sentence of the given number of words.
func (c *Chart) Parse(tables []Table, words int, builtins Builtins) {
	c.reset(tables, words)
	for table := range tables {
		if gap := c.step(rootOf(table), grammar.GapKey); gap != deadEnd && c.prefixes[gap].side >= 0 {
			c.Unary = append(c.Unary, c.prefixes[gap].side)
		}
	}
	for start := words; start >= 1; start-- {
		c.parseFrom(start, builtins)
	}
	c.parseGoals(builtins)
}

func rootOf(table int) int32 { return int32(table + 1) }

func (c *Chart) reset(tables []Table, words int) {
	c.length, c.width = words+2, 1
	c.tables = c.startFilter(tables)
	c.Cells, c.Matches, c.Gaps, c.Sides, c.Unary = c.Cells[:0], c.Matches[:0], c.Gaps[:0], c.Sides[:0], c.Unary[:0]
	c.prefixes = append(c.prefixes[:0], prefix{})
	for i, table := range c.tables {
		c.width = max(c.width, c.spanOf(&table))
		c.prefixes = append(c.prefixes, prefix{node: table.Trie.Root(), table: int32(i), side: -1})
	}
	for _, anchor := range c.Anchors {
		c.width = max(c.width, anchor.End-anchor.Start)
	}
	c.steps.Clear()
	c.coverage.Reset(c.length+1, c.width+1)
	c.cellAt = append(c.cellAt[:0], make([]int32, c.length*c.width)...)
	for len(c.pending) <= c.length {
		c.pending = append(c.pending, nil)
	}
}

func (c *Chart) spanOf(table *Table) int {
	if table.MaxSpan == 0 {
		return c.length - 2
	}
	return min(table.MaxSpan, c.length-2)
}

func (c *Chart) parseFrom(start int, builtins Builtins) {
	limit := func(table int) int { return min(start+c.spanOf(&c.tables[table]), c.length-1) }
	for table := range c.tables {
		c.walkFromWord(table, start, limit(table))
	}
	c.fileAnchors(start)
	switch {
	case builtins.NoCopy:
	case c.Arcs != nil:
		c.copyArcs(start, builtins.CopyAll)
	case builtins.CopyAll || len(c.pending[start+1]) == 0:
		c.file(c.addSide(CopyWord, grammar.Side(start), 0), start+1)
	}
	for end := start + 1; end <= min(start+c.width, c.length-1); end++ {
		cell, ok := c.closeCell(start, end)
		if !ok {
			continue
		}
		c.coverage.Set(start, end-start)
		c.cellAt[start*c.width+end-start-1] = cell
		for table := range c.tables {
			c.walkFromGap(table, grammar.GapKey, cell, end, limit(table))
		}
	}
}

func (c *Chart) parseGoals(builtins Builtins) {
	limit := func(table int) int { return min(cmp.Or(c.tables[table].MaxGoalSpan, c.length), c.length) }
	for table := range c.tables {
		c.walkFromWord(table, 0, limit(table))
	}
	next := c.addSide(GlueNext, 0, 2)
	if builtins.Glue {
		c.glue(c.addSide(GlueFirst, 0, 1), 1)
	}
	last := int32(-1) // the goal cell that covers all the words
	for end := 1; end < c.length; end++ {
		cell, ok := c.closeCell(0, end)
		if !ok {
			continue
		}
		for table := range c.tables {
			c.walkFromGap(table, grammar.GoalKey, cell, end, limit(table))
		}
		if builtins.Glue {
			c.path = append(c.path, cell)
			c.glue(next, end)
			c.path = c.path[:0]
		}
		if end == c.length-1 {
			last = cell
		}
	}
	if len(c.pending[c.length]) == 0 && last >= 0 && !builtins.NoEnd {
		c.path = append(c.path, last)
		c.file(c.addSide(GlueEnd, 0, 1), c.length)
		c.path = c.path[:0]
	} else if len(c.pending[c.length]) == 0 && c.length == 2 {
		c.file(c.addSide(GlueEmpty, 0, 0), c.length)
	}
	c.closeCell(0, c.length)
}

// glue files side with each cell that starts at start as its last gap.
func (c *Chart) glue(side int32, start int) {
	c.path = append(c.path, 0)
	for width := c.coverage.Next(start, 1); width <= c.width; width = c.coverage.Next(start, width+1) {
		c.path[len(c.path)-1] = c.cellAt[start*c.width+width-1]
		c.file(side, start+width)
	}
	c.path = c.path[:len(c.path)-1]
}

func (c *Chart) walkFromWord(table, start, limit int) {
	if at := c.step(rootOf(table), c.tables[table].Keys[start]); at != deadEnd {
		c.arrive(at, start+1, limit)
	} else if c.Arcs != nil {
		c.walkArcs(rootOf(table), start, limit)
	}
}

// walkFromGap follows the rules that start with a gap, but for the unary ones.
func (c *Chart) walkFromGap(table int, key trie.Symbol, cell int32, end, limit int) {
	if at := c.step(rootOf(table), key); at != deadEnd && end < limit {
		c.path = append(c.path, cell)
		c.walk(at, end, limit)
		c.path = c.path[:0]
	}
}

// arrive notes that a prefix matches up to position, and goes on from there.
func (c *Chart) arrive(at int32, position, limit int) {
	p := &c.prefixes[at]
	if p.side >= 0 {
		c.file(p.side, position)
	}
	if position < limit && p.node.HasChildren() {
		c.walk(at, position, limit)
	}
}

func (c *Chart) walk(at int32, position, limit int) {
	if next := c.step(at, c.tables[c.prefixes[at].table].Keys[position]); next != deadEnd {
		c.arrive(next, position+1, limit)
	} else if c.Arcs != nil {
		c.walkArcs(at, position, limit)
	}
	gap := c.prefixes[at].afterGap
	if gap == unexplored {
		gap = c.explore(at, grammar.GapKey)
		c.prefixes[at].afterGap = gap
	}
	if gap == deadEnd {
		return
	}
	depth := len(c.path)
	c.path = append(c.path, 0)
	widest := min(limit-position, c.width)
	for width := c.coverage.Next(position, 1); width <= widest; width = c.coverage.Next(position, width+1) {
		c.path[depth] = c.cellAt[position*c.width+width-1]
		c.arrive(gap, position+width, limit)
	}
	c.path = c.path[:depth]
}

func (c *Chart) step(at int32, key trie.Symbol) int32 {
	if key == NoKey {
		return deadEnd
	}
	known := c.steps.At(flat.Pair(at, key))
	if *known == unexplored {
		*known = c.explore(at, key)
	}
	return *known
}

func (c *Chart) explore(at int32, key trie.Symbol) int32 {
	from := c.prefixes[at]
	node, ok := c.tables[from.table].Trie.Child(from.node, key)
	if !ok {
		return deadEnd
	}
	next := prefix{node: node, table: from.table, arity: from.arity, side: -1, trail: from.trail, parent: at, symbol: key}
	if key == grammar.GapKey || key == grammar.GoalKey {
		next.arity++
	}
	if side, ok := node.Value(); ok {
		next.side = c.addSide(from.table, side, next.arity)
		c.Sides[next.side].trail, c.Sides[next.side].prefix = next.trail, int32(len(c.prefixes))
	}
	c.prefixes = append(c.prefixes, next)
	return int32(len(c.prefixes) - 1)
}

func (c *Chart) addSide(table int32, id grammar.Side, arity int32) int32 {
	return c.AddSide(Side{Table: table, ID: id, Arity: arity})
}

func (c *Chart) file(side int32, end int) {
	c.pending[end] = append(c.pending[end], Match{side, int32(len(c.Gaps))})
	for _, cell := range c.path { //nolint:staticcheck // for one or two cells a loop beats the call of copy
		c.Gaps = append(c.Gaps, cell)
	}
}

// closeCell turns the matches filed under end into a cell, if there are any.
func (c *Chart) closeCell(start, end int) (int32, bool) {
	if c.filter.active {
		c.dropRefused(start, end)
	}
	matches := c.pending[end]
	if len(matches) == 0 {
		return 0, false
	}
	first := len(c.Matches)
	c.Matches, c.pending[end] = append(c.Matches, matches...), matches[:0]
	c.Cells = append(c.Cells, Cell{int32(start), int32(end), int32(first), int32(len(c.Matches))})
	return int32(len(c.Cells) - 1), true
}
