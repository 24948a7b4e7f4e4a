// Package score joins a model's grammars, LMs and weights into what a search
// works with: ranked lists of scored rules for a sentence, the scores of label
// substitutions, and the words and features of a finished derivation.
package score

import (
	"errors"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/boundary"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
)

// The label of a copied word that fills any gap. It follows Goal and X.
const (
	OOV     grammar.Label = 2
	OOVName               = "OOV"
)

// System is the mapped files of a model, safe for concurrent use.
type System struct {
	Dir      string
	Config   model.Config
	Grammars []*grammar.Grammar
	LMs      []*lm.Model
	// Labels numbers the labels of all the grammars together.
	Labels grammar.Vocabulary
	// Labeled reports whether labels can keep a rule from applying.
	Labeled bool
	// UnaryDepth is the most unary rules that may pile up on one span: the number
	// of labels that such rules produce. Every chain fits, and a cycle ends.
	UnaryDepth int

	tables     []table
	ownGlue    bool
	structure  *structure // of an HR-SCFG
	copyLabel  grammar.Label
	boundaries *boundary.Model // of the chunk system
}

// table holds what ties one grammar to the rest of the system.
type table struct {
	labels  []grammar.Label   // the system's label for each of the grammar's
	lmWords [][]atomic.Uint32 // for each LM, 1 + the id of each target word, once looked up
	columns []int             // by feature: see column
}

// Open maps the files that config names in dir.
func Open(dir string, config model.Config) (*System, error) {
	s := &System{Dir: dir, Config: config, copyLabel: OOV}
	if err := s.open(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *System) open() error {
	for _, entry := range s.Config.LMs {
		m, err := lm.Open(filepath.Join(s.Dir, entry.File))
		if err != nil {
			return err
		}
		s.LMs = append(s.LMs, m)
	}
	for _, name := range [...]string{grammar.GoalName, grammar.XName, OOVName} {
		s.Labels.Add(name)
	}
	if name := s.Config.Copy.Label; name != "" {
		s.copyLabel = grammar.Label(s.Labels.Add(name))
		s.Labeled = s.copyLabel != grammar.X
	}
	for _, other := range s.Config.Copy.Others {
		s.Labeled = grammar.Label(s.Labels.Add(other.Label)) != grammar.X || s.Labeled
	}
	unary := map[grammar.Label]bool{}
	for _, entry := range s.Config.Grammars {
		g, err := grammar.Open(filepath.Join(s.Dir, entry.File))
		if err != nil {
			return err
		}
		s.Grammars, s.tables = append(s.Grammars, g), append(s.tables, s.newTable(g))
		s.Labeled, s.ownGlue = s.Labeled || g.Labeled, s.ownGlue || g.GoalRules > 0
		for _, label := range g.UnaryLabels {
			unary[s.label(len(s.tables)-1, label)] = true
		}
	}
	s.UnaryDepth = len(unary)
	if s.Config.System == model.HRSCFG {
		s.structure = new(structure)
	}
	if s.Config.Phrases != nil {
		if err := s.openPhrases(); err != nil {
			return err
		}
	}
	return s.Err()
}

func (s *System) newTable(g *grammar.Grammar) table {
	var t table
	var name []byte
	for id := range int32(g.Labels.Len()) {
		if name = g.Labels.Append(name[:0], id); string(name) == OOVName {
			name = append(name, '\'') // an ordinary label that only looks like ours
		}
		t.labels = append(t.labels, grammar.Label(s.Labels.AddBytes(name)))
	}
	for range s.LMs {
		t.lmWords = append(t.lmWords, make([]atomic.Uint32, g.Target.Len()))
	}
	return t
}

func (s *System) label(table int, label grammar.Label) grammar.Label {
	if labels := s.tables[table].labels; uint(label) < uint(len(labels)) {
		return labels[label]
	}
	s.Grammars[table].Damaged("a label has no name")
	return grammar.X
}

// lmWord returns the id, in one LM, of a target symbol that is not a gap.
func (s *System) lmWord(table, which int, symbol grammar.Symbol) lm.Word {
	words := s.tables[table].lmWords[which]
	if uint(symbol) < uint(len(words)) {
		if known := words[symbol].Load(); known != 0 {
			return lm.Word(known - 1)
		}
	}
	m := s.LMs[which]
	switch symbol {
	case grammar.Begin:
		return m.Begin
	case grammar.End:
		return m.End
	}
	var spelling [64]byte
	word := s.lmIndex(s.Grammars[table].Target.Append(spelling[:0], int32(symbol)), table, which)
	if uint(symbol) < uint(len(words)) {
		words[symbol].Store(uint32(word) + 1)
	}
	return word
}

// HasPreferences reports whether some rule carries a distribution over labellings.
func (s *System) HasPreferences() bool {
	return slices.ContainsFunc(s.Grammars, func(g *grammar.Grammar) bool { return g.Preferences })
}

// Err returns the first damage found in any file.
func (s *System) Err() error {
	for _, g := range s.Grammars {
		if err := g.Err(); err != nil {
			return err
		}
	}
	for _, m := range s.LMs {
		if err := m.Err(); err != nil {
			return err
		}
	}
	if s.boundaries != nil {
		return s.boundaries.Err()
	}
	return nil
}

// Close unmaps the files.
func (s *System) Close() error {
	var err error
	for _, g := range s.Grammars {
		err = errors.Join(err, g.Close())
	}
	for _, m := range s.LMs {
		err = errors.Join(err, m.Close())
	}
	if s.boundaries != nil {
		err = errors.Join(err, s.boundaries.Close())
	}
	return err
}
