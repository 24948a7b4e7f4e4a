package importer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/atomicfile"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/score"
)

// OpenCached opens the system from a folder of compiled ones. If it is not there
// yet, it calls compiling with its place and compiles it.
//
// An entry is named by the content of the tables and LMs and by how they are read.
// Weights and search settings are no part of it, so tuning compiles only once.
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
	if _, missing := os.Stat(entry); missing == nil {
		return nil
	}
	return err
}

// open takes the files of a compiled entry, and all else from the system.
func (s *System) open(dir string, compiled model.Config) (*stele.Model, error) {
	config, err := s.Sources.Describe(s.Config)
	if err != nil {
		return nil, err
	}
	if len(compiled.Grammars) != len(config.Grammars) || len(compiled.LMs) != len(config.LMs) {
		return nil, errors.New("the cached model was edited")
	}
	for i := range config.Grammars {
		config.Grammars[i].File = compiled.Grammars[i].File
	}
	for i := range config.LMs {
		config.LMs[i].File = compiled.LMs[i].File
	}
	system, err := score.Open(dir, config)
	if err != nil {
		return nil, err
	}
	m, err := stele.FromSystem(system, s.Sources.Weights)
	if err != nil {
		return nil, errors.Join(err, system.Close())
	}
	return m, nil
}

func (s *System) key() (string, error) {
	var failure error
	digest := func(path *string) {
		var err error
		*path, err = digestOf(*path)
		failure = errors.Join(failure, err)
	}
	tables, lms := slices.Clone(s.Sources.Tables), slices.Clone(s.Sources.LMs)
	for i := range tables {
		t := &tables[i]
		t.MaxSpan, t.MaxGoalSpan, t.Backoff, t.TableLimit, t.Reorderings = 0, 0, 0, nil, slices.Clone(t.Reorderings)
		digest(&t.Path)
		for k := range t.Reorderings {
			digest(&t.Reorderings[k].Path)
		}
	}
	for i := range lms {
		digest(&lms[i])
	}
	hash := xxhash.New()
	if build, ok := debug.ReadBuildInfo(); ok { // another release may compile otherwise
		_, _ = hash.WriteString(build.Main.Version)
	}
	err := json.NewEncoder(hash).Encode(struct {
		Tables  []compile.Table
		LMs     []string
		Factors *model.Factors
	}{tables, lms, s.Config.Factors})
	return fmt.Sprintf("%016x", hash.Sum64()), errors.Join(failure, err)
}

func digestOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	hash := xxhash.New()
	size, err := io.Copy(hash, file)
	return fmt.Sprint(size, hash.Sum64()), err
}
