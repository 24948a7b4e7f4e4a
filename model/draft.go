package model

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/internal/atomicfile"
	"github.com/stele-mt/stele/internal/filehash"
)

// Draft is a model being written. Until Commit, its folder still holds the
// previous model, if there was one. Several goroutines may add files at once.
type Draft struct {
	Dir string
	// Note, if set, is told news for the user.
	Note func(string)

	lock    *atomicfile.Lock // nil unless the draft comes from Begin
	created bool
	mutex   sync.Mutex
	added   []string // files that the folder did not have before
}

// Begin starts a model in dir, which must be a model, empty or absent, and have
// no other draft: each would remove the other's files. Defer the draft's Discard.
func Begin(dir string) (*Draft, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, and a model is a folder; choose a new or empty one", dir)
	}
	found, err := contentsOf(dir)
	d := &Draft{Dir: dir, created: errors.Is(err, os.ErrNotExist)}
	if d.created {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return nil, err
	}
	if !found.isModel() && (found.config || found.others) {
		return nil, fmt.Errorf("%s holds other files and is not a model; choose a new or empty folder", dir)
	}
	if d.lock, err = atomicfile.TryLock(dir); err != nil {
		return nil, err
	}
	return d, nil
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

// AddNamed writes a file whose name, from FileName, determines its content.
func (d *Draft) AddNamed(name string, write func(io.Writer) error) error {
	return d.store(write, func() string { return name })
}

// AddLink adds a file of another folder whose name, from FileName, determines
// its content. The two share their storage where the file system allows it.
func (d *Draft) AddLink(dir, name string) error {
	from, to := filepath.Join(dir, name), filepath.Join(d.Dir, name)
	if sameContent(to, from) {
		return nil
	}
	temporary := filepath.Join(d.Dir, atomicfile.TempPrefix+rand.Text())
	if os.Link(from, temporary) != nil {
		return d.AddNamed(name, copyOf(from))
	}
	defer func() { _ = os.Remove(temporary) }() // if it cannot be renamed
	d.noteIfNew(to)
	return os.Rename(temporary, to)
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
	if IsFileName(name()) && sameContent(path, file.Name()) {
		return nil // a decoder may have it mapped, and Windows would then refuse to replace it
	}
	d.noteIfNew(path)
	return file.Commit(path)
}

func (d *Draft) noteIfNew(path string) {
	if _, err := os.Lstat(path); err != nil {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		d.added = append(d.added, path)
	}
}

// sameContent reports whether two files exist and hold the same bytes.
func sameContent(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil || infoA.Size() != infoB.Size() {
		return false
	}
	if os.SameFile(infoA, infoB) {
		return true
	}
	hashA, errA := filehash.Sum(a)
	hashB, errB := filehash.Sum(b)
	return errA == nil && errB == nil && hashA == hashB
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

func content(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Discard removes what an uncommitted draft has written, and frees the folder.
func (d *Draft) Discard() {
	for _, path := range d.added {
		_ = os.Remove(path)
	}
	if d.lock != nil {
		d.lock.Unlock()
	}
	if d.created {
		_ = os.Remove(d.Dir)
	}
}
