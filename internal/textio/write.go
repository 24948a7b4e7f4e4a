package textio

import (
	"bufio"
	"errors"
	"io"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/stele-mt/stele/internal/atomicfile"
)

// WriteFile is atomicfile.Write with a buffer. A name that ends in .gz or .zst is compressed.
func WriteFile(path string, write func(*bufio.Writer) error) error {
	return atomicfile.Write(path, func(file io.Writer) (err error) {
		var packer io.WriteCloser
		switch filepath.Ext(path) {
		case ".gz":
			packer = gzip.NewWriter(file)
		case ".zst":
			if packer, err = zstd.NewWriter(file); err != nil {
				return err
			}
		default:
			return Buffered(file, write)
		}
		return errors.Join(Buffered(packer, write), packer.Close())
	})
}

// WriteBytes is WriteFile for content that is ready.
func WriteBytes(path string, content []byte) error {
	return WriteFile(path, func(w *bufio.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Buffered runs write on a buffer over w and flushes it. The buffer remembers
// its first error, so write need not check each call.
func Buffered(w io.Writer, write func(*bufio.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 1<<16)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}
