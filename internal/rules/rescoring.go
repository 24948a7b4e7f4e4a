package rules

import (
	"errors"
	"path/filepath"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/sequence"
	"github.com/stele-mt/stele/internal/swap"
	"github.com/stele-mt/stele/lm"
)

// openRescorers adds the features of the configuration's [rescoring] section.
func (m *Model) openRescorers() error {
	config := &m.Config.Rescoring
	var source, target *sequence.Classes
	var err error
	if config.SourceClasses != "" {
		source = openFile(m, sequence.OpenClasses, config.SourceClasses, &err)
	}
	if config.TargetClasses != "" {
		target = openFile(m, sequence.OpenClasses, config.TargetClasses, &err)
	}
	if c := config.ClassLM; c != nil {
		m.features = append(m.features, feature.NewClassLM(c, openFile(m, lm.Open, c.File, &err), target))
	}
	if c := config.ClassOperations; c != nil {
		m.features = append(m.features, feature.NewClassOperations(c, openFile(m, lm.Open, c.File, &err), source, target))
	}
	if c := config.WordOperations; c != nil {
		m.features = append(m.features, feature.NewWordOperations(c, openFile(m, lm.Open, c.File, &err)))
	}
	if c := config.Orientation; c != nil {
		m.features = append(m.features, feature.NewOrientation(c, openFile(m, swap.Open, c.File, &err), source))
	}
	return err
}

// openFile opens one of the model's files, which is then checked and closed with the rest. It adds any failure to failures.
func openFile[File mappedFile](m *Model, open func(path string) (File, error), name string, failures *error) File {
	file, err := open(filepath.Join(m.Dir, name))
	if err == nil {
		m.files = append(m.files, file)
	}
	*failures = errors.Join(*failures, err)
	return file
}
