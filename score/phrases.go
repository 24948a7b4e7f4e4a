package score

import (
	"fmt"
	"path/filepath"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/boundary"
	"github.com/stele-mt/stele/lm"
)

// openPhrases adds what the stack decoder needs to a system whose grammars are open.
func (s *System) openPhrases() (err error) {
	s.ownGlue = true // the decoder joins phrases itself
	for i, g := range s.Grammars {
		if g.MaxGaps > 0 || g.GoalRules > 0 || s.Labeled {
			return fmt.Errorf("%s has gaps or labels, which the %s system cannot use", filepath.Join(s.Dir, s.Config.Grammars[i].File), s.Config.System)
		}
		t := &s.tables[i]
		for column, name := range s.Config.Phrases.Columns() {
			if id, ok := g.Features.Find([]byte(name)); ok {
				t.columns = append(t.columns, make([]int, max(int(id)+1-len(t.columns), 0))...)
				t.columns[id] = column + 1
			}
		}
	}
	if chunks := s.Config.Phrases.Chunks; chunks != nil {
		s.boundaries, err = boundary.Open(filepath.Join(s.Dir, chunks.File))
	}
	return err
}

// column returns the place of a rule's feature among the columns of the reordering
// models, or -1. Such a value is not a feature of the rule as it stands.
func (t *table) column(feature int32) int {
	if uint(feature) < uint(len(t.columns)) {
		return t.columns[feature] - 1
	}
	return -1
}

// ReadColumns sets values to a rule's for the columns of the reordering models. Those that it lacks are 0.
func (s *Sentence) ReadColumns(rule int32, values []float32) {
	clear(values)
	r := &s.Rules[rule]
	var features []grammar.Feature
	table := s.Chart.Sides[r.Side].Table
	if s.isStored(table) {
		features = s.checked(r, s.readers[table].Rule(r.offset)).Features
	} else if choice := s.choiceOf(s.Chart.Sides[r.Side]); choice != nil {
		table, features = s.storedTwin(choice.Span, s.Target(rule))
	}
	for _, f := range features {
		if column := s.System.tables[table].column(f.ID); column >= 0 {
			values[column] = f.Value
		}
	}
}

// AddGlue adds a rule of the kind chart.GlueNext or chart.GlueEmpty, for a search that joins spans itself.
func (s *Sentence) AddGlue(kind int32) int32 {
	side := chart.Side{Table: kind}
	if target, _ := builtinShape(kind); target[0] == grammar.Gap(0) {
		side.Arity = 2
	}
	s.Chart.Sides = append(s.Chart.Sides, side)
	return s.addBuiltin(int32(len(s.Chart.Sides) - 1))
}

// Marker returns the fragment of grammar.Begin or grammar.End.
func (s *Sentence) Marker(marker grammar.Symbol) lm.Fragment {
	s.takeWords(0, []grammar.Symbol{marker})
	fragment, _ := s.joiner.Phrase(s.words)
	return fragment
}

// Weight returns the weight of a feature as a search sees it.
func (w *Scorer) Weight(feature string) float32 { return w.scaled(feature) }

// AddFeature adds to a feature of the derivation that is read next.
func (s *Sentence) AddFeature(name string, value float64) { s.addNamed(name, value) }

// AppendBoundaries appends, for each word, the log odds that a chunk starts there. The first word's are 0.
func (s *Sentence) AppendBoundaries(logOdds []float32) []float32 {
	s.described = s.described[:0]
	for _, word := range s.Words {
		s.described = append(s.described, boundary.Describe(word))
	}
	logOdds = append(logOdds, 0)
	for j := 1; j < len(s.Words); j++ {
		logOdds = append(logOdds, s.boundaries.LogOdds(s.described, j))
	}
	return logOdds
}
