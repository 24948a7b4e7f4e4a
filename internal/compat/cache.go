package compat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/atomicfile"
	"github.com/stele-mt/stele/internal/filehash"
	"github.com/stele-mt/stele/model"
)

// maxIdle is how long an entry that nothing opens stays in the cache.
const maxIdle = 30 * 24 * time.Hour

// OpenCached opens the system from a folder of compiled ones. If it is not there
// yet, it calls compiling with its place and compiles it.
//
// An entry is named by the paths of the tables and LMs and how they are read, and
// then by their content. Weights and search settings are no part of it, so tuning
// compiles only once. A new entry evicts those with the same paths, and idle ones.
func (s *System) OpenCached(ctx context.Context, cache string, options compile.Options, compiling func(dir string)) (*stele.Model, error) {
	key, err := s.key()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(cache, key)
	if _, err := os.Stat(dir); err != nil {
		compiling(dir)
		if err := s.compileAs(ctx, cache, key, options); err != nil {
			return nil, err
		}
	}
	_ = os.Chtimes(dir, time.Time{}, time.Now()) // the cache may be read-only
	var m *stele.Model
	err = model.Read(dir, func(compiled model.Config, _ model.Weights) (err error) {
		m, err = s.open(dir, compiled)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%w; remove %s to have it compiled again", err, dir)
	}
	return m, nil
}

// compileAs lets any number of processes compile the same entry at once: the first to finish supplies it.
func (s *System) compileAs(ctx context.Context, cache, key string, options compile.Options) error {
	if err := os.MkdirAll(cache, 0o777); err != nil {
		return err
	}
	scratch, err := atomicfile.CreateFolder(cache)
	if err != nil {
		return err
	}
	defer scratch.Discard()
	compiled, entry := filepath.Join(scratch.Name(), key), filepath.Join(cache, key)
	if err := s.Compile(ctx, compiled, options); err != nil {
		return err
	}
	if now, err := s.key(); err != nil || now != key {
		return errors.Join(errors.New("a table or language model changed while it was compiled"), err)
	}
	err = os.Rename(compiled, entry)
	if _, missing := os.Stat(entry); missing != nil {
		return err
	}
	evict(cache, key, scratch.Name())
	return nil
}

// evict moves the entries that the one called key displaces into the folder trash.
// An entry thus goes whole or, as while Windows has it mapped, not at all.
func evict(cache, key, trash string) {
	isKey := regexp.MustCompile(`^[0-9a-f]{16}-[0-9a-f]{16}$`).MatchString
	paths, _, _ := strings.Cut(key, "-")
	entries, _ := os.ReadDir(cache) // what stays goes the next time
	for _, entry := range entries {
		name := entry.Name()
		info, err := entry.Info()
		if err == nil && isKey(name) && name != key && (strings.HasPrefix(name, paths) || time.Since(info.ModTime()) > maxIdle) {
			_ = os.Rename(filepath.Join(cache, name), filepath.Join(trash, name))
		}
	}
}

// open takes the files of a compiled entry, and all else from the system.
func (s *System) open(dir string, compiled model.Config) (*stele.Model, error) {
	config, err := s.Sources.Describe(s.Config)
	if err != nil {
		return nil, err
	}
	if len(compiled.Grammars) != len(config.Grammars) || len(compiled.LMs) != len(config.LMs) || len(compiled.OperationModels()) != len(config.OperationModels()) {
		return nil, errors.New("the cached model was edited")
	}
	for i := range config.Grammars {
		config.Grammars[i].File = compiled.Grammars[i].File
	}
	for i := range config.LMs {
		config.LMs[i].File = compiled.LMs[i].File
	}
	for i, m := range compiled.OperationModels() {
		config.Phrases.Operations[i].File = m.File
	}
	return stele.OpenFiles(dir, config, s.Sources.Weights)
}

func (s *System) key() (string, error) {
	paths, content := xxhash.New(), xxhash.New()
	if build, ok := debug.ReadBuildInfo(); ok { // another release may compile otherwise
		_, _ = content.WriteString(build.Main.Version)
	}
	var failure error
	read := func(path *string) {
		hash, hashErr := filehash.Sum(*path)
		absolute, pathErr := filepath.Abs(*path)
		_, _ = fmt.Fprintln(content, hash)
		*path, failure = absolute, errors.Join(failure, hashErr, pathErr)
	}
	tables, lms := slices.Clone(s.Sources.Tables), slices.Concat(s.Sources.LMs, s.Sources.Operations)
	for i := range tables {
		t := &tables[i]
		t.MaxSpan, t.MaxGoalSpan, t.Backoff, t.TableLimit, t.Reorderings = 0, 0, 0, nil, slices.Clone(t.Reorderings)
		read(&t.Path)
		for k := range t.Reorderings {
			read(&t.Reorderings[k].Path)
		}
	}
	for i := range lms {
		read(&lms[i])
	}
	err := json.NewEncoder(paths).Encode(struct {
		Tables     []compile.Table
		LMs        []string
		Operations int `json:",omitempty"`
		Factors    *model.Factors
	}{tables, lms, len(s.Sources.Operations), s.Config.Factors})
	return fmt.Sprintf("%016x-%016x", paths.Sum64(), content.Sum64()), errors.Join(failure, err)
}
