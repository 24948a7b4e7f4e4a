package compat

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// setting is a line of a configuration, or a value on the command line, which has no file.
type setting struct {
	text, file string
	line       int
}

// readSettings returns the lines of a file that hold more than a comment.
func readSettings(path string) ([]setting, error) {
	lines, err := textio.ReadLines(path)
	var settings []setting
	for i, line := range lines {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line != "" {
			settings = append(settings, setting{line, path, i + 1})
		}
	}
	return settings, err
}

func (s setting) errorf(format string, args ...any) error {
	if s.file == "" {
		return fmt.Errorf("on the command line: "+format, args...)
	}
	return &textio.Error{File: s.file, Line: s.line, Cause: fmt.Errorf(format, args...)}
}

func (s setting) with(text string) setting {
	s.text = text
	return s
}

func (s setting) keyValue() (key, value string) {
	key, value, _ = strings.Cut(s.text, "=")
	return strings.TrimSpace(key), strings.TrimSpace(value)
}

func (s setting) number(text string) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(math.Abs(value) <= math.MaxFloat32) {
		return 0, s.errorf("%.40q is not a finite number", text)
	}
	return value, nil
}

func (s setting) integer(text string, least int) (int, error) {
	value, err := strconv.ParseInt(text, 10, 32)
	if err != nil || int(value) < least {
		return 0, s.errorf("%.40q is not a whole number of at least %d", text, least)
	}
	return int(value), nil
}

// isOneOf reports whether word is in a list that blanks separate.
func isOneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// find returns the file that the setting names: from the folder of its
// configuration, or else from the current one. It tries each of the endings too.
func (s setting) find(name string, endings ...string) (string, error) {
	if name == "" {
		return "", s.errorf("the path of a file is missing")
	}
	places := []string{name}
	if folder := filepath.Dir(s.file); !filepath.IsAbs(name) && folder != "." {
		places = []string{filepath.Join(folder, name), name}
	}
	for _, place := range places {
		for _, ending := range append([]string{""}, endings...) {
			if _, err := os.Stat(place + ending); err == nil {
				return place + ending, nil
			}
		}
	}
	return "", s.errorf("there is no file %s", strings.Join(places, " or "))
}

// readPairs returns the lines of a file that are not blank. A # is a label there, not a comment.
func readPairs(path string) ([]setting, error) {
	lines, err := textio.ReadLines(path)
	pairs := []setting{}
	for i, line := range lines {
		if strings.TrimSpace(line) != "" {
			pairs = append(pairs, setting{line, path, i + 1})
		}
	}
	return pairs, err
}

// isFlag tells a flag from a value, which may be a negative number or a lone dash.
func isFlag(argument string) bool {
	return len(argument) > 1 && argument[0] == '-' && !strings.Contains("0123456789.", argument[1:2])
}
