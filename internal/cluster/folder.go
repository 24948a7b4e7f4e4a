package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/internal/filehash"
	"github.com/stele-mt/stele/internal/textio"
)

// Inputs holds the hashes of the files that shards read, by path. A missing file has 0.
type Inputs map[string]uint64

// Fingerprint returns the files as they are now. It skips empty paths.
func Fingerprint(paths ...string) (Inputs, error) {
	inputs := Inputs{}
	for _, path := range paths {
		if _, seen := inputs[path]; seen || path == "" {
			continue
		}
		hash, err := filehash.Sum(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		inputs[path] = hash
	}
	return inputs, nil
}

func (inputs Inputs) check() error {
	paths := slices.Sorted(maps.Keys(inputs))
	now, err := Fingerprint(paths...)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if now[path] != inputs[path] {
			return fmt.Errorf("%s has changed since the job began, or this machine does not share it", path)
		}
	}
	return nil
}

// description is the content of a job's file.
type description struct {
	Job[json.RawMessage]
	Shards int
	// Program is a hash of the executable. Another build might give other bytes.
	Program uint64
	WorkDir string // that relative paths start from
}

const descriptionFile = "job.json"

// folder holds a job's description, and an output and a log for each shard. Shards count from 1.
type folder struct {
	description
	dir     string // absolute
	hash    uint64 // of the description
	program string
}

func thisProgram() (path string, hash uint64, err error) {
	if path, err = os.Executable(); err == nil {
		hash, err = filehash.Sum(path)
	}
	return path, hash, err
}

func create[Spec any](parent string, shards int, job Job[Spec]) (f *folder, err error) {
	f = &folder{description: description{Shards: shards}}
	f.Kind, f.Inputs = job.Kind, job.Inputs
	var failures [4]error
	f.Spec, failures[0] = json.Marshal(job.Spec)
	f.program, f.Program, failures[1] = thisProgram()
	f.WorkDir, failures[2] = os.Getwd()
	parent, failures[3] = filepath.Abs(parent)
	data, err := json.Marshal(f.description)
	if err := errors.Join(append(failures[:], err)...); err != nil {
		return nil, err
	}
	f.hash = xxhash.Sum64(data)
	f.dir = filepath.Join(parent, fmt.Sprintf("%s-%016x", f.Kind, f.hash))
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return nil, err
	}
	return f, textio.WriteBytes(filepath.Join(f.dir, descriptionFile), data)
}

func openFolder(dir string) (*folder, error) {
	f := new(folder)
	data, err := os.ReadFile(filepath.Join(dir, descriptionFile))
	if err == nil {
		err = json.Unmarshal(data, &f.description)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not the folder of a job, or this machine does not share it: %w", dir, err)
	}
	f.hash = xxhash.Sum64(data)
	f.dir, err = filepath.Abs(dir)
	return f, err
}

func (f *folder) outputPath(shard int) string { return filepath.Join(f.dir, fmt.Sprint(shard, ".out")) }

const logSuffix = ".log"

func (f *folder) logPath(shard int) string { return filepath.Join(f.dir, fmt.Sprint(shard, logSuffix)) }

// unfinished returns those of the shards that have no sound output.
func (f *folder) unfinished(shards []int) []int {
	_, _ = os.ReadDir(f.dir) // makes an NFS client forget which files were absent
	return slices.DeleteFunc(shards, func(shard int) bool {
		out, err := f.openOutput(shard)
		return err == nil && errors.Join(out.verify(), out.file.Close()) == nil
	})
}

// lastWords says what a failed shard's log ends with.
func (f *folder) lastWords(shard int) string {
	log, _ := os.ReadFile(f.logPath(shard)) // a shard that never started has none
	text := strings.TrimSpace(string(log))
	if text == "" {
		return fmt.Sprintf("shard %d left no log: it was cancelled, or its machine does not share %s", shard, f.dir)
	}
	return fmt.Sprintf("%s ends: %s", f.logPath(shard), text[strings.LastIndexByte(text, '\n')+1:])
}
