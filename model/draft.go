package model

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/internal/atomicfile"
)

// WorkDir is the folder, inside a model's, that training keeps its stages in.
const WorkDir = "stele-work"

// isOurs reports whether a name is one that only a Draft gives to a file.
func isOurs(name string) bool {
	hashed, _ := regexp.MatchString(`^[a-z]+-[0-9a-f]{16}\.stele$`, name)
	return hashed || strings.HasPrefix(name, atomicfile.TempPrefix)
}

// FileName returns the name of a file of the given kind with the given hash.
func FileName(kind string, hash uint64) string { return fmt.Sprintf("%s-%016x.stele", kind, hash) }

// Draft is a model being written. Until Commit, its folder still holds the
// previous model, if there was one.
type Draft struct {
	Dir     string
	created bool
	added   []string // files that the folder did not have before
}

// Begin starts a model in dir, which must be a model, empty or absent. Defer
// the draft's Discard.
func Begin(dir string) (*Draft, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return &Draft{Dir: dir, created: true}, os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return nil, err
	}
	var hasConfig, hasOurs, hasOthers bool
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == ConfigFile:
			hasConfig = true
		case isOurs(name):
			hasOurs = true
		case name != WorkDir:
			hasOthers = true
		}
	}
	if (hasConfig || hasOthers) && (!hasConfig || !hasOurs) {
		return nil, fmt.Errorf("%s holds other files and is not a model; choose a new or empty folder", dir)
	}
	return &Draft{Dir: dir}, nil
}

// Add writes a file named by its kind and content, and returns that name.
func (d *Draft) Add(kind string, write func(io.Writer) error) (string, error) {
	digest := xxhash.New()
	var name string
	err := d.store(func(w io.Writer) error { return write(io.MultiWriter(w, digest)) }, func() string {
		name = FileName(kind, digest.Sum64())
		return name
	})
	return name, err
}

// AddCopy is Add for the content of the file at path.
func (d *Draft) AddCopy(kind, path string) (string, error) {
	return d.Add(kind, copyOf(path))
}

func copyOf(path string) func(io.Writer) error {
	return func(w io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		_, err = io.CopyBuffer(w, struct{ io.Reader }{file}, make([]byte, 2<<20))
		return err
	}
}

// AddNamed writes a file whose name, from FileName, determines its content.
func (d *Draft) AddNamed(name string, write func(io.Writer) error) error {
	return d.store(write, func() string { return name })
}

func (d *Draft) store(write func(io.Writer) error, name func() string) error {
	file, err := atomicfile.Create(d.Dir)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := write(file); err != nil {
		return err
	}
	path := filepath.Join(d.Dir, name())
	if _, err := os.Lstat(path); err != nil {
		d.added = append(d.added, path)
	}
	return file.Commit(path)
}

func content(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Commit makes the folder hold the given model, and removes the binary files
// that neither config nor keep names.
//
// Renaming model.toml is the one step that changes the model. It names a staged
// copy of the weights, which counts until it is renamed in its turn.
func (d *Draft) Commit(config Config, weights Weights, keep ...string) error {
	staged, err := d.Add("weights", content(weights.Text()))
	if err != nil {
		return err
	}
	config.Format = Format{StagedWeights: staged, Version: Version}
	if err := config.validate(); err != nil {
		return err
	}
	text, err := config.text()
	if err != nil {
		return err
	}
	if err := d.AddNamed(ConfigFile, content(text)); err != nil {
		return err
	}
	d.added, d.created = nil, false
	if err := os.Rename(filepath.Join(d.Dir, staged), filepath.Join(d.Dir, WeightsFile)); err != nil {
		return err
	}
	return d.removeAllBut(append(config.Files(), keep...))
}

// CommitWeights is Commit for a model that keeps its configuration, whose file
// it leaves as the user wrote it. With nil weights it leaves that file alone too.
func (d *Draft) CommitWeights(config Config, weights Weights, keep ...string) error {
	// Finish a commit that was interrupted, or its staged weights would still count.
	err := os.Rename(filepath.Join(d.Dir, config.Format.StagedWeights), filepath.Join(d.Dir, WeightsFile))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if weights != nil {
		if err := d.AddNamed(WeightsFile, content(weights.Text())); err != nil {
			return err
		}
	}
	d.added = nil
	return d.removeAllBut(append(config.Files(), keep...))
}

func (d *Draft) removeAllBut(keep []string) error {
	entries, err := os.ReadDir(d.Dir)
	for _, entry := range entries {
		if isOurs(entry.Name()) && !slices.Contains(keep, entry.Name()) {
			// Windows refuses while a decoder maps the file; the next commit tries again.
			_ = os.Remove(filepath.Join(d.Dir, entry.Name()))
		}
	}
	return err
}

// Discard removes what an uncommitted draft has written.
func (d *Draft) Discard() {
	for _, path := range d.added {
		_ = os.Remove(path)
	}
	if d.created {
		_ = os.Remove(d.Dir)
	}
}
