package binfmt

import (
	"errors"
	"fmt"
	"os"
	"unsafe"
)

// OpenInPlace is Open for a file that is read too often to copy from. Each block
// is still checked when it is first read.
func OpenInPlace(path string, format Format) (*File, error) {
	f, err := Open(path, format)
	if err != nil {
		return nil, err
	}
	if err := f.mapView(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// OpenViewed is OpenInPlace for a file that is probed all over: it checks every
// block at once, and then allows View.
func OpenViewed(path string, format Format) (*File, error) {
	f, err := OpenInPlace(path, format)
	if err != nil {
		return nil, err
	}
	preferHugePages(f.view)
	if err := Guard(f.Verify); err != nil {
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
	return nil
}

// View returns a section of a file from OpenViewed as records of bytes, with
// no copy. They are read-only and live until the file is closed.
func View[Record ~[8]byte | ~[16]byte](s Section) []Record {
	var record Record
	data := s.file.view[s.start : s.start+s.size]
	return unsafe.Slice((*Record)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/len(record))
}
