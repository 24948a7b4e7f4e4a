package grammar

import (
	"encoding/binary"

	"github.com/stele-mt/stele/binfmt"
)

// plainRules are the rules of a grammar of version 1: for each side a header,
// which no reader needs, and then its records. Each comes after its length.
type plainRules struct {
	records, starts binfmt.Section
	book            codebook
}

func openPlain(g *Grammar) (*plainRules, bool) {
	p := &plainRules{records: g.Section("rules"), starts: g.Section("sides")}
	codes := binfmt.Cursor{Data: g.Section("codebook").Copy()}
	for feature := range p.book {
		values := make([]float32, codes.Count())
		for i := range values {
			values[i] = codes.Float()
		}
		p.book[feature] = values
	}
	return p, !codes.Overrun() && g.Sides == p.starts.Size()/8-1
}

// record returns the record whose length is at the given byte, and the byte after it.
func (p *plainRules) record(at int64) ([]byte, int64) {
	c := binfmt.Cursor{Data: p.records.Bytes(at, min(at+binary.MaxVarintLen32, p.records.Size()))}
	length := int64(c.Uint())
	start := at + int64(c.At)
	return p.records.Bytes(start, start+length), start + length
}

func (p *plainRules) span(side Side) (first, end Offset) {
	start, limit := p.starts.Range(int64(side))
	_, start = p.record(start)
	return Offset(8 * start), Offset(8 * limit)
}

func (p *plainRules) read(rule *Rule, at Offset, d depth) (next Offset, ok bool) {
	record, end := p.record(int64(at / 8))
	c := binfmt.Cursor{Data: record}
	if d == toShape {
		_, ok = rule.readShape(&c)
	} else {
		ok = rule.readScored(&c, &p.book) && (d == toScores || rule.readLinks(&c))
	}
	return Offset(8 * end), ok
}
