// Package atomicfile writes files that appear whole or not at all. What a killed
// process leaves behind is removed by the next one that writes in the same folder.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// File is a temporary file that Commit gives its real name.
type File struct{ *os.File }

// Create starts a file in dir. Defer its Discard.
func Create(dir string) (*File, error) {
	file, err := createTemporary(dir, func(path string) (*os.File, error) {
		// Unlike os.CreateTemp, this leaves the permissions to the user's umask.
		return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	})
	if err != nil {
		return nil, err
	}
	return &File{file}, nil
}

// Commit flushes the file to disk and renames it to path.
func (f *File) Commit(path string) error {
	if err := f.Sync(); err != nil {
		return err
	}
	return renameAndClose(f.File, path)
}

// Discard removes the file unless it was committed.
func (f *File) Discard() {
	_ = f.Close()
	_ = os.Remove(f.Name())
}

// Write replaces the file at path with what write produces, or leaves it as it
// was. It follows a symbolic link, and writes straight into a pipe or a device.
func Write(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		stream, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(stream), stream.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	file, err := Create(filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	defer file.Discard()
	if err := write(file); err != nil {
		return err
	}
	return file.Commit(path)
}
