//go:build unix

package binfmt

import (
	"os"
	"syscall"
)

func mapView(file *os.File, size int) ([]byte, error) {
	return syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_SHARED)
}

func unmapView(view []byte) error { return syscall.Munmap(view) }
