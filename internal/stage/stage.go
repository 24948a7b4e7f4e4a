// Package stage keeps the results of long steps, so that none is done twice.
//
// A store is one flat folder. Its files are named by their content, as in a
// model, so a name can stand for a file among the inputs of a later stage. A
// stage's record is named by a hash of its inputs and is written last, so a
// stage is either finished or absent. Several processes may share a store.
package stage

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stele-mt/stele/internal/cputime"
	"github.com/stele-mt/stele/internal/filehash"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

// Store is a folder of finished stages, for one goroutine at a time.
type Store struct {
	// Dir holds the files. A model.Config that names them opens from it.
	Dir    string
	hashes map[string]uint64 // by path, of the files read so far
}

// At returns the store in dir, which it does not create.
func At(dir string) *Store { return &Store{Dir: dir, hashes: map[string]uint64{}} }

// Open returns the store in dir, which it creates if need be.
func Open(dir string) (*Store, error) { return At(dir), os.MkdirAll(dir, 0o777) }

// Path returns the path of one of the store's files.
func (s *Store) Path(name string) string { return filepath.Join(s.Dir, name) }

// Draft returns what adds files to the store. It is never committed.
func (s *Store) Draft() *model.Draft { return &model.Draft{Dir: s.Dir} }

// Write adds a file, and returns its name. kind is in lower-case letters.
func (s *Store) Write(kind string, write func(*bufio.Writer) error) (string, error) {
	return s.Draft().Add(kind, func(w io.Writer) error { return textio.Buffered(w, write) })
}

// WriteLines adds a text file, and returns its name.
func (s *Store) WriteLines(kind string, lines []string) (string, error) {
	return s.Write(kind, func(w *bufio.Writer) error {
		for _, line := range lines {
			w.WriteString(line)
			w.WriteByte('\n')
		}
		return nil
	})
}

// ReadLines returns the lines of a file that WriteLines wrote, exactly.
func (s *Store) ReadLines(name string) ([]string, error) {
	data, err := os.ReadFile(s.Path(name))
	lines := strings.Split(string(data), "\n")
	return lines[:len(lines)-1], err
}

// Fingerprints returns what stands for outside files among a stage's inputs: a
// hash of the content of each, or "" for an empty path.
func (s *Store) Fingerprints(paths ...string) ([]string, error) {
	prints := make([]string, len(paths))
	for i, path := range paths {
		if path == "" {
			continue
		}
		hash, err := s.hash(path)
		if err != nil {
			return nil, err
		}
		prints[i] = fmt.Sprintf("%016x", hash)
	}
	return prints, nil
}

func (s *Store) hash(path string) (uint64, error) {
	if hash, ok := s.hashes[path]; ok {
		return hash, nil
	}
	hash, err := filehash.Sum(path)
	if err == nil {
		s.hashes[path] = hash
	}
	return hash, err
}

// Cost is what a stage took when it ran.
type Cost struct {
	Wall, CPU time.Duration
	Reused    bool `json:"-"` // it ran earlier
}

// Measure returns the cost of work.
func Measure(work func() error) (Cost, error) {
	start, cpu := time.Now(), cputime.Used()
	err := work()
	return Cost{Wall: time.Since(start), CPU: cputime.Used() - cpu}, err
}

type record[Result any] struct {
	Result Result
	Cost   Cost
}

// Find returns the result of a finished stage whose files are all intact.
func Find[Result any](s *Store, key Key) (result Result, cost Cost, found bool) {
	var saved record[Result]
	data, err := os.ReadFile(s.Path(key.record()))
	if err != nil || json.Unmarshal(data, &saved) != nil {
		return result, cost, false
	}
	for _, name := range filesIn(data) {
		if !s.IsIntact(name) {
			return result, cost, false
		}
	}
	saved.Cost.Reused = true
	return saved.Result, saved.Cost, true
}

// Do returns what Find does, or else runs work and keeps its result. That must
// survive JSON, and hold the name of every file that the stage adds.
func Do[Result any](s *Store, key Key, work func() (Result, error)) (Result, Cost, error) {
	result, cost, found := Find[Result](s, key)
	if found {
		return result, cost, nil
	}
	cost, err := Measure(func() (err error) {
		result, err = work()
		return err
	})
	if err != nil {
		return result, cost, err
	}
	return result, cost, Save(s, key, result, cost)
}

// Save keeps a stage's result, in place of any earlier one.
func Save[Result any](s *Store, key Key, result Result, cost Cost) error {
	data, err := json.MarshalIndent(record[Result]{result, cost}, "", " ")
	if err != nil {
		return err
	}
	return textio.WriteBytes(s.Path(key.record()), data)
}

// IsIntact reports whether a file has the content that its name stands for.
func (s *Store) IsIntact(name string) bool {
	kind, _, _ := strings.Cut(name, "-")
	hash, err := s.hash(s.Path(name))
	if err != nil || model.FileName(kind, hash) != name {
		delete(s.hashes, s.Path(name))
		return false
	}
	return true
}

// filesIn returns the strings of a JSON record that name files.
func filesIn(record []byte) []string {
	return slices.DeleteFunc(strings.Split(string(record), `"`), func(text string) bool { return !model.IsFileName(text) })
}
