// Package learnt is what a finished model learns from corrected pairs.
//
// A Folder stores the pairs as they were given. A Memory holds them for one open
// model, and serves a translation in three ways: it recalls the target of a source
// that it has seen, it offers rules from the aligned pairs, and its cache language
// model favours the words of the latest targets.
package learnt

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/atomicfile"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/text"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
)

// FewPairs is the most pairs that are aligned each time that a model opens, rather than stored in the index.
const FewPairs = 64

// Memory is safe for concurrent use. Translations go on while it learns.
type Memory struct {
	folder  Folder
	model   uint64    // see identify
	lm      *lm.Model // of the printed words, or nil
	isInUse atomic.Bool

	updating sync.Mutex // held by the one goroutine that may change what follows
	aligner  aligner
	unsaved  int // pairs that the stored index lacks

	mutex sync.RWMutex
	lines []byte // the file of pairs, as far as the index covers it
	index *index
	cache *feature.Cache
}

// New returns an empty Memory for a model. Refresh fills it.
func New(m *rules.Weighted, codec *text.Codec) *Memory {
	memory := &Memory{folder: FolderOf(m.Dir), model: identify(&m.Config), index: newIndex(), aligner: aligner{codec: codec, book: rules.NewPhrasebook(m)}}
	if len(m.LMs) > 0 && m.Config.Factors == nil {
		memory.lm = m.LMs[0]
	}
	return memory
}

// identify hashes what the tokens and links of a pair depend on. The weights are left out:
// they hardly change the links, and an index should outlast tuning.
func identify(c *model.Config) uint64 {
	return xxhash.Sum64String(fmt.Sprint(c.Files(), c.Text, c.Input.Escapes))
}

// IsEmpty reports whether there are no pairs. A nil Memory has none.
func (m *Memory) IsEmpty() bool { return m == nil || !m.isInUse.Load() }

// Refresh makes the Memory hold what its folder holds now.
func (m *Memory) Refresh(ctx context.Context) error {
	m.updating.Lock()
	defer m.updating.Unlock()
	err := m.refresh(ctx)
	if err != nil && ctx.Err() == nil {
		// Readers take no lock, so one may see half of a torn line and half of the line that replaces it.
		err = m.refresh(ctx)
	}
	return err
}

func (m *Memory) refresh(ctx context.Context) error {
	added, hasGrown, err := m.readNews()
	if err != nil {
		return err
	}
	if hasGrown && len(m.lines) > 0 {
		return m.extend(ctx, withoutTornTail(append(m.lines, added...)), len(m.lines))
	}
	lines := added
	if !hasGrown {
		if lines, err = m.folder.read(0); err != nil {
			return err
		}
	}
	// Translations keep the old pairs until the new ones are ready.
	lines = withoutTornTail(lines)
	stored, covered := readIndex(m.folder.indexPath(), m.model, lines)
	next := &Memory{folder: m.folder, lm: m.lm, aligner: m.aligner, index: stored}
	if err := next.extend(ctx, lines, covered); err != nil {
		return err
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.lines, m.index, m.cache, m.unsaved = next.lines, next.index, next.cache, next.unsaved
	m.isInUse.Store(m.index.pairs() > 0)
	return nil
}

// readNews returns what follows m.lines in the file of pairs. hasGrown is false if the file no longer starts with those.
// It compares only their end, since forgetting a pair moves all the lines after it.
func (m *Memory) readNews() (added []byte, hasGrown bool, err error) {
	const compared = 4096
	from := max(len(m.lines)-compared, 0)
	content, err := m.folder.read(from)
	added, hasGrown = bytes.CutPrefix(content, m.lines[from:])
	return added, hasGrown, err
}

// extend learns the pairs of lines from the offset start on.
func (m *Memory) extend(ctx context.Context, lines []byte, start int) error {
	records, err := parseRecords(m.folder.PairsPath(), lines, start)
	if err != nil {
		return err
	}
	for i, r := range records {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		end := len(lines)
		if i+1 < len(records) {
			end = records[i+1].offset
		}
		m.add(r, lines[:end])
	}
	cache := m.newCache()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.lines, m.cache = lines, cache
	return nil
}

// add learns the pair on the last of the given lines.
func (m *Memory) add(r record, lines []byte) {
	key := xxhash.Sum64String(keyOf(r.Source))
	previous := m.index.withKey(key)
	aligned := m.aligner.align(m.index, previous, r.Pair)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if previous != 0 {
		m.index.retire(previous)
	}
	m.index.add(r.offset, key, aligned)
	m.lines = lines
	m.unsaved++
	m.isInUse.Store(true)
}

// newCache returns the cache language model of the latest targets.
func (m *Memory) newCache() *feature.Cache {
	x := m.index
	if m.lm == nil || x.pairs() == 0 {
		return nil
	}
	var sentences [][]lm.Word
	for pair := x.pairs(); pair > 0 && x.pairs()-pair < feature.CacheSentences; pair-- {
		if x.isRetired(pair) {
			continue
		}
		words := x.target.of(pair).words
		sentence := make([]lm.Word, len(words))
		for i, word := range words {
			sentence[i] = m.lm.Index(x.spelling(word))
		}
		sentences = append(sentences, sentence)
	}
	return feature.NewCache(m.lm, sentences)
}

// SaveIndex stores the index if that would spare the next Refresh much work. It fails
// silently, as in a folder that is read-only, since nothing is lost but that time.
func (m *Memory) SaveIndex() {
	m.updating.Lock()
	defer m.updating.Unlock()
	if m.unsaved <= FewPairs {
		return
	}
	lock, err := atomicfile.TryLock(string(m.folder))
	if err != nil {
		return
	}
	defer lock.Unlock()
	// A pair that was forgotten meanwhile must not come back to the disk.
	if now, err := m.folder.read(0); err != nil || !bytes.HasPrefix(now, m.lines) {
		return
	}
	if atomicfile.Write(m.folder.indexPath(), func(w io.Writer) error { return m.index.write(w, m.model, m.lines) }) == nil {
		m.unsaved = 0
	}
}
