package compat

import (
	"errors"
	"slices"
	"strings"
)

// mosesINI is the sections of a moses.ini, which are also Moses's flags. It
// notes which sections were read, so that the rest can be refused.
type mosesINI struct {
	path     string
	sections []*section
	obstacles
}

type section struct {
	setting // its header, with the name as text
	values  []setting
	read    bool
}

func newMosesINI(path string, lines []setting) (*mosesINI, error) {
	ini := &mosesINI{path: path}
	var current *section
	for _, s := range lines {
		switch name, closed := strings.CutSuffix(s.text[1:], "]"); {
		case s.text[0] == '[' && closed:
			current = ini.open(s.with(longName(strings.TrimSpace(name))))
		case s.text[0] == '[' || current == nil:
			return nil, s.errorf("expected a [section] on a line of its own, not %.60q", s.text)
		default:
			current.values = append(current.values, s)
		}
	}
	// Moses knows a section of the file only by its values.
	ini.sections = slices.DeleteFunc(ini.sections, func(s *section) bool { return len(s.values) == 0 && !isDropped(s.text) })
	return ini, nil
}

// parseMosesFlags reads Moses's command line, and the moses.ini that it names.
func parseMosesFlags(arguments []string) (*mosesINI, error) {
	var flags mosesINI
	var current *section
	for _, argument := range arguments {
		switch {
		case isFlag(argument):
			name, value, hasValue := strings.Cut(strings.TrimLeft(argument, "-"), "=")
			current = flags.open(setting{text: longName(name)})
			if current.values = nil; hasValue {
				current.values = []setting{{text: value}}
			}
		case current == nil:
			return nil, setting{}.errorf("%.60q follows no flag", argument)
		default:
			current.values = append(current.values, setting{text: argument})
		}
	}
	config := flags.values("config")
	if len(config) != 1 {
		return nil, errors.New("-f needs the name of one moses.ini")
	}
	lines, err := readSettings(config[0].text)
	if err != nil {
		return nil, err
	}
	ini, err := newMosesINI(config[0].text, lines)
	if err != nil {
		return nil, err
	}
	for _, flag := range flags.sections {
		// As in Moses, a flag's values replace only as many of the section's.
		s := ini.open(flag.setting)
		if flag.read || len(flag.values) == 0 {
			s.values = nil
		}
		s.setting, s.read, s.values = flag.setting, flag.read, append(flag.values, s.values[min(len(flag.values), len(s.values)):]...)
	}
	return ini, nil
}

func (ini *mosesINI) find(name string) *section {
	if at := slices.IndexFunc(ini.sections, func(s *section) bool { return s.text == name }); at >= 0 {
		return ini.sections[at]
	}
	return nil
}

func (ini *mosesINI) open(header setting) *section {
	if ini.find(header.text) == nil {
		ini.sections = append(ini.sections, &section{setting: header})
	}
	return ini.find(header.text)
}

func (ini *mosesINI) values(name string) []setting {
	s := ini.find(name)
	if s == nil {
		return nil
	}
	s.read = true
	return s.values
}

// value returns the first value of a section, or preset.
func (ini *mosesINI) value(name, preset string) setting {
	if values := ini.values(name); len(values) > 0 {
		return values[0]
	}
	if s := ini.find(name); s != nil {
		ini.fail(s.errorf("-%s needs a value", name))
	}
	return setting{text: preset, file: ini.path, line: 1}
}

func (ini *mosesINI) integer(s setting, least int) int {
	value, err := s.integer(s.text, least)
	ini.fail(err)
	return value
}

// integerAt returns the number at a place in a section, or preset.
func (ini *mosesINI) integerAt(name string, place, preset int) int {
	if values := ini.values(name); place < len(values) {
		return ini.integer(values[place], 0)
	}
	return preset
}

func (ini *mosesINI) truth(s setting) bool {
	text := strings.ToLower(s.text)
	if !isOneOf(text, "1 true yes y 0 false no n") {
		ini.fail(s.errorf("%.40q is neither true nor false", s.text))
	}
	return isOneOf(text, "1 true yes y")
}

func (ini *mosesINI) isOn(name string) bool {
	if values := ini.values(name); len(values) > 0 {
		return ini.truth(values[0])
	}
	return ini.find(name) != nil
}

// refuseUnread returns the sections that were not read and may be ignored, and refuses any other.
func (ini *mosesINI) refuseUnread(alsoIgnored string) (ignored []string) {
	for _, s := range ini.sections {
		switch {
		case s.read, isOneOf(s.text, mosesSwitches) && !ini.isOn(s.text):
		case isDropped(s.text) || isOneOf(s.text, mosesPhraseBased) || isOneOf(s.text, alsoIgnored):
			ignored = append(ignored, s.text)
		default:
			ini.fail(s.unsupported("Moses's setting "+s.text, remedyFor(s.text)))
		}
	}
	return ignored
}
