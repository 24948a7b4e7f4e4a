package tune

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/internal/textio"
)

// checkpointFormat changes whenever batch does.
const checkpointFormat = 2

// checkpoints is a cache of what decoding brought to the pool in each round.
// Optimising is repeatable, so a resumed run redoes it and arrives at the same
// weights; one with other settings arrives at others, and decodes.
//
// A file holds a gob of a batch, then a line with checksums of the history and
// of that gob.
type checkpoints struct {
	folder  string         // nothing is saved if it is empty
	history *xxhash.Digest // of all that the current round depends on
}

func newCheckpoints(folder, key string, references [][]string) checkpoints {
	c := checkpoints{folder, xxhash.New()}
	c.record(fmt.Appendf(nil, "%d %q %q", checkpointFormat, key, references))
	return c
}

func (c checkpoints) record(data []byte) {
	_, _ = c.history.Write(data) // it cannot fail
}

func (c checkpoints) path(round int) string {
	return filepath.Join(c.folder, fmt.Sprintf("round-%d.pool", round))
}

// seal returns the end of a file with this content, always equally long.
func (c checkpoints) seal(content []byte) []byte {
	return fmt.Appendf(nil, "%016x %016x\n", c.history.Sum64(), xxhash.Sum64(content))
}

// load starts a round, and returns its batch unless that is missing, stale or damaged.
func (c checkpoints) load(round int, weights map[string]float64) (*batch, bool) {
	if c.folder == "" {
		return nil, false
	}
	c.record(fmt.Appendf(nil, "%#v", weights)) // sorted and exact
	data, err := os.ReadFile(c.path(round))
	end := len(data) - len(c.seal(nil))
	if err != nil || end < 0 || !bytes.Equal(data[end:], c.seal(data[:end])) {
		return nil, false
	}
	var news batch
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&news) != nil {
		return nil, false
	}
	c.recordBatch(&news)
	return &news, true
}

// store saves the batch of a round that load did not find.
func (c checkpoints) store(round int, news *batch) error {
	if c.folder == "" {
		return nil
	}
	if err := os.MkdirAll(c.folder, 0o777); err != nil {
		return err
	}
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(news); err != nil {
		return err
	}
	seal := c.seal(content.Bytes())
	c.recordBatch(news)
	return textio.WriteFile(c.path(round), func(w *bufio.Writer) error {
		w.Write(content.Bytes())
		w.Write(seal)
		return nil
	})
}

// recordBatch ties later rounds, which use this one's feature ids and origins, to it.
func (c checkpoints) recordBatch(news *batch) {
	c.record(fmt.Appendf(nil, "%q", news.Features))
	for s := range news.Sentences {
		c.record(fmt.Append(nil, news.Sentences[s].Hashes))
	}
}
