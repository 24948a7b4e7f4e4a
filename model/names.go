package model

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/atomicfile"
)

// WorkDir is the folder, inside a model's, that holds the stages of training until it ends.
const WorkDir = "stele-work"

// LearntDir is the folder, inside a model's, that holds the pairs that it has learnt. No commit touches it.
const LearntDir = "learnt"

// keptInfix is in the names of the copies that keep makes, as in weights.kept-1.
const keptInfix = ".kept-"

// FileName returns the name of a file of the given kind with the given hash.
// A commit removes such a file unless the new model uses it, and leaves files with other names alone.
func FileName(kind string, hash uint64) string { return fmt.Sprintf("%s-%016x.stele", kind, hash) }

// IsFileName reports whether a name is one that FileName gives.
func IsFileName(name string) bool {
	stem, ok := strings.CutSuffix(name, ".stele")
	return ok && regexp.MustCompile(`^[a-z]+-[0-9a-f]{16}$`).MatchString(stem)
}

func isTemporary(name string) bool { return strings.HasPrefix(name, atomicfile.TempPrefix) }

// isClutter reports whether a file is one that file managers, NFS and version control put in an otherwise empty folder.
func isClutter(name string) bool {
	known := []string{".ds_store", ".localized", "icon\r", "thumbs.db", "ehthumbs.db", "desktop.ini", ".directory", "@eadir",
		".gitkeep", ".keep", ".gitignore", ".ipynb_checkpoints", "lost+found"}
	return slices.Contains(known, strings.ToLower(name)) || strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".nfs")
}

// contents says what kinds of entry a folder has, beside clutter and what a draft leaves.
type contents struct{ config, binaries, others bool }

func contentsOf(dir string) (c contents, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == ConfigFile:
			c.config = true
		case IsFileName(name):
			c.binaries = true
		case name != WorkDir && name != LearntDir && name != atomicfile.LockFile && !isTemporary(name) && !isClutter(name):
			c.others = true
		}
	}
	return c, err
}

func (c contents) isModel() bool { return c.config && c.binaries }

// Exists reports whether the folder dir holds a model, sound or not.
func Exists(dir string) bool {
	c, _ := contentsOf(dir) // a folder that cannot be read holds none
	return c.isModel()
}

// CheckOutput returns an error if writing the file at path would replace a part of any model.
func CheckOutput(path string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path // it does not exist yet
	}
	dir, name := filepath.Split(target)
	dir += "."
	// Some file systems ignore case. The files of stages count too, since models hold links to them.
	name = strings.ToLower(name)
	folder, _ := filepath.Abs(dir) // if that fails, so will the write
	isLearnt := strings.EqualFold(filepath.Base(folder), LearntDir) && Exists(filepath.Dir(folder))
	if IsFileName(name) || isLearnt || Exists(dir) && isPartOf(dir, name) {
		return fmt.Errorf("%s belongs to a model: name another file to write", path)
	}
	return nil
}

// isPartOf reports whether the model in dir has a use for a name in lower case.
func isPartOf(dir, name string) bool {
	config, _ := readConfig(filepath.Join(dir, ConfigFile)) // a damaged model still has the fixed names
	name, _, _ = strings.Cut(name, keptInfix)
	parts := append(config.Files(), ConfigFile, WeightsFile, WorkDir, LearntDir, atomicfile.LockFile)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, name) })
}
