package kenlm

import (
	"context"
	"fmt"
	"io"
	"math"
)

// A probing file has the scores of the unigrams in an array by id, and then for each
// order a table with linear probing. An entry is the n-gram's hash, 0 if it is
// unused, and its scores. The top order has no back-offs.

// The sizes of an n-gram's scores. Rest costs only guide KenLM's own search, and are ignored.
const (
	PlainScores = 8  // a log probability and a back-off
	RestScores  = 12 // and a rest cost
)

// ExtendHash returns the hash of an n-gram, from that of its suffix and its first word. A unigram's hash is its id.
func ExtendHash(suffix uint64, first uint32) uint64 {
	return suffix*8978948897894561157 ^ uint64(first+1)*17894857484156487943
}

// ProbingEntrySize returns the bytes of each n-gram of one order.
func ProbingEntrySize(order, topOrder int, scoresSize uint64) uint64 {
	switch order {
	case 1:
		return scoresSize
	case topOrder:
		return 8 + 4
	}
	return 8 + scoresSize
}

// ScoresSize returns PlainScores or RestScores.
func (f *File) ScoresSize() uint64 {
	if f.kind == restProbingKind {
		return RestScores
	}
	return PlainScores
}

// slotsFor must round as KenLM does, in single precision.
func (f *File) slotsFor(count int) uint64 {
	return max(uint64(count)+1, uint64(float32(f.multiplier*float32(count))))
}

func (f *File) layOutProbing(at uint64) (end uint64, err error) {
	for i, count := range f.Counts {
		slots := f.slotsFor(count)
		if i == 0 {
			slots = uint64(count) + 1
		}
		if slots > math.MaxUint32 {
			return 0, f.errorf("this KenLM file is damaged or too large: its table of %d-grams has %d slots", i+1, slots)
		}
		f.parts = append(f.parts, span{at, slots * ProbingEntrySize(i+1, len(f.Counts), f.ScoresSize())})
		at = f.parts[i].end()
	}
	return at, nil
}

// CopyProbing checks the n-grams of one order, copies their bytes, and returns their number.
func (f *File) CopyProbing(ctx context.Context, order int, out io.Writer) (count int, err error) {
	part, entrySize := f.parts[order-1], ProbingEntrySize(order, len(f.Counts), f.ScoresSize())
	check := func(w *window, at uint64) error {
		if math.IsNaN(float64(w.float(at))) || order < len(f.Counts) && !isFinite(w.float(at+4)) {
			return f.damaged("a score of a %d-gram is not a number", order)
		}
		if at%4096 < entrySize {
			return ctx.Err()
		}
		return nil
	}
	if order == 1 {
		count, part.size = len(f.Words), uint64(len(f.Words))*entrySize
		w := window{file: f}
		for at := part.start; at < part.end() && err == nil; at += entrySize {
			err = check(&w, at)
		}
	} else {
		count, err = f.eachEntry(part, entrySize, fmt.Sprintf("table of %d-grams", order), func(w *window, at uint64) error { return check(w, at+8) })
	}
	if err != nil {
		return 0, err
	}
	// Lower orders also hold the n-grams that KenLM added to a pruned model.
	if promised := f.Counts[order-1]; count < promised || count > promised && order == len(f.Counts) {
		return 0, f.damaged("its header promises %d %d-grams, but it holds %d", promised, order, count)
	}
	_, err = io.CopyN(out, io.NewSectionReader(f.source, int64(part.start), int64(part.size)), int64(part.size))
	return count, err
}

// isFinite also refuses a value so large that a sum of a few would be infinite.
func isFinite(value float32) bool { return math.Abs(float64(value)) <= 1e30 }

// eachEntry visits the offsets of the used entries of a hash table, and returns their
// number. It checks that a lookup would reach each, which a changed hash rarely passes.
func (f *File) eachEntry(table span, entrySize uint64, name string, visit func(w *window, at uint64) error) (count int, err error) {
	w, slots := window{file: f}, table.size/entrySize
	var run uint64        // where the current run of used slots starts
	firstWrapped := slots // the lowest home of the entries that wrapped around to the first run
	misplaced := false
	for slot := range slots {
		at := table.start + slot*entrySize
		hash := w.uint64(at)
		if hash == 0 {
			run = slot + 1
			continue
		}
		if home := hash % slots; home > slot && run == 0 {
			firstWrapped = min(firstWrapped, home)
		} else if home > slot || home < run {
			misplaced = true
		}
		if err := visit(&w, at); err != nil {
			return 0, err
		}
		count++
	}
	if misplaced || run == 0 || firstWrapped < run {
		return 0, f.damaged("its %s has an entry out of place", name)
	}
	return count, f.readErr
}
