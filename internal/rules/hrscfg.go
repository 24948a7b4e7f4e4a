package rules

import (
	"slices"
	"sync"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/trie"
)

// Under an HR-SCFG a nonterminal may cover a span only if its label is in the
// sentence's label chart, and each nonterminal is pruned apart from the others.
// Both follow from refining the parsed chart: each cell becomes one cell, a bin,
// for each nonterminal that some rule gives it, and each match has just the one
// list of rules that fits its bins. A search then runs on it as on any chart.

// structure finds the rules with gaps by their labels. There are millions of
// them on one source side, far too many to list for each sentence.
type structure struct {
	once    sync.Once
	places  flat.Table // by ruleKey: 1 + a place in offsets; by pairKey: 1
	offsets []grammar.Offset
}

// pairKey stands for the gap labels of a rule with one or two gaps.
func pairKey(table int32, first, last grammar.Label) uint64 {
	return flat.Mix(uint64(table), flat.Pair(first, last))
}

func ruleKey(pair uint64, lhs grammar.Label) uint64 { return flat.Mix(pair, uint64(lhs)) }

// indexStructure runs for the first sentence, so that opening a model stays quick.
func (m *Model) indexStructure() {
	x := m.structure
	for table, g := range m.Grammars {
		reader := g.Reader()
		for _, key := range [...][]trie.Symbol{{grammar.GapKey, grammar.GapKey}, {grammar.BeginKey, grammar.GapKey, grammar.EndKey}} {
			side, ok := g.Trie.Find(key)
			if !ok {
				continue
			}
			for at, end := reader.Rules(side); at < end; {
				rule, next := reader.Next(at, key)
				if rule == nil || len(rule.Gaps) == 0 {
					g.Damaged("a rule does not fit its source side")
					break
				}
				pair := pairKey(int32(table), m.label(table, rule.Gaps[0]), m.label(table, rule.Gaps[len(rule.Gaps)-1]))
				x.offsets, at = append(x.offsets, at), next
				*x.places.At(pair) = 1
				*x.places.At(ruleKey(pair, m.label(table, rule.LHS))) = int32(len(x.offsets))
			}
		}
	}
}

// binner refines a sentence's chart.
type binner struct {
	s      *Sentence
	parsed chart.Chart // the cells as they were parsed

	firstBin  []int32         // by parsed cell, and one past the end
	binLabels []grammar.Label // by bin
	sideOf    flat.Table      // by ruleKey or by head: the side with just that list, or -1

	names   []string
	allowed []grammar.Label // in the cell being refined
	filed   [][]binMatch    // by place in allowed
}

type binMatch struct {
	side int32
	gaps [2]int32
}

func (b *binner) divide(s *Sentence) {
	s.Model.structure.once.Do(s.Model.indexStructure)
	for id, side := range s.Chart.Sides {
		if side.Arity > 0 {
			s.sides[id] = sideLists{first: 1, end: 1} // never to be listed
		}
	}
	for side := range int32(len(s.sides)) {
		s.Heads(side)
	}
	s.Chart.MoveCellsTo(&b.parsed)
	b.s, b.firstBin, b.binLabels = s, append(b.firstBin[:0], 0), b.binLabels[:0]
	b.sideOf.Clear()
	for _, cell := range b.parsed.Cells {
		b.findAllowed(cell)
		for _, m := range b.parsed.Matches[cell.FirstMatch:cell.LastMatch] {
			if arity := s.Chart.Sides[m.Side].Arity; arity == 0 {
				b.fileLists(m.Side)
			} else if arity <= 2 {
				b.fileRules(m.Side, b.parsed.Gaps[m.Gaps:m.Gaps+arity])
			}
		}
		b.addBins(cell)
	}
}

func (b *binner) findAllowed(cell chart.Cell) {
	s := b.s
	b.allowed, b.names = b.allowed[:0], b.names[:0]
	switch {
	case cell.IsGoal():
		b.allowed = append(b.allowed, grammar.Goal)
	case s.LabelChart == nil:
		b.names = append(b.names, grammar.XName)
	default:
		b.names = s.LabelChart.AppendNames(b.names, s.Offset+int(cell.Start)-1, s.Offset+int(cell.End)-1)
	}
	for _, name := range b.names {
		for role := range grammar.Roles {
			if id, ok := s.Labels.ID(name + role.Suffix()); ok {
				b.allowed = append(b.allowed, grammar.Label(id))
			}
		}
	}
	for len(b.filed) < len(b.allowed) {
		b.filed = append(b.filed, nil)
	}
}

// fileLists files each list of a side without gaps under its left-hand side.
func (b *binner) fileLists(side int32) {
	for _, head := range b.s.Heads(side) {
		if at := slices.Index(b.allowed, b.s.Load(head).LHS); at >= 0 {
			own := b.sideOf.At(uint64(head))
			if *own == 0 {
				*own = b.addSideWith(side, head)
			}
			b.filed[at] = append(b.filed[at], binMatch{side: *own})
		}
	}
}

// fileRules files the rule, if there is one, for each allowed left-hand side and each choice of bins for the gaps.
func (b *binner) fileRules(side int32, gaps []int32) {
	table, places := b.s.Chart.Sides[side].Table, &b.s.Model.structure.places
	for first := b.firstBin[gaps[0]]; first < b.firstBin[gaps[0]+1]; first++ {
		last, end := first, first+1
		if len(gaps) == 2 {
			last, end = b.firstBin[gaps[1]], b.firstBin[gaps[1]+1]
		}
		for ; last < end; last++ {
			pair := pairKey(table, b.binLabels[first], b.binLabels[last])
			if places.Get(pair) == 0 {
				continue
			}
			for at, lhs := range b.allowed {
				if own := b.sideWithRule(side, ruleKey(pair, lhs)); own > 0 {
					b.filed[at] = append(b.filed[at], binMatch{own, [2]int32{first, last}})
				}
			}
		}
	}
}

func (b *binner) sideWithRule(side int32, key uint64) int32 {
	s, own := b.s, b.sideOf.At(key)
	if *own == 0 {
		*own = -1
		if place := s.Model.structure.places.Get(key); place != 0 {
			offset := s.Model.structure.offsets[place-1]
			g := s.grammars[s.Chart.Sides[side].Table]
			*own = b.addSideWith(side, s.Adopt(side, offset, g.reader.Rule(offset, g.keyOf(s.Chart.Sides[side]))))
		}
	}
	return *own
}

// addSideWith adds a copy of a side that has only the given list.
func (b *binner) addSideWith(side, head int32) int32 {
	s := b.s
	s.heads = append(s.heads, head)
	s.sides = append(s.sides, sideLists{first: int32(len(s.heads) - 1), end: int32(len(s.heads))})
	return s.Chart.AddSide(s.Chart.Sides[side])
}

func (b *binner) addBins(cell chart.Cell) {
	c := &b.s.Chart
	for at, label := range b.allowed {
		if len(b.filed[at]) == 0 {
			continue
		}
		c.AddCell(cell.Start, cell.End)
		for _, m := range b.filed[at] {
			c.AddMatch(m.side, m.gaps[:c.Sides[m.side].Arity])
		}
		b.filed[at], b.binLabels = b.filed[at][:0], append(b.binLabels, label)
	}
	b.firstBin = append(b.firstBin, int32(len(c.Cells)))
}
