// Package binfmt is the container of every binary model file: named sections
// behind a magic, a kind and a version, with a checksum for each block. Files
// are written once and then mapped. docs/binary-format.md specifies the bytes.
package binfmt

import (
	"errors"
	"io"
	"os"

	"github.com/stele-mt/stele/internal/fault"
)

const (
	magic = "\x89Stele\r\n"

	headerSize  = 24 // magic, kind, version
	nameSize    = 16
	entrySize   = nameSize + 16 // name, offset, size
	footerSize  = 32            // data size, section count, identity, checksum
	sectionStep = 64            // sections start on cache lines
	blockShift  = 12
	blockSize   = 1 << blockShift
)

// Format says what a file holds.
type Format struct {
	Kind    string // at most 8 bytes
	Version uint64
	Oldest  uint64 // if not 0, the versions from this one up open too
}

// The ways in which a file can be unusable.
var (
	ErrKind    = errors.New("not the expected kind of file")
	ErrVersion = errors.New("unsupported format version")
	ErrDamaged = fault.ErrDamaged
)

// IsContainer reports whether the file at path starts as a container does.
func IsContainer(path string) bool {
	// A pipe cannot be mapped, and looking into it would consume its bytes.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var start [len(magic)]byte
	_, err = io.ReadFull(file, start[:])
	return err == nil && string(start[:]) == magic
}

func appendPadded(buffer []byte, text string, size int) []byte {
	padded := make([]byte, size)
	copy(padded, text)
	return append(buffer, padded...)
}
