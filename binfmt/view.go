package binfmt

import (
	"errors"
	"fmt"
	"os"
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
