package force

import (
	"slices"

	"github.com/stele-mt/stele/internal/flat"
)

// The second parse reads the source chart as a grammar: each cell is a
// nonterminal, and each match gives it the patterns of its side as rules. This
// file is its bottom-up half, which finds the target spans that each cell can
// yield. It ignores labels and scores, and so works on whole sets of positions.

// yield sums up the target spans of one source cell. Parser.rows lists them.
type yield struct {
	starts, ends positions
	uses         extent
}

// row holds the spans of one cell that start at one position.
type row struct {
	ends  positions
	first int32 // the number of the shortest among all spans of all cells
}

// use is a pattern that yields some span at a match.
type use struct {
	starts, ends   positions
	match, pattern int32
}

func (p *Parser) row(cell, start int32) *row { return &p.rows[cell*p.width+start] }

func (p *Parser) yieldsNothing(cell int32) bool { return p.yields[cell].starts.empty() }

// recognize reports whether it finished within the limit on work.
func (p *Parser) recognize() bool {
	c := &p.sentence.Chart
	p.yields, p.uses, p.spans = flat.Zeroed(p.yields, len(c.Cells)), p.uses[:0], 0
	if size := len(c.Cells) * int(p.width); size > len(p.rows) {
		p.rows = make([]row, size)
	}
	for id, span := range c.Cells {
		cell, first := int32(id), int32(len(p.uses))
		allowed := p.anywhere
		if span.IsGoal() {
			allowed = only(0)
		}
		for match := span.FirstMatch; match < span.LastMatch; match++ {
			m := c.Matches[match]
			gaps := c.GapsOf(m)
			if slices.ContainsFunc(gaps, p.yieldsNothing) {
				continue
			}
			patterns := p.patternsOf(m.Side)
			for pattern := patterns.first; pattern < patterns.end; pattern++ {
				if starts, ends := p.extend(cell, within(p.elements, p.patterns[pattern].elements), gaps, allowed); !starts.empty() {
					p.uses = append(p.uses, use{starts, ends, match, pattern})
				}
			}
			if p.work > maxWork || len(p.uses) > MaxEdges {
				return false
			}
		}
		if !span.IsGoal() {
			p.extendByUnary(cell)
		}
		y := &p.yields[cell]
		y.uses = extent{first, int32(len(p.uses))}
		for rest := y.starts; !rest.empty(); {
			var start int32
			start, rest = rest.pop()
			r := p.row(cell, start)
			r.first, p.spans = p.spans, p.spans+r.ends.count()
		}
	}
	return true
}

// extendByUnary may add spans that need a longer chain than is allowed. They get no nodes.
func (p *Parser) extendByUnary(cell int32) {
	for range p.sentence.UnaryDepth {
		for _, side := range p.sentence.Chart.Unary {
			for _, pattern := range within(p.patterns, p.patternsOf(side)) {
				p.extend(cell, within(p.elements, pattern.elements), []int32{cell}, p.anywhere)
			}
		}
	}
}

// extend gives a cell the spans that a pattern yields from the allowed starts,
// with the given cells in its gaps, and returns where they start and end.
func (p *Parser) extend(cell int32, elements []element, gaps []int32, allowed positions) (starts, ends positions) {
	// Going backwards with only the cells' summaries rules out most patterns, and most starts.
	viable := p.anywhere
	for i := len(elements) - 1; i >= 0; i-- {
		if e := &elements[i]; e.length > 0 {
			viable = viable.earlier(e.length).and(e.starts)
		} else if y := &p.yields[gaps[e.gap]]; viable.meets(y.ends) {
			viable = y.starts
		} else {
			return starts, ends
		}
	}
	y := &p.yields[cell]
	for rest := viable.and(allowed); !rest.empty(); {
		var start int32
		start, rest = rest.pop()
		from := only(start)
		reached := p.follow(elements, gaps, from)
		if reached.empty() {
			continue
		}
		if r := p.row(cell, start); y.starts.meets(from) {
			r.ends = r.ends.or(reached)
		} else {
			r.ends, y.starts = reached, y.starts.or(from)
		}
		starts, ends = starts.or(from), ends.or(reached)
	}
	y.ends = y.ends.or(ends)
	return starts, ends
}

// follow returns where the elements can end if they start at one of the given positions.
func (p *Parser) follow(elements []element, gaps []int32, at positions) positions {
	for i := range elements {
		e := &elements[i]
		if e.length > 0 {
			at = at.and(e.starts).later(e.length)
		} else {
			cell := gaps[e.gap]
			rest := at.and(p.yields[cell].starts)
			for at = (positions{}); !rest.empty(); p.work++ {
				var start int32
				start, rest = rest.pop()
				at = at.or(p.row(cell, start).ends)
			}
		}
		if at.empty() {
			break
		}
	}
	return at
}
