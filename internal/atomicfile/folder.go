package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// ErrLocked is the cause of Lock's error for a folder that is in use.
var ErrLocked = errors.New("another process is writing to it")

// Folder is a folder that has one writer, on file systems that have locks.
type Folder struct{ *os.File }

// Lock takes dir until Unlock, or until the process ends.
func Lock(dir string) (*Folder, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := lock(file); errors.Is(err, ErrLocked) {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return &Folder{file}, nil
}

// Unlock lets others have the folder. It may be called again.
func (f *Folder) Unlock() {
	unlock(f.File) // closing is not enough while a child that is starting shares the descriptor
	_ = f.Close()
}

// CreateFolder starts a temporary folder in dir. Defer its Discard.
func CreateFolder(dir string) (*Folder, error) {
	file, err := createTemporary(dir, func(path string) (*os.File, error) {
		for {
			if err := os.Mkdir(path, 0o777); err != nil {
				return nil, err
			}
			if file, err := os.Open(path); !errors.Is(err, fs.ErrNotExist) { // or it was taken for abandoned
				return file, err
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return &Folder{file}, nil
}

// Discard removes a temporary folder with all that it holds.
func (f *Folder) Discard() {
	f.Unlock()
	_ = os.RemoveAll(f.Name())
}
