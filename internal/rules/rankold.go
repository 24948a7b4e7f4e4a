package rules

import (
	"math"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
)

// oldRanking is a stored ranking of version 1. It has each listed rule's exact score, so
// it spares the ranker its work: a side's record is then made from it as if just computed.
type oldRanking struct {
	lists, starts binfmt.Section
	byLabels      bool
}

// open returns a cursor at a side's first list, and the offset that its entries count bytes from.
func (o *oldRanking) open(side grammar.Side) (binfmt.Cursor, grammar.Offset) {
	c := binfmt.Cursor{Data: o.lists.Bytes(o.starts.Range(int64(side)))}
	first := grammar.Offset(8 * c.Uint())
	return c, first
}

func (o *oldRanking) labelsPerList(side chart.Side) int {
	if o.byLabels {
		return int(side.Arity)
	}
	return 0
}

func (o *oldRanking) best(side chart.Side) best {
	c, _ := o.open(side.ID)
	for range o.labelsPerList(side) + 1 { // and the size of the list
		c.Uint()
	}
	return bestOf(levelOf(c.Float()))
}

// collect does for r what its own collect would.
func (o *oldRanking) collect(r *ranker, table int, side chart.Side) {
	r.rules, r.groups, r.labels, r.arity = r.rules[:0], r.groups[:0], r.labels[:0], int(side.Arity)
	r.first, r.end = r.readers[table].Rules(side.ID)
	for c, first := o.open(side.ID); c.At < len(c.Data); {
		group := rankedGroup{labels: len(r.labels), start: len(r.rules)}
		for range o.labelsPerList(side) {
			r.labels = append(r.labels, grammar.Label(c.Uint()&math.MaxInt32))
		}
		size := c.Count()
		for end := c.At + size; c.At < end; {
			r.rules = append(r.rules, rankedRule{c.Float(), first + grammar.Offset(8*c.Uint())})
		}
		if group.end = len(r.rules); size > 0 {
			r.groups = append(r.groups, group)
		}
	}
}
