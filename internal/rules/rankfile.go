package rules

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/trie"
)

// A stored ranking spares the decoder from scoring every rule of a side to find
// the best few. It is only ever a shortcut: its name hashes all that it depends
// on, and without it the decoder computes the same bytes as it goes.

const (
	oldRankingVersion = 1
	rankingVersion    = 2
)

func rankingFormat(version uint64) binfmt.Format {
	return binfmt.Format{Kind: "ranking", Version: version}
}

type storedRanking struct {
	file      *binfmt.File
	selection Selection
	bests     binfmt.Section
	records   binfmt.Records
	old       *oldRanking // in place of those two
}

// Selection returns the rules that the given settings try.
func (m *Model) Selection(match model.Match, tableLimit int) Selection {
	return Selection{Limit: tableLimit, ByLabels: match == model.Strict && m.Labeled}
}

func (w *Weighted) rankingName(table int, version uint64) string {
	var lmWeights, unknownWeights []float32
	for _, entry := range w.Config.LMs {
		lmWeights, unknownWeights = append(lmWeights, w.Weights.Scaled(entry.Feature)), append(unknownWeights, w.Weights.Scaled(entry.UnknownFeature))
	}
	perWord := w.Weights.Scaled(w.Config.WordPenalty.Feature) * float32(w.Config.WordPenalty.Value)
	key := fmt.Appendln(fmt.Appendf(nil, "{ranking %d} ", version), w.Grammars[table].Identity(), w.ruleWeights[table], lmWeights, unknownWeights, perWord)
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

// openRanking returns nil if the folder has no ranking for the weights.
func (w *Weighted) openRanking(table int) (*storedRanking, error) {
	open := func(version uint64) (*binfmt.File, error) {
		return binfmt.OpenInPlace(filepath.Join(w.Dir, w.rankingName(table, version)), rankingFormat(version))
	}
	file, err := open(rankingVersion)
	if errors.Is(err, fs.ErrNotExist) {
		file, err = open(oldRankingVersion)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r := &storedRanking{file: file, selection: binfmt.ReadJSON[Selection](file, "selection")}
	if file.Version() == oldRankingVersion {
		r.old = &oldRanking{file.Section("lists"), file.Section("sides"), r.selection.ByLabels}
	} else {
		r.bests, r.records = file.Section("bests"), file.Records("lists")
	}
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
		names = append(names, w.rankingName(table, rankingVersion))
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
	type rankedBatch struct {
		bests   []byte
		records binfmt.BitWriter
		ends    []uint64
	}
	bests, err := binfmt.NewSpool(w.Dir)
	if err != nil {
		return err
	}
	defer bests.Discard()
	selection := w.Selection(w.Config.Search.Match, w.Config.Search.TableLimit)
	rankers := make([]*ranker, parallel.Threads(threads))
	file := binfmt.NewWriter(out, rankingFormat(rankingVersion))
	records := file.Records("lists")
	batches, eachSide := w.Grammars[table].Batches()
	err = parallel.OrderedFor(ctx, threads, 4, batches,
		func(worker, batch int) (*rankedBatch, error) {
			if rankers[worker] == nil {
				rankers[worker] = newRanker(w, nil)
			}
			ranked := new(rankedBatch)
			return ranked, eachSide(batch, func(side grammar.Side, key []trie.Symbol) error {
				rankers[worker].rank(table, side, key, selection)
				b := rankers[worker].writeRecord(&ranked.records, selection.ByLabels)
				ranked.bests, ranked.ends = append(ranked.bests, byte(b)), append(ranked.ends, ranked.records.Len())
				return w.Model.Err()
			})
		},
		func(ranked *rankedBatch) error {
			records.Add(ranked.records.Reader(), ranked.ends)
			_, err := bests.Write(ranked.bests)
			return errors.Join(err, file.Err())
		})
	if err != nil {
		return err
	}
	records.Finish()
	file.WriteSpool("bests", bests)
	binfmt.WriteJSON(file, "selection", selection)
	_, err = file.Finish()
	return err
}

// locate fills in the ranking's part of some sides' places.
func (r *storedRanking) locate(sides []grammar.Side, places []*sidePlace) {
	for i, side := range sides {
		places[i].best = farBest
		if stored := r.bests.Bytes(int64(side), int64(side)+1); len(stored) > 0 {
			places[i].best = max(best(stored[0]), farBest)
		}
	}
	for i, side := range sides {
		places[i].from, places[i].to = r.records.Range(side)
	}
}

func (r *storedRanking) record(place *sidePlace) record {
	if !r.records.Check(place.from, place.to) {
		return record{best: farBest}
	}
	return record{r.records.Unchecked(place.from), place.to, place.best}
}
