package binfmt

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/exp/mmap"

	"github.com/stele-mt/stele/internal/fault"
)

// File is a mapped container, safe for concurrent use.
//
// Each block is checked when it is first read. Reads return no error, since
// they sit in inner loops: a failed one yields zeros and is remembered. Check
// Err before trusting anything computed from the file.
type File struct {
	path     string
	mapped   *mmap.ReaderAt
	view     []byte // set by OpenInPlace
	dataSize int64
	version  uint64
	identity uint64
	sections map[string]Section
	verified []atomic.Uint32 // one bit a block
	loadable []atomic.Uint32 // one bit a block: the view holds it and the next, and both are verified
	damage   atomic.Pointer[error]
}

// Open maps the container at path, in time that does not depend on its size.
func Open(path string, format Format) (*File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder: want a Stele %s file", path, format.Kind)
	}
	mapped, err := mmap.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{path: path, mapped: mapped}
	if err := Guard(func() error { return f.readFrame(format) }); err != nil {
		_ = mapped.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func (f *File) readFrame(format Format) error {
	size := int64(f.mapped.Len())
	header := make([]byte, headerSize)
	n, _ := f.mapped.ReadAt(header, 0)
	if want := appendPadded([]byte(magic), format.Kind, 8); !bytes.HasPrefix(want, header[:min(n, len(want))]) {
		return fmt.Errorf("%w: want a Stele %s file", ErrKind, format.Kind)
	}
	if size < blockSize+footerSize {
		return ErrDamaged
	}
	f.version = binary.LittleEndian.Uint64(header[16:])
	if f.version > format.Version || f.version < cmp.Or(format.Oldest, format.Version) {
		return fmt.Errorf("%w %d: this release reads version %d", ErrVersion, f.version, format.Version)
	}
	footer := make([]byte, footerSize)
	_, _ = f.mapped.ReadAt(footer, size-footerSize)
	dataSize, count := binary.LittleEndian.Uint64(footer), binary.LittleEndian.Uint64(footer[8:])
	if dataSize > uint64(size) || count > uint64(size) || dataSize%blockSize != 0 ||
		dataSize+dataSize/blockSize*8+count*entrySize+footerSize != uint64(size) {
		return ErrDamaged
	}
	tail := make([]byte, count*entrySize+footerSize-8)
	_, _ = f.mapped.ReadAt(tail, size-8-int64(len(tail)))
	if xxhash.Sum64(tail) != binary.LittleEndian.Uint64(footer[24:]) {
		return ErrDamaged
	}
	f.dataSize, f.identity = int64(dataSize), binary.LittleEndian.Uint64(footer[16:])
	f.verified = make([]atomic.Uint32, dataSize/blockSize/32+1)
	f.loadable = make([]atomic.Uint32, len(f.verified))
	f.sections = make(map[string]Section, count)
	for ; count > 0; count, tail = count-1, tail[entrySize:] {
		start, length := binary.LittleEndian.Uint64(tail[nameSize:]), binary.LittleEndian.Uint64(tail[nameSize+8:])
		if start > dataSize || length > dataSize-start {
			return ErrDamaged
		}
		f.sections[string(bytes.TrimRight(tail[:nameSize], "\x00"))] = Section{f, int64(start), int64(length)}
	}
	return nil
}

// Close unmaps the file. Nothing may read it afterwards.
func (f *File) Close() error {
	err := f.mapped.Close()
	if f.view != nil {
		err = errors.Join(err, unmapView(f.view))
		f.view = nil
	}
	return err
}

// Identity returns the hash of the content that Writer.Finish returned.
func (f *File) Identity() uint64 { return f.identity }

// Size returns the size of the file in bytes.
func (f *File) Size() int64 { return int64(f.mapped.Len()) }

// Err returns the first damage that any read has met.
func (f *File) Err() error {
	if damage := f.damage.Load(); damage != nil {
		return *damage
	}
	return nil
}

// Damaged records that the content makes no sense, for the given reason.
func (f *File) Damaged(reason string) {
	err := fmt.Errorf("%s: %w: %s", f.path, ErrDamaged, reason)
	f.damage.CompareAndSwap(nil, &err)
}

// Verify checks every block.
func (f *File) Verify() error {
	for block := int64(0); block < f.dataSize>>blockShift && f.verify(block); block++ {
	}
	return f.Err()
}

func (f *File) isVerified(block int64) bool { return f.verified[block>>5].Load()>>(block&31)&1 != 0 }

func (f *File) verify(block int64) bool {
	if f.isVerified(block) {
		return true
	}
	var data [blockSize]byte
	var sum [8]byte
	_, _ = f.mapped.ReadAt(sum[:], f.dataSize+block*8)
	content := data[:]
	if f.view != nil {
		content = f.view[block<<blockShift:][:blockSize]
	} else {
		_, _ = f.mapped.ReadAt(content, block<<blockShift)
	}
	if xxhash.Sum64(content) != binary.LittleEndian.Uint64(sum[:]) {
		f.Damaged(fmt.Sprintf("wrong checksum for the block at byte %d", block<<blockShift))
		return false
	}
	f.verified[block>>5].Or(1 << (block & 31))
	return true
}

// isLoadable reports whether a block's worth of bytes from an offset within the data may be read from the view.
func (f *File) isLoadable(at int64) bool {
	return f.loadable[at>>(blockShift+5)].Load()>>(at>>blockShift&31)&1 != 0
}

// word returns the 8 bytes at an offset within the data.
func (f *File) word(at int64) uint64 {
	if !f.isLoadable(at) {
		return f.firstWord(at)
	}
	return binary.LittleEndian.Uint64(f.view[at : at+8])
}

func (f *File) firstWord(at int64) uint64 {
	var word [8]byte
	Section{f, 0, f.dataSize}.Read(word[:min(8, f.dataSize-at)], at)
	block := at >> blockShift
	if (block+2)<<blockShift <= int64(len(f.view)) && f.verify(block) && f.verify(block+1) {
		f.loadable[block>>5].Or(1 << (block & 31))
	}
	return binary.LittleEndian.Uint64(word[:])
}

// Version returns the version of the file's format.
func (f *File) Version() uint64 { return f.version }

// Sections returns the names of the sections, in alphabetical order.
func (f *File) Sections() []string { return slices.Sorted(maps.Keys(f.sections)) }

// Section returns the named section. A missing one is damage, and reads as empty.
func (f *File) Section(name string) Section {
	section, ok := f.sections[name]
	if !ok {
		f.Damaged("no section " + name)
		return Section{file: f}
	}
	return section
}

// ReadJSON returns the value that WriteJSON stored.
func ReadJSON[T any](f *File, name string) T {
	var value T
	if err := json.Unmarshal(f.Section(name).Copy(), &value); err != nil {
		f.Damaged("unreadable section " + name)
	}
	return value
}

// Guard runs read, and returns an error in place of the crash that follows
// when another program truncates a mapped file, or its disk fails.
func Guard(read func() error) error { return fault.Guard(read) }
