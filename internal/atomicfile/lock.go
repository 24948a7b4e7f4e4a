package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// LockFile is in a folder while a process writes there. One that a killed process left does no harm.
const LockFile = ".stele-lock"

// ErrLocked is the cause of TryLock's error for a folder that is in use.
var ErrLocked = errors.New("another process is writing to it")

// Lock keeps other writers out of a folder. It locks a file in the folder,
// since Windows cannot lock a folder and NFS would do so on one host only.
type Lock struct{ file *flock.Flock }

// TryLock takes dir until Unlock, or until the process ends. On a file system
// that has no locks it succeeds, and keeps nobody out.
func TryLock(dir string) (*Lock, error) {
	path := filepath.Join(dir, LockFile)
	for {
		file := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
		locked, err := file.TryLock()
		if _, cannotOpen := errors.AsType[*fs.PathError](err); cannotOpen {
			return nil, err
		}
		if err != nil {
			return &Lock{file}, nil
		}
		if !locked {
			return nil, fmt.Errorf("%s: %w", dir, ErrLocked)
		}
		held, heldErr := file.Stat()
		named, namedErr := os.Stat(path)
		if heldErr == nil && namedErr == nil && os.SameFile(held, named) {
			return &Lock{file}, nil
		}
		_ = file.Unlock() // its last holder removed the file after we had opened it
	}
}

// Unlock lets others have the folder. It may be called again.
func (l *Lock) Unlock() {
	if l.file == nil {
		return
	}
	// Removing comes first, or it could take the file from under the next holder.
	// Windows removes no open file, so there it is safe afterwards.
	err := os.Remove(l.file.Path())
	_ = l.file.Unlock()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		_ = os.Remove(l.file.Path())
	}
	l.file = nil
}
