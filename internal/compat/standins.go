package compat

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// FileKind says what a StandIn replaces. It is the name of the flag that gives one.
type FileKind string

// The kinds of file.
const (
	// LM is a language model or an operation sequence model.
	LM FileKind = "lm"
	// Rules is a table of rules or phrase pairs, or a reordering table.
	Rules FileKind = "rules"
)

// StandIn is a file to read in place of one that a configuration names.
type StandIn struct {
	Kind FileKind
	// Name, unless empty, is the feature or the configured path of the file to replace.
	Name string
	Path string
}

// ParseStandIn reads FILE or NAME=FILE.
func ParseStandIn(kind FileKind, argument string) StandIn {
	name, path, hasName := strings.Cut(argument, "=")
	if _, err := os.Stat(argument); err == nil || !hasName {
		return StandIn{Kind: kind, Path: argument}
	}
	return StandIn{kind, name, path}
}

// namedFile is a table or a language model that a configuration names.
type namedFile struct {
	kind    FileKind
	feature string
	path    setting
	// secondary files come after the others of their kind: reordering tables, operation models and cdec's glue.
	secondary  bool
	unreadable bool
}

// files lists the files of a configuration as a reader comes to them. A first reading
// finds which are unreadable. Stand-ins are then assigned, and a second reading uses them.
type files struct {
	named    []namedFile
	standIns map[int]string // by place in named
}

// locate calls check with the path of the file's stand-in, or else with its own.
func (f *files) locate(file namedFile, check func(path setting, isStandIn bool) error) error {
	path, isStandIn := f.standIns[len(f.named)]
	f.named = append(f.named, file)
	if isStandIn {
		return check(setting{text: path}, true)
	}
	err := check(file.path, false)
	if err != nil {
		f.named[len(f.named)-1].unreadable = true
		what := map[FileKind]string{LM: "an ARPA or KenLM file", Rules: "the text table"}[file.kind]
		err = fmt.Errorf("%w; give stele import %s as --%s %s=FILE", err, what, file.kind, file.name())
	}
	return err
}

func (f *namedFile) name() string {
	if f.feature == "" {
		return f.path.text
	}
	return f.feature
}

// table returns the path of a text table.
func (f *files) table(file namedFile) (found string, err error) {
	file.kind = Rules
	err = f.locate(file, func(path setting, _ bool) (err error) {
		found, err = path.findTable()
		return err
	})
	return found, err
}

// languageModel returns what the start of a language model's file tells.
func (f *files) languageModel(file namedFile) (found lmFile, err error) {
	file.kind = LM
	err = f.locate(file, func(path setting, _ bool) (err error) {
		found, err = path.findLM()
		return err
	})
	return found, err
}

// assign gives each stand-in its file, and says which for the user.
func (f *files) assign(standIns []StandIn) (notes []string, err error) {
	f.standIns = map[int]string{}
	for _, kind := range []FileKind{Rules, LM} {
		if err := f.assignKind(kind, standIns); err != nil {
			return nil, err
		}
	}
	for place, file := range f.named {
		if path, ok := f.standIns[place]; ok {
			notes = append(notes, fmt.Sprintf("%s stands in for %s", path, file.path.text))
		}
	}
	return notes, nil
}

// assignKind gives the stand-ins without a name to the unreadable files in order. If
// there are none of those, or there is a stand-in for every file, all files count.
func (f *files) assignKind(kind FileKind, standIns []StandIn) error {
	var free []int
	var names, unnamed []string
	for _, secondary := range []bool{false, true} {
		for place, file := range f.named {
			if file.kind == kind && file.secondary == secondary {
				free, names = append(free, place), append(names, file.name())
			}
		}
	}
	for _, s := range standIns {
		at := slices.IndexFunc(free, func(place int) bool { return s.Name == f.named[place].feature || s.Name == f.named[place].path.text })
		switch {
		case s.Kind != kind:
		case s.Name == "":
			unnamed = append(unnamed, s.Path)
		case at < 0:
			return fmt.Errorf("--%s %s=%s replaces nothing; give each of these at most once: %q", kind, s.Name, s.Path, names)
		default:
			f.standIns[free[at]] = s.Path
			free = slices.Delete(free, at, at+1)
		}
	}
	unreadable := slices.DeleteFunc(slices.Clone(free), func(place int) bool { return !f.named[place].unreadable })
	if len(unreadable) > 0 && len(unnamed) < len(free) {
		free = unreadable
	}
	if len(unnamed) > len(free) {
		return fmt.Errorf("--%s is given more files than it has to replace; write NAME=FILE, with one of these names: %q", kind, names)
	}
	for i, path := range unnamed {
		f.standIns[free[i]] = path
	}
	return nil
}
