//go:build unix

package atomicfile

import (
	"cmp"
	"errors"
	"os"
	"syscall"
)

// lock returns ErrLocked at once if the file is locked, and other errors where there are no locks.
func lock(file *os.File) error {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrLocked
	}
	return err
}

// renameAndClose keeps the lock for as long as the file has its temporary name.
func renameAndClose(file *os.File, path string) error {
	return cmp.Or(os.Rename(file.Name(), path), file.Close())
}
