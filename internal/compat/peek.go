package compat

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/lm"
)

// These look into a system's files for what its configuration leaves unsaid, and
// so that a file of the wrong kind is refused before a long compilation.

// findTable returns the text table that the setting names. Like Moses, it also tries the ending .gz.
func (s setting) findTable() (string, error) {
	path, err := s.find(s.text, ".gz")
	info, _ := os.Stat(path)
	if err == nil && (info.IsDir() || isOneOf(filepath.Ext(path), ".minlexr .minphr")) {
		return "", s.errorf("%s is a binary table", path)
	}
	binary, missing := s.find(s.text, ".minlexr", ".binlexr.idx", ".minphr", ".binphr.idx")
	if err != nil && missing == nil {
		return "", s.errorf("%s is a binary table", binary)
	}
	return path, err
}

// lmFile is a language model's file, with what its start tells.
type lmFile struct {
	path string
	lm.Description
}

func (s setting) findLM() (lmFile, error) {
	path, err := s.find(s.text)
	if err != nil {
		return lmFile{}, err
	}
	described, err := lm.Describe(path)
	if err != nil {
		return lmFile{}, s.errorf("%w", err)
	}
	return lmFile{path, described}, nil
}

// checkOrder refuses an order that would make the other decoder use less than the whole file.
func (s setting) checkOrder(file lmFile, text string) error {
	if text == "" {
		return nil
	}
	order, err := s.integer(text, 1)
	if err == nil && order < file.Order {
		return s.unsupported(fmt.Sprintf("an order of %d for %s, which has order %d,", order, file.path, file.Order), "raise the order, or give a model of the lower one")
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
			return false, lines.Errorf("in a glue grammar, such a rule for another label than the goal %s is not supported; move it to an ordinary grammar", table.Goal)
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
