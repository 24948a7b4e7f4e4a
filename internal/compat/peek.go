package compat

import (
	"bytes"
	"os"
	"strings"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/lm"
)

// These look into a system's files for what its configuration leaves unsaid, and
// so that a file of the wrong kind is refused before a long compilation.

// findTable is find for a text rule table.
func (s setting) findTable(name string, endings ...string) (string, error) {
	path, err := s.find(name, endings...)
	if info, _ := os.Stat(path); err == nil && info.IsDir() {
		return "", s.errorf("%s is a binary table; give the text table that it was built from", path)
	}
	return path, err
}

// arpaFile is what the start of a language model's file tells.
type arpaFile struct {
	path       string
	order      int
	hasUnknown bool
}

func (s setting) findARPA(name string) (arpaFile, error) {
	path, err := s.find(name)
	if err != nil {
		return arpaFile{}, err
	}
	described, err := lm.Describe(path)
	if err != nil {
		return arpaFile{}, s.errorf("%w", err)
	}
	return arpaFile{path, described.Order, described.HasUnknown}, nil
}

// checkOrder refuses an order that would make the other decoder use less than the whole file.
func (s setting) checkOrder(arpa arpaFile, text string) error {
	if text == "" {
		return nil
	}
	order, err := s.integer(text, 1)
	if err == nil && order < arpa.order {
		return s.errorf("an order of %d for %s, which has order %d, is not supported", order, arpa.path, arpa.order)
	}
	return err
}

// eachLine calls visit for the lines of a table until it returns false.
func eachLine(table *compile.Table, visit func(*textio.Lines) (more bool, err error)) error {
	lines, err := table.Lines()
	if err != nil {
		return err
	}
	defer lines.Close()
	for lines.Next() {
		if more, err := visit(lines); !more || err != nil {
			return err
		}
	}
	return lines.Err()
}

// checkGlue refuses a table that may only start at the first word, unless accepts takes each of its other rules.
func checkGlue(table compile.Table, accepts func(*grammar.Rule) bool) error {
	parser := grammar.NewParser(table.Table, grammar.NewNames())
	return eachLine(&table, func(lines *textio.Lines) (bool, error) {
		rule, err := parser.Parse(lines.Bytes())
		if err != nil {
			return false, lines.Errorf("%w", err)
		}
		if rule != nil && rule.LHS != grammar.Goal && !accepts(rule) {
			return false, lines.Errorf("in a glue grammar, such a rule for another label than the goal %s is not supported", table.Goal)
		}
		return true, nil
	})
}

// mosesGoal returns the label of the first rule that starts with <s>, or "". Glue usually comes last.
func mosesGoal(tables []compile.Table) (goal string, err error) {
	for i := len(tables) - 1; i >= 0 && goal == "" && err == nil; i-- {
		err = eachLine(&tables[i], func(lines *textio.Lines) (bool, error) {
			if bytes.HasPrefix(bytes.TrimSpace(lines.Bytes()), []byte("<s>")) {
				if fields := strings.Split(lines.Text(), "|||"); len(fields) > 1 {
					for _, word := range textio.Fields(fields[1]) {
						goal = strings.Trim(word, "[]")
					}
				}
			}
			return goal == "", nil
		})
	}
	return goal, err
}

// joshuaWidth returns how many bare numbers the first rule of a table has.
func joshuaWidth(table *compile.Table) (width int, err error) {
	err = eachLine(table, func(lines *textio.Lines) (bool, error) {
		separators := 0
		for _, word := range textio.Fields(lines.Text()) {
			if word == "|||" {
				separators++
			} else if separators == 3 && !strings.Contains(word, "=") {
				width++
			}
		}
		return separators == 0, nil
	})
	return width, err
}
