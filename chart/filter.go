package chart

import (
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
)

// Three things can refuse a match that the trie allows: a claim on one of its words,
// the span limit along a lattice, and a table's being only for back-off.

// Claim reserves the words of an anchor. Unless it is Exclusive, a rule may still hold
// all of them; Required then tells the rule's source that it must agree with the anchor.
type Claim struct {
	Anchor
	Exclusive bool
}

type filter struct {
	active     bool
	hasBackoff bool
	maxSpans   []int                    // by table, in a lattice
	claimOf    []int32                  // by position: 0, banned, or 1 + the claim that a rule with the word must agree with
	required   map[int32][]grammar.Side // by side
	copies     map[uint64]int32         // those sides, by the original and the claims
}

const banned = -1

// Required returns the IDs of the claims that the rules of a side must agree with.
func (c *Chart) Required(side int32) []grammar.Side {
	if c.filter.required == nil {
		return nil
	}
	return c.filter.required[side]
}

// startFilter returns the tables to parse with.
func (c *Chart) startFilter(tables []Table) []Table {
	f := &c.filter
	*f = filter{hasBackoff: slices.ContainsFunc(tables, func(t Table) bool { return t.Backoff })}
	f.active = f.hasBackoff || len(c.Claims) > 0 || c.Distances != nil
	if len(c.Claims) > 0 {
		f.claimOf, f.required, f.copies = make([]int32, c.length), map[int32][]grammar.Side{}, map[uint64]int32{}
	}
	for i, claim := range c.Claims {
		for position := claim.Start; position < claim.End; position++ {
			if f.claimOf[position] == 0 && !claim.Exclusive {
				f.claimOf[position] = int32(i + 1)
			} else {
				f.claimOf[position] = banned
			}
		}
	}
	if c.Distances == nil {
		return tables
	}
	// In a lattice a span limit counts the words on the shortest path, so the walk needs a wider one, in nodes.
	tables = slices.Clone(tables)
	for i := range tables {
		f.maxSpans = append(f.maxSpans, tables[i].MaxSpan)
		for from, row := range c.Distances {
			for to, distance := range row {
				if distance <= f.maxSpans[i] {
					tables[i].MaxSpan = max(tables[i].MaxSpan, to-from)
				}
			}
		}
	}
	return tables
}

// dropRefused thins out the matches that are filed under end.
func (c *Chart) dropRefused(start, end int) {
	kept, earliest := c.pending[end][:0], int32(len(c.tables))
	for _, m := range c.pending[end] {
		if !c.isWithinSpan(start, end, m) || !c.respectsClaims(int32(start), int32(end), &m) {
			continue
		}
		kept = append(kept, m)
		if side := c.Sides[m.Side]; side.Table >= 0 && side.Arity == 0 {
			earliest = min(earliest, side.Table)
		}
	}
	if c.filter.hasBackoff {
		kept = slices.DeleteFunc(kept, func(m Match) bool {
			table := c.Sides[m.Side].Table
			return table > earliest && c.tables[table].Backoff
		})
	}
	c.pending[end] = kept
}

func (c *Chart) isWithinSpan(start, end int, m Match) bool {
	table, limits := c.Sides[m.Side].Table, c.filter.maxSpans
	return limits == nil || start == 0 || table < 0 || limits[table] == 0 || c.Distances[start-1][end-1] <= limits[table]
}

// respectsClaims admits a match whose words hold all or none of each claim. If they
// hold some, the match gets a side of its own.
func (c *Chart) respectsClaims(start, end int32, m *Match) bool {
	f, side := &c.filter, c.Sides[m.Side]
	if f.claimOf == nil || side.Table == c.Claimant {
		return true
	}
	var required []grammar.Side
	key, gaps := uint64(m.Side), c.GapsOf(*m)
	for position := start; position < end; {
		wordsEnd := end
		if len(gaps) > 0 {
			wordsEnd = c.Cells[gaps[0]].Start
		}
		switch index := f.claimOf[position]; {
		case position == wordsEnd:
			position, gaps = c.Cells[gaps[0]].End, gaps[1:]
		case index == 0:
			position++
		case index == banned || side.Table < 0:
			return false
		default:
			claim := &c.Claims[index-1]
			if int(position) != claim.Start || int(wordsEnd) < claim.End || slices.Contains(f.claimOf[position:claim.End], banned) {
				return false
			}
			position, required, key = int32(claim.End), append(required, claim.ID), flat.Mix(key, uint64(index))
		}
	}
	if required != nil {
		if f.copies[key] == 0 {
			f.copies[key] = c.AddSide(side)
			f.required[f.copies[key]] = required
		}
		m.Side = f.copies[key]
	}
	return true
}
