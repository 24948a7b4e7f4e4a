package rules

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/model"
)

// A stored ranking spares the decoder from scoring every rule of a side to find
// the best few. It is only ever a shortcut: its name hashes all that it depends
// on, and without it the decoder computes the same bytes as it goes.

func rankingFormat() binfmt.Format { return binfmt.Format{Kind: "ranking", Version: 1} }

type storedRanking struct {
	file          *binfmt.File
	selection     Selection
	lists, starts binfmt.Section
}

// Selection returns the rules that the given settings try.
func (m *Model) Selection(match model.Match, tableLimit int) Selection {
	return Selection{Limit: tableLimit, ByLabels: match == model.Strict && m.Labeled}
}

func (w *Weighted) rankingName(table int) string {
	var lmWeights, unknownWeights []float32
	for _, entry := range w.Config.LMs {
		lmWeights, unknownWeights = append(lmWeights, w.Weights.Scaled(entry.Feature)), append(unknownWeights, w.Weights.Scaled(entry.UnknownFeature))
	}
	perWord := w.Weights.Scaled(w.Config.WordPenalty.Feature) * float32(w.Config.WordPenalty.Value)
	key := fmt.Appendln(nil, rankingFormat(), w.Grammars[table].Identity(), w.ruleWeights[table], lmWeights, unknownWeights, perWord)
	for _, m := range w.LMs {
		key = binary.LittleEndian.AppendUint64(key, m.Identity())
	}
	key = fmt.Append(key, w.Selection(w.Config.Search.Match, w.Config.Search.TableLimit))
	if own := w.Config.Grammars[table].TableLimit; own != nil {
		key = fmt.Append(key, *own)
	}
	if w.Config.Factors != nil { // they decide which part of a word each LM scores
		key = fmt.Append(key, w.Config.Grammars[table].TargetFactors)
		for _, entry := range w.Config.LMs {
			key = fmt.Appendln(key, entry.Factor)
		}
	}
	return model.FileName("ranking", xxhash.Sum64(key))
}

// IsRanked reports whether the model's folder holds a ranking of all its rules for these weights.
func (w *Weighted) IsRanked() bool {
	for _, ranking := range w.stored {
		if ranking == nil {
			return false
		}
	}
	return true
}

func (w *Weighted) openRanking(table int) (*storedRanking, error) {
	file, err := binfmt.Open(filepath.Join(w.Dir, w.rankingName(table)), rankingFormat())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r := &storedRanking{file, binfmt.ReadJSON[Selection](file, "selection"), file.Section("lists"), file.Section("sides")}
	if err := file.Err(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return r, nil
}

// StoreRankings adds to draft, whose folder holds the files that config names, a ranking
// of each grammar for the model's default search. It returns the names of the files.
func StoreRankings(ctx context.Context, draft *model.Draft, config model.Config, weights model.Weights, threads int) (names []string, err error) {
	m, err := Open(draft.Dir, config)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	w := m.weigh(weights)
	for table := range m.Grammars {
		names = append(names, w.rankingName(table))
		write := func(out io.Writer) error {
			return w.Guard(func() error { return w.writeRanking(ctx, out, table, threads) })
		}
		if err := draft.AddNamed(names[table], write); err != nil {
			return nil, err
		}
	}
	return names, m.Err()
}

func (w *Weighted) writeRanking(ctx context.Context, out io.Writer, table, threads int) error {
	const batch = 2048
	type rankedBatch struct {
		lists []byte
		ends  []int
	}
	starts, err := binfmt.NewSpool(w.Dir)
	if err != nil {
		return err
	}
	defer starts.Discard()
	selection := w.Selection(w.Config.Search.Match, w.Config.Search.TableLimit)
	rankers := make([]*ranker, parallel.Threads(threads))
	sides, size := int(w.Grammars[table].Sides), 0
	file := binfmt.NewWriter(out, rankingFormat())
	file.Section("lists")
	starts.AppendUint64(0)
	err = parallel.OrderedFor(ctx, threads, 4, (sides+batch-1)/batch,
		func(worker, index int) (ranked rankedBatch, _ error) {
			if rankers[worker] == nil {
				rankers[worker] = newRanker(w, nil)
			}
			ranked.ends = make([]int, 0, batch)
			for side := index * batch; side < min((index+1)*batch, sides); side++ {
				ranked.lists = rankers[worker].appendRanking(ranked.lists, table, grammar.Side(side), selection)
				ranked.ends = append(ranked.ends, len(ranked.lists))
			}
			return ranked, w.Model.Err()
		},
		func(ranked rankedBatch) error {
			for _, end := range ranked.ends {
				starts.AppendUint64(uint64(size + end))
			}
			size += len(ranked.lists)
			file.Append(ranked.lists)
			return file.Err()
		})
	if err != nil {
		return err
	}
	file.WriteSpool("sides", starts)
	binfmt.WriteJSON(file, "selection", selection)
	_, err = file.Finish()
	return err
}

// appendCached is appendRanking, but computes each ranking only once.
func (r *ranker) appendCached(out []byte, table int, side grammar.Side, selection Selection) []byte {
	key := cacheKey{table, side, selection}
	if ranking, ok := r.cache.get(key); ok {
		return append(out, ranking...)
	}
	start := len(out)
	out = r.appendRanking(out, table, side, selection)
	r.cache.put(key, out[start:])
	return out
}

type cacheKey struct {
	table     int
	side      grammar.Side
	selection Selection
}

// rankingCache holds the rankings computed so far. It empties when it is full:
// the frequent sides, which are the costly ones, are soon back.
type rankingCache struct {
	mutex   sync.RWMutex
	entries map[cacheKey][2]int32
	data    []byte
}

const maxCacheBytes = 128 << 20

func (c *rankingCache) get(key cacheKey) ([]byte, bool) {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	entry, ok := c.entries[key]
	return c.data[entry[0]:entry[1]], ok
}

func (c *rankingCache) put(key cacheKey, ranking []byte) {
	const entryBytes = 64
	if len(ranking) > maxCacheBytes {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.entries == nil || len(c.data)+entryBytes*len(c.entries) > maxCacheBytes {
		c.entries, c.data = map[cacheKey][2]int32{}, nil // readers may still hold the old bytes
	}
	c.entries[key] = [2]int32{int32(len(c.data)), int32(len(c.data) + len(ranking))}
	c.data = append(c.data, ranking...)
}
