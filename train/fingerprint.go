package train

import (
	"fmt"
	"path/filepath"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/internal/stage"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/train/corpus"
)

// Fingerprints returns what stands for some of the job's files among the inputs
// of a stage. The corpus may be a folder, and its names count too, since they
// can say what format and what language a file is in.
func (d *Data) Fingerprints(store *stage.Store, paths ...string) (prints []string, err error) {
	for _, path := range paths {
		files, isCorpus := []string{path}, path == d.Corpus && path != ""
		if isCorpus {
			files, err = corpus.Files(path)
			if err != nil {
				return nil, err
			}
		}
		hashes, err := store.Fingerprints(files...)
		if err != nil {
			return nil, err
		}
		if isCorpus {
			for _, file := range files {
				name, _ := filepath.Rel(path, file) // Files joined the two
				hashes = append(hashes, name, textio.Extension(file))
			}
			hashes[0] = fmt.Sprintf("%016x", xxhash.Sum64String(fmt.Sprintf("%q", hashes)))
		}
		prints = append(prints, hashes[0])
	}
	return prints, nil
}
