package score

import (
	"slices"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/trie"
)

// The rules that a sentence brings make one more table, after the model's. Its
// sides are those of the sentence's grammar, and then one for each choice.

// constraints is what the parser has to know of a sentence's Extras.
type constraints struct {
	// claims has for each position 0, banned, or 1 + the choice that a rule with the word must agree with.
	claims    []int32
	required  map[int32][]int32 // the choices that the rules of a side must agree with
	copies    map[uint64]int32  // those sides, by the original and the choices
	distances [][]int           // between the nodes of a lattice
	maxSpans  []int             // by table
}

const banned = -1

func (s *Sentence) ownTable() int32 { return int32(len(s.Grammars)) }

// isStored reports whether a side's table is one of the model's grammars.
func (s *Sentence) isStored(table int32) bool { return uint32(table) < uint32(len(s.Grammars)) }

// choiceOf returns the choice that a side stands for, or nil.
func (s *Sentence) choiceOf(side chart.Side) *input.Choice {
	if at := int(side.ID) - s.ownSides(); side.Table == s.ownTable() && at >= 0 {
		return &s.Extras.Choices[at]
	}
	return nil
}

func (s *Sentence) ownSides() int {
	if s.Extras == nil || s.Extras.Grammar == nil {
		return 0
	}
	return len(s.Extras.Grammar.Sides)
}

// tablesWithExtras readies the chart for the sentence's Extras, and returns the tables to parse with.
func (s *Sentence) tablesWithExtras() []chart.Table {
	tables := slices.Clone(s.tables)
	if g := s.Extras.Grammar; g != nil {
		keys := []trie.Symbol{grammar.BeginKey}
		for _, word := range s.Words {
			keys = append(keys, s.keyIn(len(tables), word))
		}
		tables = append(tables, chart.Table{Trie: &g.Trie, Keys: append(keys, grammar.EndKey), MaxSpan: tables[0].MaxSpan})
	}
	if s.Extras.Arcs != nil {
		s.addArcs(tables)
	}
	for i, choice := range s.Extras.Choices {
		s.Chart.Anchors = append(s.Chart.Anchors, chart.Anchor{
			Start: choice.Start + 1, End: choice.End + 1, Table: s.ownTable(), ID: grammar.Side(s.ownSides() + i),
		})
		if choice.Policy != input.Inclusive {
			s.claim(int32(i))
		}
	}
	return tables
}

func (s *Sentence) keyIn(table int, word string) trie.Symbol {
	if table < len(s.Grammars) {
		return s.keyOf(table, word)
	}
	if id, ok := s.Extras.Grammar.Source.ID(word); ok {
		return grammar.WordKey(grammar.Symbol(id))
	}
	return chart.NoKey
}

// addArcs makes the sentence a lattice. A span limit then counts the words on the
// shortest path between two nodes, so the parser needs a wider one, in nodes.
func (s *Sentence) addArcs(tables []chart.Table) {
	arcs := s.Extras.Arcs
	s.Chart.Arcs, s.Chart.Admit = make([][]chart.Arc, len(s.Words)+2), s.isWithinSpan
	for id, arc := range arcs {
		s.Chart.Arcs[arc.Start+1] = append(s.Chart.Arcs[arc.Start+1], chart.Arc{ID: int32(id), End: arc.End + 1})
	}
	s.distances = input.Distances(arcs, len(s.Words))
	for i := range tables {
		t := &tables[i]
		t.Keys = slices.Concat([]trie.Symbol{grammar.BeginKey}, slices.Repeat([]trie.Symbol{chart.NoKey}, len(s.Words)), []trie.Symbol{grammar.EndKey})
		for _, arc := range arcs {
			t.Keys = append(t.Keys, s.keyIn(i, arc.Word))
		}
		s.maxSpans = append(s.maxSpans, t.MaxSpan)
		for from, row := range s.distances {
			for to, distance := range row {
				if distance <= s.maxSpans[i] {
					t.MaxSpan = max(t.MaxSpan, to-from)
				}
			}
		}
	}
}

func (s *Sentence) isWithinSpan(start, end int32, m *chart.Match) bool {
	table := s.Chart.Sides[m.Side].Table
	return start == 0 || table < 0 || s.maxSpans[table] == 0 || s.distances[start-1][end-1] <= s.maxSpans[table]
}

func (s *Sentence) claim(index int32) {
	if s.claims == nil {
		s.claims, s.required, s.copies = make([]int32, len(s.Words)+2), map[int32][]int32{}, map[uint64]int32{}
		s.Chart.Admit = s.respectsClaims
	}
	choice := &s.Extras.Choices[index]
	for position := choice.Start + 1; position <= choice.End; position++ {
		if s.claims[position] == 0 && choice.Policy == input.Constraint {
			s.claims[position] = index + 1
		} else {
			s.claims[position] = banned
		}
	}
}

// respectsClaims admits a match whose words hold all or none of each choice's
// span. If they hold some span, the match gets a side of its own, for keepAgreeing to thin out.
func (s *Sentence) respectsClaims(start, end int32, m *chart.Match) bool {
	c, side := &s.Chart, s.Chart.Sides[m.Side]
	if s.choiceOf(side) != nil {
		return true
	}
	var required []int32
	key, gaps := uint64(m.Side), c.GapsOf(*m)
	for position := start; position < end; {
		wordsEnd := end
		if len(gaps) > 0 {
			wordsEnd = c.Cells[gaps[0]].Start
		}
		switch claim := s.claims[position]; {
		case position == wordsEnd:
			position, gaps = c.Cells[gaps[0]].End, gaps[1:]
		case claim == 0:
			position++
		case claim == banned || side.Table < 0:
			return false
		default:
			span := s.Extras.Choices[claim-1].Span
			if int(position) != span.Start+1 || int(wordsEnd) < span.End+1 || slices.Contains(s.claims[position:span.End+1], banned) {
				return false
			}
			position, required, key = int32(span.End+1), append(required, claim-1), flat.Mix(key, uint64(claim))
		}
	}
	if required != nil {
		if s.copies[key] == 0 {
			c.Sides = append(c.Sides, side)
			s.copies[key] = int32(len(c.Sides) - 1)
			s.required[s.copies[key]] = required
		}
		m.Side = s.copies[key]
	}
	return true
}

// keepAgreeing takes the rules that lack a required translation out of the lists that start at s.heads[first].
func (s *Sentence) keepAgreeing(first int32, required []int32) {
	heads := s.heads[:first]
	for _, id := range s.heads[first:] {
		for last := int32(0); id != 0; {
			next := s.Load(id).Next
			if s.Rules[id].Next = 0; s.agrees(slices.Clone(s.Target(id)), required) {
				if last == 0 {
					heads = append(heads, id)
				} else {
					s.Rules[last].Next = id
				}
				last = id
			}
			id = next
		}
	}
	s.heads = heads
	slices.SortStableFunc(heads[first:], s.byScore)
}

// agrees reports whether target holds a translation of each choice, no word serving twice.
func (s *Sentence) agrees(target []grammar.Symbol, choices []int32) bool {
	const used = grammar.End
	return !slices.ContainsFunc(choices, func(choice int32) bool {
		for _, t := range s.Extras.Choices[choice].Translations {
			words := s.spelledWords(t.Words)
			for at := 0; at+len(words) <= len(target) && len(words) > 0; at++ {
				if slices.Equal(target[at:at+len(words)], words) {
					copy(target[at:], slices.Repeat([]grammar.Symbol{used}, len(words)))
					return false
				}
			}
		}
		return true
	})
}

// arcsOf returns the arcs of a lattice that are the words of a side.
func (s *Sentence) arcsOf(side chart.Side) (arcs []*input.Arc) {
	for _, id := range s.Chart.ArcsOf(side) {
		arcs = append(arcs, &s.Extras.Arcs[id])
	}
	return arcs
}

// eachSideFeature visits the features that all the rules of a side have, by their shape or their place in a lattice.
func (s *Sentence) eachSideFeature(side chart.Side, visit func(name string, value float64)) {
	for _, count := range s.Config.RuleCounts {
		if side.Table >= chart.CopyWord && count.Counts(int(side.Table), int(side.Arity)) {
			visit(count.Feature, 1)
		}
	}
	for _, arc := range s.arcsOf(side) {
		visit(s.Config.Input.WordFeature, s.Config.Input.WordValue)
		for _, f := range arc.Features {
			visit(f.Name, f.Value)
		}
	}
}

func (s *Sentence) sideScore(side chart.Side) float32 {
	var total float64
	s.eachSideFeature(side, func(name string, value float64) {
		weight, _ := s.WeightOf(name)
		total += weight * value
	})
	return float32(total / s.Scale)
}
