package score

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

// LabelChart gives the labels that may cover each span of a line.
type LabelChart interface {
	// AppendNames appends the labels of the words from start up to end, counted from 0.
	AppendNames(names []string, start, end int) []string
}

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
func (s *System) indexStructure() {
	x := s.structure
	for table, g := range s.Grammars {
		reader := g.Reader()
		for _, key := range [...][]trie.Symbol{{grammar.GapKey, grammar.GapKey}, {grammar.BeginKey, grammar.GapKey, grammar.EndKey}} {
			side, ok := g.Trie.Find(key)
			if !ok {
				continue
			}
			for at, end := reader.Rules(side); at < end; {
				rule, next := reader.Next(at, end)
				if rule == nil || len(rule.Gaps) == 0 {
					g.Damaged("a rule does not fit its source side")
					break
				}
				pair := pairKey(int32(table), s.label(table, rule.Gaps[0]), s.label(table, rule.Gaps[len(rule.Gaps)-1]))
				x.offsets, at = append(x.offsets, at), next
				*x.places.At(pair) = 1
				*x.places.At(ruleKey(pair, s.label(table, rule.LHS))) = int32(len(x.offsets))
			}
		}
	}
}

// binner is the scratch for refining a chart.
type binner struct {
	// The chart as it was parsed.
	cells   []chart.Cell
	matches []chart.Match
	gaps    []int32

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

// divideIntoBins refines the chart.
func (s *Sentence) divideIntoBins() {
	s.structure.once.Do(s.indexStructure)
	b, c := &s.bins, &s.Chart
	b.cells, c.Cells = c.Cells, b.cells[:0]
	b.matches, c.Matches = c.Matches, b.matches[:0]
	b.gaps, c.Gaps = c.Gaps, b.gaps[:0]
	b.firstBin, b.binLabels = append(b.firstBin[:0], 0), b.binLabels[:0]
	b.sideOf.Clear()
	for side, source := range c.Sides {
		if source.Arity > 0 {
			s.lists[side] = sideLists{first: 1, end: 1} // never to be listed
		}
	}
	for _, cell := range b.cells {
		s.findAllowed(cell)
		for _, m := range b.matches[cell.FirstMatch:cell.LastMatch] {
			if arity := c.Sides[m.Side].Arity; arity == 0 {
				s.fileLists(m.Side)
			} else if arity <= 2 {
				s.fileRules(m.Side, b.gaps[m.Gaps:m.Gaps+arity])
			}
		}
		s.addBins(cell)
	}
}

func (s *Sentence) findAllowed(cell chart.Cell) {
	b := &s.bins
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
func (s *Sentence) fileLists(side int32) {
	b := &s.bins
	for _, head := range s.Heads(side) {
		if at := slices.Index(b.allowed, s.Load(head).LHS); at >= 0 {
			own := b.sideOf.At(uint64(head))
			if *own == 0 {
				*own = s.addSideWith(side, head)
			}
			b.filed[at] = append(b.filed[at], binMatch{side: *own})
		}
	}
}

// fileRules files the rule, if there is one, for each allowed left-hand side and each choice of bins for the gaps.
func (s *Sentence) fileRules(side int32, gaps []int32) {
	b, table := &s.bins, s.Chart.Sides[side].Table
	for first := b.firstBin[gaps[0]]; first < b.firstBin[gaps[0]+1]; first++ {
		last, end := first, first+1
		if len(gaps) == 2 {
			last, end = b.firstBin[gaps[1]], b.firstBin[gaps[1]+1]
		}
		for ; last < end; last++ {
			pair := pairKey(table, b.binLabels[first], b.binLabels[last])
			if s.structure.places.Get(pair) == 0 {
				continue
			}
			for at, lhs := range b.allowed {
				if own := s.sideWithRule(side, ruleKey(pair, lhs)); own > 0 {
					b.filed[at] = append(b.filed[at], binMatch{own, [2]int32{first, last}})
				}
			}
		}
	}
}

func (s *Sentence) sideWithRule(side int32, key uint64) int32 {
	own := s.bins.sideOf.At(key)
	if *own == 0 {
		*own = -1
		if place := s.structure.places.Get(key); place != 0 {
			offset := s.structure.offsets[place-1]
			*own = s.addSideWith(side, s.Adopt(side, offset, s.readers[s.Chart.Sides[side].Table].Rule(offset)))
		}
	}
	return *own
}

// addSideWith adds a copy of a side that has only the given list.
func (s *Sentence) addSideWith(side, head int32) int32 {
	s.Chart.Sides, s.heads = append(s.Chart.Sides, s.Chart.Sides[side]), append(s.heads, head)
	s.lists = append(s.lists, sideLists{first: int32(len(s.heads) - 1), end: int32(len(s.heads))})
	return int32(len(s.lists) - 1)
}

func (s *Sentence) addBins(cell chart.Cell) {
	b, c := &s.bins, &s.Chart
	for at, label := range b.allowed {
		if len(b.filed[at]) == 0 {
			continue
		}
		cell.FirstMatch = int32(len(c.Matches))
		for _, m := range b.filed[at] {
			c.Matches = append(c.Matches, chart.Match{Side: m.side, Gaps: int32(len(c.Gaps))})
			c.Gaps = append(c.Gaps, m.gaps[:c.Sides[m.side].Arity]...)
		}
		cell.LastMatch, b.filed[at] = int32(len(c.Matches)), b.filed[at][:0]
		c.Cells, b.binLabels = append(c.Cells, cell), append(b.binLabels, label)
	}
	b.firstBin = append(b.firstBin, int32(len(c.Cells)))
}
