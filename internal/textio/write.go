package textio

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/stele-mt/stele/internal/atomicfile"
)

// WriteFile replaces the file at path with what write produces, or leaves it
// as it was. A name that ends in .gz or .zst is compressed.
func WriteFile(path string, write func(*bufio.Writer) error) error {
	file, err := atomicfile.Create(filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	defer file.Discard()
	var packer io.WriteCloser
	switch filepath.Ext(path) {
	case ".gz":
		packer = gzip.NewWriter(file)
	case ".zst":
		if packer, err = zstd.NewWriter(file); err != nil {
			return err
		}
	}
	if packer == nil {
		err = Buffered(file, write)
	} else {
		err = errors.Join(Buffered(packer, write), packer.Close())
	}
	if err != nil {
		return err
	}
	return file.Commit(path)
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
