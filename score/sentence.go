package score

import (
	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/input"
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
	// Extras, unless nil, are the sentence's own rules and constraints.
	Extras *input.Extras
	// LabelChart holds the labels that an HR-SCFG may use; with nil, X alone. The sentence starts at its word Offset.
	LabelChart LabelChart
	Offset     int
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

	selection  Selection
	tables     []chart.Table
	lists      []sideLists
	heads      []int32
	rankings   []byte
	spelling   []byte
	hasBackoff bool
	bins       binner
	constraints
	readout
	preferences
}

// NewSentence returns a Sentence for one worker.
func NewSentence(w *Scorer) *Sentence {
	s := &Sentence{ranker: newRanker(w)}
	s.preferenceWeights = [2]float32{w.scaled(PreferenceFeature), w.scaled(PreferenceMismatchFeature)}
	for i, g := range w.Grammars {
		s.tables = append(s.tables, chart.Table{Trie: &g.Trie, MaxSpan: w.maxSpan(i), MaxGoalSpan: w.Config.Grammars[i].MaxGoalSpan})
		s.hasBackoff = s.hasBackoff || w.backsOff(int32(i))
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
	for i := range s.Grammars {
		keys := append(s.tables[i].Keys[:0], grammar.BeginKey)
		for _, word := range words {
			keys = append(keys, s.keyOf(i, word))
		}
		s.tables[i].Keys = append(keys, grammar.EndKey)
	}
	tables := s.tables
	if s.Chart.Extras, s.constraints = (chart.Extras{}), (constraints{}); s.Extras != nil {
		tables = s.tablesWithExtras()
	}
	s.Chart.Parse(tables, len(words), chart.Builtins{
		Glue: !s.ownGlue, CopyAll: s.Config.Copy.Always, NoCopy: s.Config.Copy.Never, NoEnd: s.Config.Glue.Closed,
	})
	if s.hasBackoff {
		s.backOff()
	}
	s.lists = append(s.lists[:0], make([]sideLists, len(s.Chart.Sides))...)
	if s.structure != nil {
		s.divideIntoBins()
	}
}

func (s *Sentence) keyOf(table int, word string) trie.Symbol {
	s.spelling = s.appendSourceWord(s.spelling[:0], table, word)
	if id, ok := s.Grammars[table].Source.Find(s.spelling); ok {
		return grammar.WordKey(grammar.Symbol(id))
	}
	return chart.NoKey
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
	s.addParts(table, rule.Target)
	r.EndParts = int32(len(s.Parts))
}

// addParts adds the parts of a target side. No two runs of words are adjacent.
func (s *Sentence) addParts(table int, target []grammar.Symbol) {
	if len(target) == 0 {
		s.Parts = append(s.Parts, lm.Empty())
	}
	for len(target) > 0 {
		if target[0].IsGap() {
			s.Parts, target = append(s.Parts, gapPart(target[0].GapIndex())), target[1:]
			continue
		}
		target = target[s.takeWords(table, target):]
		s.addWords()
	}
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
