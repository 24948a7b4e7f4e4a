package rules

import (
	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
)

// This file finds the ranking of each side that a sentence matches, and opens its lists.

// sidePlace locates what is stored of a side.
type sidePlace struct {
	first, end  grammar.Offset
	from, to    uint64 // its record, in the stored ranking
	key, endKey int32  // in Sentence.keys
	computed    int32  // in stored.computed: its record, if it had to be made
	best        best
}

// locate finds all the grammar's sides in the chart. A search opens most of them, and
// in short loops the processor waits for several parts of the files at once.
func (g *stored) locate() {
	s := g.s
	g.matched, g.places, g.computed = g.matched[:0], g.places[:0], append(g.computed[:0], record{})
	for id, side := range s.Chart.Sides {
		if int(side.Table) == g.table {
			place := &s.sides[id].place
			place.key = int32(len(s.keys))
			s.keys = s.Chart.AppendKey(s.keys, side)
			place.endKey = int32(len(s.keys))
			g.matched, g.places = append(g.matched, side.ID), append(g.places, place)
		}
	}
	for i, side := range g.matched {
		g.places[i].first, g.places[i].end = g.reader.Rules(side)
	}
	if g.file != nil && g.file.old == nil {
		g.file.locate(g.matched, g.places)
	}
}

func (g *stored) best(side chart.Side, place *sidePlace) best {
	switch {
	case place.best != unknownBest:
		return place.best
	case g.file != nil:
		return g.file.old.best(side)
	}
	return g.recordOf(side, place).best
}

func (g *stored) recordOf(side chart.Side, place *sidePlace) record {
	if g.hasRanking() && g.file.old == nil {
		return g.file.record(place)
	}
	if place.computed == 0 {
		place.computed = int32(len(g.computed))
		g.computed = append(g.computed, g.compute(side))
	}
	return g.computed[place.computed]
}

// hasRanking reports whether there is a stored ranking for the sentence's options.
func (g *stored) hasRanking() bool { return g.file != nil && g.file.selection == g.s.selection }

func (g *stored) compute(side chart.Side) record {
	s := g.s
	key := recordKey{g.table, side.ID, s.selection}
	if known, ok := s.Model.records.get(key); ok {
		return known
	}
	if g.hasRanking() {
		g.file.old.collect(s.ranker, g.table, side)
	} else {
		s.ranker.rank(g.table, side.ID, g.keyOf(side), s.selection)
	}
	g.record.Reset()
	b := s.ranker.writeRecord(&g.record, s.selection.ByLabels)
	return s.Model.records.put(key, record{g.record.Reader(), g.record.Len(), b})
}

// List implements Source.
func (g *stored) List(side chart.Side, list *List) {
	s, place := g.s, &g.s.sides[list.side].place
	r := g.recordOf(side, place)
	head := Rule{Arity: side.Arity, Side: list.side, offset: place.first}
	if r.bits.At == r.end {
		if r.best != farBest {
			s.heads, s.listed = append(s.heads, g.add(head, r.best.level())), s.listed+1
		}
		return
	}
	for range r.bits.Count() + 1 {
		head.Gaps = int32(len(s.GapLabels))
		if s.selection.ByLabels {
			for range side.Arity {
				s.GapLabels = append(s.GapLabels, s.Model.label(g.table, grammar.Label(r.bits.Count())))
			}
		}
		var rest openList
		rest, head.offset = readList(&r.bits, r.best.level(), place.first, place.end)
		if r.bits.At > r.end {
			g.grammar.Damaged("its ranking is malformed")
			return
		}
		s.openLists, s.listed = append(s.openLists, rest), s.listed+1+int(rest.left)
		head.list = int32(len(s.openLists) - 1)
		s.heads = append(s.heads, g.add(head, rest.head))
	}
}
