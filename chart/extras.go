package chart

import (
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
)

// Extras are what one sentence adds to the parser's work. The zero value adds nothing.
type Extras struct {
	// Anchors are sides that match at one place only.
	Anchors []Anchor
	// Arcs, unless nil, make the sentence a lattice: for each position, they are the
	// words that leave it. The tables then have NoKey at the positions of words.
	Arcs [][]Arc
	// Distances holds the words on the shortest path between two nodes of the lattice, counted from 0.
	Distances [][]int
	// Claims keep all rules away from some words, but for those of the table Claimant.
	Claims   []Claim
	Claimant int32

	trails []trail
	filter filter
}

// Anchor is a side that matches from Start up to End.
type Anchor struct {
	Start, End int
	Table      int32
	ID         grammar.Side
	// GapStart and GapEnd, unless 0, are where its one gap lies. The side starts with a word.
	GapStart, GapEnd int
}

// Arc is a word of a lattice.
type Arc struct {
	ID  int32 // its key follows those of the positions, at this place
	End int
}

// trail is a list of arcs that runs backwards. The same source side has a Side
// for each trail, so that what the arcs score is part of what its rules score.
type trail struct {
	arc, earlier int32
}

// ArcsOf returns the ids of the arcs that are the words of a side, in order.
func (c *Chart) ArcsOf(side Side) (ids []int32) {
	for at := side.trail; at != 0; at = c.trails[at-1].earlier {
		ids = append(ids, c.trails[at-1].arc)
	}
	slices.Reverse(ids)
	return ids
}

func (c *Chart) extendTrail(earlier int32, arc Arc) int32 {
	c.trails = append(c.trails, trail{arc.ID, earlier})
	return int32(len(c.trails))
}

// The most trie nodes and gaps that parsing a lattice may take, which keeps it to about a second.
const (
	maxLatticePrefixes = 1 << 20
	maxLatticeGaps     = 1 << 23
)

// Overflowed reports whether the rules match a lattice in too many ways. The chart is then incomplete.
func (c *Chart) Overflowed() bool {
	return c.Arcs != nil && (len(c.prefixes) > maxLatticePrefixes || len(c.Gaps) > maxLatticeGaps)
}

// walkArcs is the step over a word, for each arc that leaves position.
func (c *Chart) walkArcs(at int32, position, limit int) {
	if c.Overflowed() {
		return
	}
	keys := c.tables[c.prefixes[at].table].Keys[c.length:]
	for _, arc := range c.Arcs[position] {
		if arc.End > limit || keys[arc.ID] == NoKey {
			continue
		}
		known := c.steps.At(flat.Pair(-at, arc.ID))
		if *known == unexplored {
			if *known = c.explore(at, keys[arc.ID]); *known != deadEnd {
				p := &c.prefixes[*known]
				if p.trail = c.extendTrail(p.trail, arc); p.side >= 0 {
					c.Sides[p.side].trail = p.trail
				}
			}
		}
		if *known != deadEnd {
			c.arrive(*known, arc.End, limit)
		}
	}
}

// copyArcs files the copy rule for the arcs that leave start.
func (c *Chart) copyArcs(start int, always bool) {
	for _, arc := range c.Arcs[start] {
		hasRule := false
		for table := range c.tables {
			at := c.step(rootOf(table), c.tables[table].Keys[c.length+int(arc.ID)])
			hasRule = hasRule || at != deadEnd && c.prefixes[at].side >= 0
		}
		if always || !hasRule {
			side := c.addSide(CopyWord, grammar.Side(start), 0)
			c.Sides[side].trail = c.extendTrail(0, arc)
			c.file(side, arc.End)
		}
	}
}

func (c *Chart) fileAnchors(start int) {
	for _, anchor := range c.Anchors {
		switch width := anchor.GapEnd - anchor.GapStart; {
		case anchor.Start != start:
		case width == 0:
			c.file(c.addSide(anchor.Table, anchor.ID, 0), anchor.End)
		case c.coverage.Next(anchor.GapStart, width) == width:
			c.path = append(c.path, c.cellAt[anchor.GapStart*c.width+width-1])
			c.file(c.addSide(anchor.Table, anchor.ID, 1), anchor.End)
			c.path = c.path[:0]
		}
	}
}
