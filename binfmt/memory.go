package binfmt

import "sync/atomic"

// InMemory returns bytes that were never in a file as a section.
func InMemory(data []byte) Section {
	f := &File{path: "memory", view: data, dataSize: int64(len(data))}
	f.verified = make([]atomic.Uint32, len(data)/blockSize/32+1)
	f.loadable = make([]atomic.Uint32, len(f.verified))
	for i := range f.verified {
		f.verified[i].Store(^uint32(0))
	}
	return Section{file: f, size: int64(len(data))}
}
