package score

import (
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/grammar"
)

// sideLists holds the ranked lists of one chart.Side.
type sideLists struct {
	first, end int32   // in Sentence.heads; end is 0 until they are fetched
	score      float32 // of the features that all its rules share
	base       grammar.Offset
	from, to   int64 // its ranking: in the stored one, and then in Sentence.rankings
}

// Heads returns the best rule of each list of a side in Chart.Sides, best
// first. Under strict matching they have their gap labels even before they are loaded.
func (s *Sentence) Heads(side int32) []int32 {
	lists := &s.lists[side]
	if lists.end == 0 {
		s.fetch(side)
	}
	return s.heads[lists.first:lists.end]
}

// FetchAll does the work of Heads for every side. Rankings lie far apart in the
// file, and in short loops the processor waits for several of them at once.
func (s *Sentence) FetchAll() {
	for side := range int32(len(s.lists)) {
		s.locate(side)
	}
	for side := range int32(len(s.lists)) {
		s.copyRanking(side)
	}
	for side := range int32(len(s.lists)) {
		s.readHeads(side)
	}
}

// FetchedRules returns about how many stored rules the lists fetched so far hold.
func (s *Sentence) FetchedRules() int {
	const bytesPerRule = 6
	return len(s.rankings) / bytesPerRule
}

func (s *Sentence) fetch(side int32) {
	s.locate(side)
	s.copyRanking(side)
	s.readHeads(side)
}

// storedFor returns the stored ranking that holds a side's lists, if any does.
func (s *Sentence) storedFor(side int32) *storedRanking {
	if table := s.Chart.Sides[side].Table; s.isStored(table) && s.stored[table] != nil && s.stored[table].selection == s.selection {
		return s.stored[table]
	}
	return nil
}

func (s *Sentence) locate(side int32) {
	if lists, stored := &s.lists[side], s.storedFor(side); stored != nil && lists.end == 0 {
		lists.from, lists.to = stored.starts.Range(int64(s.Chart.Sides[side].ID))
	}
}

func (s *Sentence) copyRanking(side int32) {
	lists, source, start := &s.lists[side], s.Chart.Sides[side], len(s.rankings)
	if lists.end != 0 || !s.isStored(source.Table) {
		return
	}
	if stored := s.storedFor(side); stored != nil {
		s.rankings = stored.lists.Append(s.rankings, lists.from, lists.to)
	} else {
		s.rankings = s.appendCached(s.rankings, int(source.Table), source.ID, s.selection)
	}
	lists.from, lists.to = int64(start), int64(len(s.rankings))
}

func (s *Sentence) readHeads(side int32) {
	lists, source := &s.lists[side], s.Chart.Sides[side]
	if lists.end != 0 {
		return
	}
	lists.first = int32(len(s.heads))
	if s.Config.RuleCounts != nil || s.Chart.Arcs != nil {
		lists.score = s.sideScore(source)
	}
	switch {
	case s.isStored(source.Table):
		s.readStoredHeads(side)
	case s.isLoose(source):
		s.fetchLoose(side)
	default:
		s.heads = append(s.heads, s.addBuiltin(side))
		s.Rules[len(s.Rules)-1].Score += lists.score
	}
	if s.required != nil && s.required[side] != nil {
		s.keepAgreeing(lists.first, s.required[side])
	}
	lists.end = int32(len(s.heads))
}

func (s *Sentence) readStoredHeads(side int32) {
	lists, source := &s.lists[side], s.Chart.Sides[side]
	table := int(source.Table)
	c := binfmt.Cursor{Data: s.rankings[:lists.to], At: int(lists.from)}
	lists.base = grammar.Offset(c.Uint())
	for c.At < len(c.Data) {
		gaps := int32(len(s.GapLabels))
		if s.selection.ByLabels {
			for range source.Arity {
				s.GapLabels = append(s.GapLabels, s.label(table, grammar.Label(c.Uint())))
			}
		}
		size := c.Count()
		if size == 0 || c.At+size > len(c.Data) {
			s.Grammars[table].Damaged("its ranking is malformed")
			break
		}
		s.heads = append(s.heads, s.addRule(side, gaps, int32(c.At), int32(c.At+size)))
		c.At += size
	}
	if s.ExploreLabelings && !s.selection.ByLabels && len(s.heads) > int(lists.first) {
		s.splitByLabels(lists.first)
	}
}

// addRule adds the rule whose entry starts at the given place in s.rankings.
func (s *Sentence) addRule(side, gaps, at, end int32) int32 {
	c := binfmt.Cursor{Data: s.rankings, At: int(at)}
	score, distance := c.Float(), c.Uint()
	s.Rules = append(s.Rules, Rule{
		Score: score + s.lists[side].score, Arity: s.Chart.Sides[side].Arity, Gaps: gaps, Side: side,
		offset: s.lists[side].base + grammar.Offset(distance), entries: int32(c.At), end: end,
	})
	return int32(len(s.Rules) - 1)
}

// splitByLabels relinks the one list that starts at s.heads[first] into a list
// for each tuple of gap labels.
func (s *Sentence) splitByLabels(first int32) {
	id := s.heads[first]
	s.heads = s.heads[:first]
	for id != 0 {
		r := s.Load(id)
		next := r.Next
		r.Next = 0
		at := slices.IndexFunc(s.heads[first:], func(head int32) bool { return slices.Equal(s.GapsOf(&s.Rules[head]), s.GapsOf(r)) })
		if at < 0 {
			s.heads = append(s.heads, id)
		} else {
			last := &s.Rules[s.heads[int(first)+at]]
			for last.Next != 0 {
				last = &s.Rules[last.Next]
			}
			last.Next = id
		}
		id = next
	}
}
