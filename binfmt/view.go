package binfmt

import (
	"errors"
	"fmt"
	"os"
	"unsafe"
)

// OpenViewed is Open for a file that is probed too often to copy from: it
// checks every block at once, and then allows View.
func OpenViewed(path string, format Format) (*File, error) {
	f, err := Open(path, format)
	if err != nil {
		return nil, err
	}
	if err = f.mapView(); err == nil {
		err = Guard(f.Verify)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *File) mapView() error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if f.view, err = mapView(file, int(f.dataSize)); err != nil {
		return fmt.Errorf("mapping %s: %w", f.path, err)
	}
	preferHugePages(f.view)
	return nil
}

// View returns a section of a file from OpenViewed as records of bytes, with
// no copy. They are read-only and live until the file is closed.
func View[Record ~[8]byte | ~[16]byte](s Section) []Record {
	var record Record
	data := s.file.view[s.start : s.start+s.size]
	return unsafe.Slice((*Record)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/len(record))
}
