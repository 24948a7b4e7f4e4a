package binfmt

import "sync/atomic"

// InMemory returns bytes that were never in a file as a section.
func InMemory(data []byte) Section {
	f := &File{path: "memory", view: data, verified: make([]atomic.Uint32, len(data)/blockSize/32+1)}
	for i := range f.verified {
		f.verified[i].Store(^uint32(0))
	}
	return Section{file: f, size: int64(len(data))}
}
