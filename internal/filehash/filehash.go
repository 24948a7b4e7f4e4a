// Package filehash stands for a file by a hash of its content.
package filehash

import (
	"fmt"
	"io"
	"os"

	"github.com/cespare/xxhash/v2"
)

// Sum returns the hash of a file that is read again afterwards, and so must not be a pipe.
func Sum(path string) (uint64, error) {
	// Opening a pipe would wait for its writer, and reading it would use it up.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return 0, fmt.Errorf("%s is not a file: the job reads its inputs more than once", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	digest := xxhash.New()
	_, err = io.Copy(digest, file)
	return digest.Sum64(), err
}
