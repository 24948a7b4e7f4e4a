// Package textio reads and writes the text files that users bring: possibly
// compressed, possibly with a byte-order mark, and with errors that name the
// file and line.
package textio

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is the UTF-8 content of a file on disk.
type File struct {
	io.Reader
	file    *os.File
	release func()
}

// Open opens a plain, gzip, zstd, xz or bzip2 file. A byte-order mark is
// dropped, and UTF-16 that starts with one becomes UTF-8.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file, release: func() {}}
	plain, err := f.decompress(bufio.NewReaderSize(file, 1<<16))
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.Reader = decode(plain)
	return f, nil
}

// Extension returns the extension of a file's name in small letters, looking past that of a compressed file.
func Extension(path string) string {
	path = strings.ToLower(path)
	if extension := filepath.Ext(path); slices.Contains([]string{".gz", ".zst", ".xz", ".bz2"}, extension) {
		path = strings.TrimSuffix(path, extension)
	}
	return filepath.Ext(path)
}

// Close releases the file.
func (f *File) Close() error {
	f.release()
	return f.file.Close()
}

func (f *File) decompress(r *bufio.Reader) (io.Reader, error) {
	magic, _ := r.Peek(10) // a read error comes back on the first Read
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		return gzip.NewReader(r)
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")):
		decoder, err := zstd.NewReader(r)
		if err == nil {
			f.release = decoder.Close
		}
		return decoder, err
	case bytes.HasPrefix(magic, []byte("\xfd7zXZ\x00")):
		return xz.NewReader(r)
	case bytes.HasPrefix(magic, []byte("BZh")) && bytes.HasSuffix(magic, []byte("1AY&SY")):
		return bzip2.NewReader(r), nil
	}
	return r, nil
}

func decode(r io.Reader) io.Reader {
	return transform.NewReader(r, &markDecoder{Transformer: unicode.BOMOverride(transform.Nop)})
}

// markDecoder spares BOMOverride its wait for three bytes when the first cannot
// start a mark: over a pipe, more may not come until a short line is answered.
type markDecoder struct {
	transform.Transformer
	started bool
}

func (d *markDecoder) Transform(dst, src []byte, atEOF bool) (int, int, error) {
	if !d.started && len(src) > 0 {
		if d.started = true; src[0] < 0xef {
			d.Transformer = transform.Nop
		}
	}
	return d.Transformer.Transform(dst, src, atEOF)
}
