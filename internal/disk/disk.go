// Package disk tells whether a folder has room for what is about to be written.
package disk

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// Shortage is the error of a folder with too little room.
type Shortage struct {
	Dir          string
	Needed, Free int64
}

func (s *Shortage) Error() string {
	return fmt.Sprintf("about %s of disk is needed in %s, and %s is free", humanize.Bytes(uint64(s.Needed)), s.Dir, humanize.Bytes(uint64(s.Free)))
}

// Check returns a *Shortage if dir has fewer bytes free than are needed. A file
// system that does not tell its size passes.
func Check(dir string, needed int64) error {
	if free, known := freeBytes(dir); known && free < needed {
		return &Shortage{dir, needed, free}
	}
	return nil
}
