package model

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/stele-mt/stele/internal/atomicfile"
)

// AddLink adds a file of another folder whose name, from FileName, determines
// its content. The two share their storage where the file system allows it.
func (d *Draft) AddLink(dir, name string) error {
	from, to := filepath.Join(dir, name), filepath.Join(d.Dir, name)
	temporary := filepath.Join(d.Dir, atomicfile.TempPrefix+rand.Text())
	if os.Link(from, temporary) != nil {
		return d.AddNamed(name, copyOf(from))
	}
	// Renaming one link to a file over another does nothing, and leaves both.
	defer func() { _ = os.Remove(temporary) }()
	if _, err := os.Lstat(to); err != nil {
		d.added = append(d.added, to)
	}
	return os.Rename(temporary, to)
}
