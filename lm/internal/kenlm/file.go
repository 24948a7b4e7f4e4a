// Package kenlm reads the binary files of KenLM's build_binary, format version 5:
// probing hash tables, and tries with or without quantisation and pointer compression.
//
// A file is a header, a hashed vocabulary, the n-grams, and usually the spellings
// of the words. No part states its own size: each follows from the header's counts.
// The files have no checksums, so the readers check all that the layout implies.
package kenlm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
)

const (
	// Magic starts every file, even an unfinished one.
	Magic = "mmap lm http://kheafield.com/code "

	versionLine = "format version 5\n"
	// The first line is padded, and then come known numbers, which show the sizes and byte order of the writer.
	probesAt   = 56
	settingsAt = 88
	countsAt   = 108

	maxCount = 5 << 29
	maxWords = 1<<30 - 2
)

// The kinds of file, as the header numbers them.
const (
	probingKind = iota
	restProbingKind
	trieKind
	quantizedTrieKind
	compressedTrieKind
	quantizedCompressedTrieKind
)

// File is an open KenLM file.
type File struct {
	// Counts holds the header's number of n-grams for each order, from 1.
	Counts []int
	// Words holds each word's spelling by id. If HashedWords is set, the file has
	// none, and each word is represented by its HashedWord.
	Words       []string
	HashedWords bool
	Begin, End  uint32

	source     *os.File
	size       uint64
	kind       uint32
	multiplier float32 // slots for each entry of a probing table
	hasWords   bool
	parts      []span // of a probing file, by order
	levels     []level
	readErr    error
}

type span struct{ start, size uint64 }

func (s span) end() uint64 { return s.start + s.size }

// Is reports whether the file at path starts as a KenLM binary does.
func Is(path string) bool {
	// Looking into a pipe would consume its bytes.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	source, err := os.Open(path)
	if err != nil {
		return false
	}
	f := File{source: source}
	defer f.Close()
	return string(f.read(0, len(Magic))) == Magic
}

// Open reads the header and the vocabulary of a file, and finds its other parts.
func Open(path string, maxOrder int) (*File, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{source: source}
	if err := f.load(maxOrder); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Close releases the file. Nothing was written, so there is no error to report.
func (f *File) Close() { _ = f.source.Close() }

// IsProbing tells a probing file, for CopyProbing, from a trie, for EachNGram.
func (f *File) IsProbing() bool { return f.kind <= restProbingKind }

func (f *File) errorf(format string, args ...any) error {
	if f.readErr != nil {
		return f.readErr // the cause of whatever seemed wrong
	}
	return fmt.Errorf("%s: %s", f.source.Name(), fmt.Sprintf(format, args...))
}

func (f *File) damaged(format string, args ...any) error {
	return f.errorf("this KenLM file is damaged: "+format, args...)
}

// require checks that the file reaches an offset.
func (f *File) require(end uint64) error {
	if end > f.size {
		return f.errorf("this KenLM file is cut short or damaged: it has %d bytes, and its header calls for at least %d", f.size, end)
	}
	return nil
}

// read returns bytes of the file, with zeros for those past its end.
func (f *File) read(at uint64, size int) []byte {
	data := make([]byte, size)
	f.readInto(data, at)
	return data
}

func (f *File) readInto(data []byte, at uint64) {
	n, err := f.source.ReadAt(data, int64(at))
	clear(data[n:])
	if err != nil && f.readErr == nil && (!errors.Is(err, io.EOF) || at+uint64(n) < f.size) {
		f.readErr = fmt.Errorf("reading %s: %w", f.source.Name(), err)
	}
}

func (f *File) load(maxOrder int) error {
	info, err := f.source.Stat()
	if err != nil {
		return err
	}
	f.size = uint64(info.Size())
	header := f.read(0, countsAt)
	if err := f.checkOrigin(header); err != nil {
		return err
	}
	vocabularyAt, err := f.readSettings(header[settingsAt:], maxOrder)
	if err != nil {
		return err
	}
	vocabulary := span{vocabularyAt, f.vocabularySize()}
	layOut := f.layOutTrie
	if f.IsProbing() {
		layOut = f.layOutProbing
	}
	end, err := layOut(vocabulary.end())
	if err != nil {
		return err
	}
	if err := f.require(end); err != nil {
		return err
	}
	return f.readVocabulary(vocabulary, end)
}

// checkOrigin refuses a file that an unfinished run, another version or another kind of machine wrote.
func (f *File) checkOrigin(header []byte) error {
	line, _ := bytes.CutPrefix(header[:probesAt], []byte(Magic))
	version, isVersion := strings.CutPrefix(string(line), "format version ")
	version, _, isLine := strings.Cut(version, "\n")
	probes, _ := binary.Append(nil, binary.LittleEndian, struct {
		Floats [3]float32
		Words  [3]uint32
		One    uint64
	}{[3]float32{0, 1, -0.5}, [3]uint32{1, math.MaxUint32, 0}, 1})
	switch {
	case bytes.HasPrefix(line, []byte("incomplete")):
		return f.errorf("this KenLM file is incomplete: build_binary did not finish it")
	case f.size < countsAt:
		return f.require(countsAt)
	case bytes.HasPrefix(line, []byte("format version 5\r")):
		return f.damaged("its line ends were changed, as when a file is copied as text")
	case !isVersion || !isLine:
		return f.damaged("its first line names no version")
	case !bytes.HasPrefix(line, []byte(versionLine)):
		return f.errorf("this KenLM file has format version %q, and only 5 can be read; give the ARPA file that it was built from", version)
	case !bytes.Equal(header[probesAt:settingsAt], probes):
		return f.errorf("this KenLM file is damaged, or was built on a big-endian machine or by an old 32-bit KenLM; give the ARPA file that it was built from")
	}
	return nil
}

// readSettings reads the rest of the header, and returns where it ends.
func (f *File) readSettings(settings []byte, maxOrder int) (end uint64, err error) {
	order := int(settings[0])
	f.multiplier = math.Float32frombits(binary.LittleEndian.Uint32(settings[4:]))
	f.kind, f.hasWords = binary.LittleEndian.Uint32(settings[8:]), settings[12] != 0
	version, knownVersion := binary.LittleEndian.Uint32(settings[16:]), uint32(1)
	if f.IsProbing() {
		knownVersion = 0
	}
	switch {
	case f.kind > quantizedCompressedTrieKind:
		return 0, f.errorf("this KenLM file has the unknown model type %d", f.kind)
	case version != knownVersion:
		return 0, f.errorf("this KenLM file has version %d of its data structure, and only %d can be read", version, knownVersion)
	case order < 2 || order > maxOrder:
		return 0, f.errorf("this KenLM file has order %d; it must be from 2 to %d", order, maxOrder)
	case f.IsProbing() && !(f.multiplier >= 1 && f.multiplier <= 1e4):
		return 0, f.damaged("its probing multiplier is %v", f.multiplier)
	}
	end = alignedTo8(countsAt + 8*uint64(order))
	if err := f.require(end); err != nil {
		return 0, err
	}
	counts := f.read(countsAt, 8*order)
	for i := range order {
		count := binary.LittleEndian.Uint64(counts[8*i:])
		if count > min(maxCount, math.MaxInt) || i == 0 && (count == 0 || count > maxWords) {
			return 0, f.errorf("this KenLM file is damaged or too large: it claims %d %d-grams", count, i+1)
		}
		f.Counts = append(f.Counts, int(count))
	}
	return end, nil
}

func alignedTo8(at uint64) uint64 { return (at + 7) &^ 7 }
