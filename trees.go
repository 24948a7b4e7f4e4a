package stele

import (
	"errors"
	"fmt"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/internal/tree"
	"github.com/stele-mt/stele/model"
)

// Trees holds a parse of each line of some input, in Penn brackets or Moses XML.
// A blank one is a failed parse, which leaves a span only the label X.
type Trees struct {
	Name  string // what errors call them
	Lines []string
}

// ReadTrees reads a file with one tree on each line.
func ReadTrees(path string) (*Trees, error) {
	lines, err := textio.ReadLines(path)
	return &Trees{path, lines}, err
}

// NeedsTrees reports whether the model is an HR-SCFG that was trained with source
// trees. Without them it translates every line as if its parse had failed.
func (m *Model) NeedsTrees() bool {
	const reserved = 2 + int(grammar.Roles) // GOAL, OOV, and X in each role
	return m.scorer.Config.System == model.HRSCFG && m.scorer.Labels.Len() > reserved
}

func (m *Model) checkTrees(o *Options) error {
	switch isHRSCFG := m.scorer.Config.System == model.HRSCFG; {
	case o.SourceTrees != nil && (!isHRSCFG || o.Input.Lattices):
		return fmt.Errorf("source trees are for a model of the %s system, and not for lattices", model.HRSCFG)
	case isHRSCFG && (o.Match != model.Strict || o.Input.GrammarFiles):
		return errors.New("an HR-SCFG matches labels strictly, and takes no grammars for single sentences")
	}
	return nil
}

// constrain gives the plan the label chart of the line with the given id.
func (p *plan) constrain(id int, words []string) error {
	trees := p.SourceTrees
	if trees == nil {
		return nil
	}
	if id >= len(trees.Lines) {
		return trees.CheckCount(id + 1)
	}
	parser, labels := &tree.Parser{IgnoreCase: true}, new(tree.Chart)
	parsed, err := parser.Parse(trees.Lines[id], words)
	if err != nil {
		return &textio.Error{File: trees.Name, Line: id + 1, Cause: err}
	}
	labels.Load(parsed, len(words), &parser.Labels)
	p.settings.LabelChart = labels
	return nil
}

// CheckCount returns an error unless there is a tree for each of so many lines, or t is nil.
func (t *Trees) CheckCount(lines int) error {
	switch {
	case t == nil || len(t.Lines) == lines:
		return nil
	case len(t.Lines) < lines:
		return fmt.Errorf("%s has %d lines but the input has more: each line needs a tree", t.Name, len(t.Lines))
	}
	return fmt.Errorf("%s has %d lines but the input has %d: each line needs a tree", t.Name, len(t.Lines), lines)
}
