package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// TempPrefix starts the name of every file that is not yet committed.
const TempPrefix = ".stele-tmp-"

// localPrefix starts the names that this machine gives. A shared file system
// may hide the locks of other machines, so their files are never judged.
func localPrefix() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s%08x-", TempPrefix, uint32(xxhash.Sum64String(host)))
}

// createTemporary returns what create opens under a new name in dir. It stays
// locked until it is closed, so one that is not locked has lost its process.
func createTemporary(dir string, create func(path string) (*os.File, error)) (*os.File, error) {
	prefix := localPrefix()
	removeAbandoned(dir, prefix)
	for {
		file, err := create(filepath.Join(dir, prefix+rand.Text()))
		if err != nil {
			return nil, err
		}
		if !errors.Is(lock(file), ErrLocked) {
			if _, err := os.Lstat(file.Name()); !errors.Is(err, fs.ErrNotExist) {
				return file, nil
			}
		}
		_ = file.Close() // another writer came before the lock, and took it for abandoned
	}
}

func removeAbandoned(dir, prefix string) {
	entries, _ := os.ReadDir(dir) // creating a file there reports what is wrong
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) || entry.Type()&^fs.ModeDir != 0 {
			continue
		}
		access := os.O_RDWR // which NFS asks of whoever locks a file
		if entry.IsDir() {
			access = os.O_RDONLY
		}
		if file, err := os.OpenFile(filepath.Join(dir, entry.Name()), access, 0); err == nil {
			if lock(file) == nil {
				_ = os.RemoveAll(file.Name())
			}
			_ = file.Close()
		}
	}
}

// InUse reports whether the writer of the temporary file at path is known to be alive.
func InUse(path string) bool {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return errors.Is(lock(file), ErrLocked)
}
