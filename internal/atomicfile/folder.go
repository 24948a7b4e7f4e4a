package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

// Folder is a temporary folder.
type Folder struct{ *os.File }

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
	_ = f.Close()
	_ = os.RemoveAll(f.Name())
}

// SyncFolder keeps a power cut from undoing the names made or removed in dir so far, on systems that allow it.
func SyncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
}
