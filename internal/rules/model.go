// Package rules gathers the rules for one sentence, from any number of sources,
// into the ranked lists that the searches work with.
//
// A Model is the mapped files, and a Weighted is a Model under one set of weights.
// Both are shared. A Sentence belongs to one worker. It asks each Source where its
// rules apply, has package chart match them, and then lists and loads rules as the
// search comes to them.
package rules

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/seen"
	"github.com/stele-mt/stele/internal/unknown"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
)

// Model is the mapped files of a model, safe for concurrent use.
type Model struct {
	Dir      string
	Config   model.Config
	Grammars []*grammar.Grammar
	LMs      []*lm.Model
	// Labels numbers the labels of all the grammars together.
	Labels grammar.Vocabulary
	// Labeled reports whether labels can keep a rule from applying.
	Labeled bool
	// Unary holds the labels that unary rules produce.
	Unary map[grammar.Label]bool

	files     []mappedFile
	features  []feature.Feature
	tables    []table
	guesser   unknown.Guesser
	seen      *seen.Table // of a character model
	ownGlue   bool
	structure *structure // of an HR-SCFG
	copyLabel grammar.Label
}

// mappedFile is any of a model's binary files.
type mappedFile interface {
	Err() error
	Verify() error
	Close() error
}

// table holds what ties one grammar to the rest of the model.
type table struct {
	labels  []grammar.Label   // the model's label for each of the grammar's
	lmWords [][]atomic.Uint32 // for each LM, 1 + the id of each target word, once looked up
	columns []int             // by feature: see column
}

// Open maps the files that config names in dir.
func Open(dir string, config model.Config) (*Model, error) {
	m := &Model{Dir: dir, Config: config, copyLabel: grammar.Unknown, Unary: map[grammar.Label]bool{}}
	for _, open := range [...]func() error{m.openLMs, m.openGrammars, m.openSeenWords, m.openFeatures, m.openRescorers, m.openGuesser, m.Err} {
		if err := binfmt.Guard(open); err != nil {
			return nil, errors.Join(err, m.Close())
		}
	}
	return m, nil
}

func (m *Model) openLMs() error {
	for _, entry := range m.Config.LMs {
		opened, err := lm.Open(filepath.Join(m.Dir, entry.File))
		if err != nil {
			return err
		}
		m.LMs, m.files = append(m.LMs, opened), append(m.files, opened)
	}
	return nil
}

func (m *Model) openGrammars() error {
	m.Labels.Reserve(grammar.GoalName)
	m.Labels.Add(grammar.XName)
	m.Labels.Reserve(grammar.UnknownName)
	if name := m.Config.Copy.Label; name != "" {
		m.copyLabel = grammar.Label(m.Labels.Add(name))
	}
	for _, other := range m.Config.Copy.Others {
		m.Labels.Add(other.Label)
	}
	m.Labeled = m.Labels.Len() > int(grammar.Unknown)+1
	for i, entry := range m.Config.Grammars {
		g, err := grammar.Open(filepath.Join(m.Dir, entry.File))
		if err != nil {
			return err
		}
		m.Grammars, m.files, m.tables = append(m.Grammars, g), append(m.files, g), append(m.tables, m.newTable(g))
		m.Labeled, m.ownGlue = m.Labeled || g.Labeled, m.ownGlue || g.GoalRules > 0
		for _, label := range g.UnaryLabels {
			m.Unary[m.label(i, label)] = true
		}
		if m.Config.Phrases != nil && (g.MaxGaps > 0 || m.ownGlue || m.Labeled) {
			return fmt.Errorf("%s has gaps or labels, which the %s system cannot use", filepath.Join(m.Dir, entry.File), m.Config.System)
		}
	}
	m.ownGlue = m.ownGlue || m.Config.Phrases != nil // that search joins phrases itself
	if m.Config.System == model.HRSCFG {
		m.structure = new(structure)
	}
	return nil
}

func (m *Model) newTable(g *grammar.Grammar) table {
	t := table{labels: []grammar.Label{grammar.Goal}}
	var name []byte
	for id := int32(grammar.X); int(id) < g.Labels.Len(); id++ {
		name = g.Labels.Append(name[:0], id)
		t.labels = append(t.labels, grammar.Label(m.Labels.AddBytes(name)))
	}
	for range m.LMs {
		t.lmWords = append(t.lmWords, make([]atomic.Uint32, g.Target.Len()))
	}
	for column, name := range m.Config.Phrases.Columns() {
		if id, ok := g.Features.Find([]byte(name)); ok {
			t.columns = append(t.columns, make([]int, max(int(id)+1-len(t.columns), 0))...)
			t.columns[id] = column + 1
		}
	}
	return t
}

// column returns the place of a rule's value among the columns of the reordering
// models, or -1. Such a value is not a feature of the rule as it stands.
func (t *table) column(feature int32) int {
	if uint(feature) < uint(len(t.columns)) {
		return t.columns[feature] - 1
	}
	return -1
}

func (m *Model) label(table int, label grammar.Label) grammar.Label {
	if labels := m.tables[table].labels; uint(label) < uint(len(labels)) {
		return labels[label]
	}
	m.Grammars[table].Damaged("a label has no name")
	return grammar.X
}

// lmWord returns the id, in one LM, of a grammar's target symbol that is not a gap.
func (m *Model) lmWord(table, which int, symbol grammar.Symbol) lm.Word {
	words := m.tables[table].lmWords[which]
	if uint(symbol) < uint(len(words)) {
		if known := words[symbol].Load(); known != 0 {
			return lm.Word(known - 1)
		}
	}
	if symbol < 0 {
		return markerWord(m.LMs[which], symbol)
	}
	var spelling [64]byte
	word := m.lmIndex(m.Grammars[table].Target.Append(spelling[:0], int32(symbol)), table, which)
	if uint(symbol) < uint(len(words)) {
		words[symbol].Store(uint32(word) + 1)
	}
	return word
}

func markerWord(m *lm.Model, marker grammar.Symbol) lm.Word {
	if marker == grammar.Begin {
		return m.Begin
	}
	return m.End
}

// HasPreferences reports whether some rule carries a distribution over labellings.
func (m *Model) HasPreferences() bool {
	return slices.ContainsFunc(m.Grammars, func(g *grammar.Grammar) bool { return g.Preferences })
}

// Err returns the first damage found in any file.
func (m *Model) Err() error {
	for _, file := range m.files {
		if err := file.Err(); err != nil {
			return err
		}
	}
	return nil
}

// Close unmaps the files.
func (m *Model) Close() error {
	var err error
	for _, file := range m.files {
		err = errors.Join(err, file.Close())
	}
	return err
}
