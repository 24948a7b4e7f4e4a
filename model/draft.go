package model

import (
	"cmp"
	"crypto/rand"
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

// IsFileName reports whether a name is one that FileName gives.
func IsFileName(name string) bool {
	stem, ok := strings.CutSuffix(name, ".stele")
	return ok && regexp.MustCompile(`^[a-z]+-[0-9a-f]{16}$`).MatchString(stem)
}

func isTemporary(name string) bool { return strings.HasPrefix(name, atomicfile.TempPrefix) }

// FileName returns the name of a file of the given kind with the given hash.
func FileName(kind string, hash uint64) string { return fmt.Sprintf("%s-%016x.stele", kind, hash) }

// Draft is a model being written. Until Commit, its folder still holds the
// previous model, if there was one.
type Draft struct {
	Dir     string
	folder  *atomicfile.Folder // nil unless the draft comes from Begin
	created bool
	added   []string // files that the folder did not have before
}

// Begin starts a model in dir, which must be a model, empty or absent, and have
// no other draft: each would remove the other's files. Defer the draft's Discard.
func Begin(dir string) (*Draft, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, and a model is a folder; choose a new or empty one", dir)
	}
	entries, err := os.ReadDir(dir)
	d := &Draft{Dir: dir, created: errors.Is(err, os.ErrNotExist)}
	if d.created {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return nil, err
	}
	if !isReplaceable(entries) {
		return nil, fmt.Errorf("%s holds other files and is not a model; choose a new or empty folder", dir)
	}
	if d.folder, err = atomicfile.Lock(dir); err != nil {
		return nil, err
	}
	return d, nil
}

// isReplaceable reports whether a folder holds a model, or else only what a draft leaves.
func isReplaceable(entries []os.DirEntry) bool {
	var hasConfig, hasBinaries, hasOthers bool
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == ConfigFile:
			hasConfig = true
		case IsFileName(name):
			hasBinaries = true
		case name != WorkDir && !isTemporary(name):
			hasOthers = true
		}
	}
	return hasConfig && hasBinaries || !hasConfig && !hasOthers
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
	config, err := withFormat(config, weights)
	if err != nil {
		return err
	}
	text, err := config.text()
	if err != nil {
		return err
	}
	staged := config.Format.StagedWeights
	if err := d.AddNamed(staged, content(weights.Text())); err != nil {
		return err
	}
	d.sync()
	if err := d.AddNamed(ConfigFile, content(text)); err != nil {
		return err
	}
	d.added, d.created = nil, false
	if err := os.Rename(filepath.Join(d.Dir, staged), filepath.Join(d.Dir, WeightsFile)); err != nil {
		return err
	}
	return d.removeAllBut(append(config.Files(), keep...))
}

// withFormat names the staged weights by the whole model. If the weights alone
// named them, a previous model that began with the same ones would take them back.
func withFormat(config Config, weights Weights) (Config, error) {
	config.Format = Format{Version: Version}
	text, err := config.text()
	config.Format.StagedWeights = FileName("weights", xxhash.Sum64(append(text, weights.Text()...)))
	return config, cmp.Or(err, config.validate())
}

// sync keeps a power cut from undoing the renames so far but not later ones, on systems that allow it.
func (d *Draft) sync() { _ = d.folder.Sync() }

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
	d.sync()
	entries, err := os.ReadDir(d.Dir)
	for _, entry := range entries {
		if name := entry.Name(); (IsFileName(name) || isTemporary(name)) && !slices.Contains(keep, name) {
			// Windows refuses while a decoder maps the file; the next commit tries again.
			_ = os.Remove(filepath.Join(d.Dir, name))
		}
	}
	return err
}

// Discard removes what an uncommitted draft has written, and frees the folder.
func (d *Draft) Discard() {
	for _, path := range d.added {
		_ = os.Remove(path)
	}
	if d.folder != nil {
		d.folder.Unlock()
	}
	if d.created {
		_ = os.Remove(d.Dir)
	}
}

// AddLink adds a file of another folder whose name, from FileName, determines
// its content. The two share their storage where the file system allows it.
func (d *Draft) AddLink(dir, name string) error {
	from, to := filepath.Join(dir, name), filepath.Join(d.Dir, name)
	temporary := filepath.Join(d.Dir, atomicfile.TempPrefix+rand.Text())
	if os.Link(from, temporary) != nil {
		return d.AddNamed(name, copyOf(from))
	}
	// Renaming one link to a file over another does nothing, and leaves both.
	defer func() { _ = os.Remove(temporary) }()
	if _, err := os.Lstat(to); err != nil {
		d.added = append(d.added, to)
	}
	return os.Rename(temporary, to)
}
