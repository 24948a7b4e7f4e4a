// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// TempPrefix starts the name of every file that is not yet committed.
const TempPrefix = ".stele-tmp-"

// File is a temporary file that Commit gives its real name.
type File struct{ *os.File }

// Create starts a file in dir. Defer its Discard.
func Create(dir string) (*File, error) {
	// Unlike os.CreateTemp, this leaves the permissions to the user's umask.
	file, err := os.OpenFile(filepath.Join(dir, TempPrefix+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &File{file}, nil
}

// Commit flushes the file to disk and renames it to path.
func (f *File) Commit(path string) error {
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// Discard removes the file unless it was committed.
func (f *File) Discard() {
	_ = f.Close()
	_ = os.Remove(f.Name())
}
