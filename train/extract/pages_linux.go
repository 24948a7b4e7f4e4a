package extract

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// useHugePages asks for large pages under a table that is read at random. With
// small ones, finding the page costs more than the cache miss.
func useHugePages[T any](items []T) {
	var item T
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(item)))
	if len(bytes) >= 4*hugePage {
		toBoundary := -uintptr(unsafe.Pointer(&bytes[0])) % hugePage
		_ = unix.Madvise(bytes[toBoundary:], unix.MADV_HUGEPAGE) // only advice
	}
}
