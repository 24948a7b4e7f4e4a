package stele

import (
	"errors"
	"fmt"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/internal/tree"
	"github.com/stele-mt/stele/model"
)

// Trees holds as its Lines a parse of each line of some input, in Penn brackets or Moses XML.
// A blank one is a failed parse, which leaves a span only the label X. Name is what errors call them.
type Trees = tree.Trees

// ReadTrees reads a file with one tree on each line.
func ReadTrees(path string) (*Trees, error) {
	lines, err := textio.ReadLines(path)
	return &Trees{Name: path, Lines: lines}, err
}

// NeedsTrees reports whether the model is an HR-SCFG that was trained with source
// trees. Without them it translates every line as if its parse had failed.
func (m *Model) NeedsTrees() bool {
	const reserved = 2 + int(grammar.Roles) // GOAL, OOV, and X in each role
	return m.rules.Config.System == model.HRSCFG && m.rules.Labels.Len() > reserved
}

func (m *Model) checkTrees(o *Options) error {
	switch isHRSCFG := m.rules.Config.System == model.HRSCFG; {
	case o.SourceTrees != nil && (!isHRSCFG || o.Input.Lattices):
		return fmt.Errorf("source trees are for a model of the %s system, and not for lattices", model.HRSCFG)
	case isHRSCFG && (o.Match != model.Strict || o.Input.GrammarFiles):
		return errors.New("an HR-SCFG matches labels strictly, and takes no grammars for single sentences")
	}
	return nil
}
