package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// step is a shell script that runs at most once for each size. jobs.toml explains the fields.
type step struct {
	Name, About, Run string
	Needs, Against   []string
	Size, Fixed      int
	Unit, Program    string
}

func (s *step) isInstalled() bool {
	_, err := exec.LookPath(s.Program)
	return s.Program == "" || err == nil
}

type steps []*step

func parseSteps(text []byte) (steps, error) {
	var file struct{ Step steps }
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&file); err != nil {
		return nil, err
	}
	all := file.Step
	for i, s := range all {
		if all.named(s.Name) != s {
			return nil, fmt.Errorf("two steps are named %s", s.Name)
		}
		for _, name := range slices.Concat(s.Needs, s.Against) {
			if all[:i].named(name) == nil {
				return nil, fmt.Errorf("the step %s names %s, which does not come before it", s.Name, name)
			}
		}
	}
	return all, nil
}

func (all steps) named(name string) *step {
	if at := slices.IndexFunc(all, func(s *step) bool { return s.Name == name }); at >= 0 {
		return all[at]
	}
	return nil
}

// rows returns the rows whose names match any of the patterns, or with none all that can run.
func (all steps) rows(patterns []string, haveModel bool) (steps, error) {
	rows := slices.DeleteFunc(slices.Clone(all), func(s *step) bool {
		return s.Size == 0 || !haveModel && strings.Contains(s.Run, "$MODEL")
	})
	if len(patterns) == 0 {
		return rows, nil
	}
	chosen := map[*step]bool{}
	for _, pattern := range patterns {
		var others []string
		for _, row := range rows {
			if matches, _ := path.Match(pattern, row.Name); matches {
				chosen[row] = true
			} else {
				others = append(others, row.Name)
			}
		}
		if len(others) == len(rows) {
			return nil, fmt.Errorf("no row matches %q; the rows are %s", pattern, strings.Join(others, " "))
		}
	}
	return slices.DeleteFunc(rows, func(s *step) bool { return !chosen[s] }), nil
}
