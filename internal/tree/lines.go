package tree

import (
	"fmt"

	"github.com/stele-mt/stele/internal/textio"
)

// Trees holds a parse of each line of some input, in Penn brackets or Moses XML.
// A blank one is a failed parse, which leaves a span only the label X.
type Trees struct {
	Name  string // what errors call them
	Lines []string
}

// Chart returns the label chart of the line with the given id and words, or nil if t is nil.
func (t *Trees) Chart(id int, words []string) (*Chart, error) {
	if t == nil {
		return nil, nil
	}
	if id >= len(t.Lines) {
		return nil, t.CheckCount(id + 1)
	}
	parser, labels := &Parser{IgnoreCase: true}, new(Chart)
	parsed, err := parser.Parse(t.Lines[id], words)
	if err != nil {
		return nil, &textio.Error{File: t.Name, Line: id + 1, Cause: err}
	}
	labels.Load(parsed, len(words), &parser.Labels)
	return labels, nil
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
