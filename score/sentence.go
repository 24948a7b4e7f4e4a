package score

import (
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/trie"
)

// Settings choose among the models that one Scorer can stand for.
type Settings struct {
	Match      model.Match
	TableLimit int // 0 is all
	// ExploreLabelings splits each list of rules by their gap labels.
	ExploreLabelings bool
}

// Rule is a rule in a ranked list. A search sees most rules only as a Score that
// is too low, so the rest is filled in by Sentence.Load.
type Rule struct {
	Score float32 // out of context
	Next  int32   // the next best in its list, or 0
	// Parts and EndParts delimit its target side in Sentence.Parts. EndParts is 0 until it is loaded.
	Parts, EndParts int32
	Arity           int32
	LHS             grammar.Label
	Gaps            int32 // where their labels start in Sentence.GapLabels
	Side            int32 // in Chart.Sides

	offset       grammar.Offset
	entries, end int32 // what is left of its list in Sentence.rankings
	detail       int32 // 1 + its place in Sentence.details, once described
	labelings    int32 // 1 + its place in Sentence.preferences, once needed
}

// sideLists holds the ranked lists of one chart.Side.
type sideLists struct {
	first, end int32 // in Sentence.heads; end is 0 until they are fetched
	base       grammar.Offset
}

// Sentence holds the rules that match one sentence. A worker reuses it.
type Sentence struct {
	*ranker
	Settings
	Words []string
	Chart chart.Chart
	// Rules are those reached so far. Rule 0 stands for none.
	Rules []Rule
	// Parts are runs of words, and gaps, which have Left 0 and their index as Right.
	Parts     []lm.Fragment
	GapLabels []grammar.Label

	selection Selection
	tables    []chart.Table
	lists     []sideLists
	heads     []int32
	rankings  []byte
	spelling  []byte
	readout
	preferences
}

// NewSentence returns a Sentence for one worker.
func NewSentence(w *Scorer) *Sentence {
	s := &Sentence{ranker: newRanker(w)}
	s.preferences.weights = [2]float32{w.scaled(PreferenceFeature), w.scaled(PreferenceMismatchFeature)}
	for i, g := range w.Grammars {
		s.tables = append(s.tables, chart.Table{Trie: &g.Trie, MaxSpan: w.Config.Grammars[i].MaxSpan})
	}
	return s
}

// Joiner returns the Joiner that the Parts belong to.
func (s *Sentence) Joiner() *lm.Joiner { return s.joiner }

// Strict reports whether a gap takes only fillers with its own label.
func (s *Sentence) Strict() bool { return s.selection.ByLabels }

// Parse starts on a sentence and fills its Chart.
func (s *Sentence) Parse(words []string, settings Settings) {
	s.Words, s.Settings, s.selection = words, settings, s.Selection(settings.Match, settings.TableLimit)
	s.Rules, s.Parts = append(s.Rules[:0], Rule{}), append(s.Parts[:0], lm.Fragment{})
	s.GapLabels, s.heads, s.rankings = s.GapLabels[:0], append(s.heads[:0], 0), s.rankings[:0]
	s.readout.reset()
	s.preferences.reset()
	s.joiner.Recycle()
	for i, g := range s.Grammars {
		keys := append(s.tables[i].Keys[:0], grammar.BeginKey)
		for _, word := range words {
			keys = append(keys, s.keyOf(g, word))
		}
		s.tables[i].Keys = append(keys, grammar.EndKey)
	}
	s.Chart.Parse(s.tables, len(words), chart.Builtins{Glue: !s.ownGlue, CopyAll: s.Config.Copy.Always})
	s.lists = append(s.lists[:0], make([]sideLists, len(s.Chart.Sides))...)
}

func (s *Sentence) keyOf(g *grammar.Grammar, word string) trie.Symbol {
	s.spelling = append(s.spelling[:0], word...)
	if id, ok := g.Source.Find(s.spelling); ok {
		return grammar.WordKey(grammar.Symbol(id))
	}
	return chart.NoKey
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

func (s *Sentence) fetch(side int32) {
	lists, source := &s.lists[side], s.Chart.Sides[side]
	lists.first = int32(len(s.heads))
	if source.Table < 0 {
		s.heads = append(s.heads, s.addBuiltin(side))
		lists.end = int32(len(s.heads))
		return
	}
	table, start := int(source.Table), len(s.rankings)
	s.rankings = s.ranking(s.rankings, table, source.ID, s.selection)
	c := binfmt.Cursor{Data: s.rankings, At: start}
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
	lists.end = int32(len(s.heads))
}

// addRule adds the rule whose entry starts at the given place in s.rankings.
func (s *Sentence) addRule(side, gaps, at, end int32) int32 {
	c := binfmt.Cursor{Data: s.rankings, At: int(at)}
	score, distance := c.Float(), c.Uint()
	s.Rules = append(s.Rules, Rule{
		Score: score, Arity: s.Chart.Sides[side].Arity, Gaps: gaps, Side: side,
		offset: s.lists[side].base + grammar.Offset(distance), entries: int32(c.At), end: end,
	})
	return int32(len(s.Rules) - 1)
}

// Load returns a rule with all its fields set. The pointer lives until another rule is loaded.
func (s *Sentence) Load(id int32) *Rule {
	if s.Rules[id].EndParts == 0 {
		s.load(id)
	}
	return &s.Rules[id]
}

func (s *Sentence) load(id int32) {
	if r := &s.Rules[id]; r.entries < r.end {
		next := s.addRule(r.Side, r.Gaps, r.entries, r.end)
		s.Rules[id].Next = next
	}
	r := &s.Rules[id]
	table := int(s.Chart.Sides[r.Side].Table)
	rule := s.checked(r, s.readers[table].Shape(r.offset))
	r.LHS, r.Gaps, r.Parts = s.label(table, rule.LHS), int32(len(s.GapLabels)), int32(len(s.Parts))
	for _, label := range rule.Gaps {
		s.GapLabels = append(s.GapLabels, s.label(table, label))
	}
	for target := rule.Target; len(target) > 0; {
		if target[0].IsGap() {
			s.Parts, target = append(s.Parts, gapPart(target[0].GapIndex())), target[1:]
			continue
		}
		target = target[s.takeWords(table, target):]
		s.addWords()
	}
	if len(rule.Target) == 0 {
		s.Parts = append(s.Parts, lm.Empty())
	}
	r.EndParts = int32(len(s.Parts))
}

// checked returns what was read for r or, if the grammar is damaged there, a
// stand-in that lets the search run on until the damage is reported.
func (s *Sentence) checked(r *Rule, read *grammar.Rule) *grammar.Rule {
	if read != nil && len(read.Gaps) == int(r.Arity) {
		return read
	}
	s.Grammars[s.Chart.Sides[r.Side].Table].Damaged("a rule does not fit its source side")
	standIn := &grammar.Rule{LHS: grammar.X}
	for k := range int(r.Arity) {
		standIn.Gaps, standIn.Target = append(standIn.Gaps, grammar.X), append(standIn.Target, grammar.Gap(k))
	}
	return standIn
}

func gapPart(k int) lm.Fragment { return lm.Fragment{Right: uint32(k)} }

// addWords adds s.words as a part.
func (s *Sentence) addWords() {
	fragment, _ := s.joiner.Phrase(s.words)
	s.Parts = append(s.Parts, fragment)
}

// GapsOf returns the labels of a rule's gaps.
func (s *Sentence) GapsOf(r *Rule) []grammar.Label { return s.GapLabels[r.Gaps : r.Gaps+r.Arity] }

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
