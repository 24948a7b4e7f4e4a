package force

import (
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/train/corpus"
)

// keys hash a rule and its two sides, which are the ones that extraction
// counts: target sides that differ only in the order of their gaps are one.
type keys struct{ joint, source, target uint64 }

// Each kind of key starts from its own seed, so that one table can hold them all.
const (
	sourceSeed = iota + 1
	targetSeed
	labeledSeed
)

func keysOf(r *grammar.Rule) keys {
	k := keys{source: sourceSeed, target: targetSeed}
	for _, symbol := range r.Source {
		k.source = flat.Mix(k.source, uint64(symbol))
	}
	k.joint = flat.Mix(k.source, math.MaxInt64)
	for _, symbol := range r.Target {
		k.joint, k.target = flat.Mix(k.joint, uint64(symbol)), flat.Mix(k.target, uint64(max(symbol, grammar.Gap(0))))
	}
	return k
}

// labeled adds a rule's labels to its keys. The left-hand side is part of the target.
func (k keys) labeled(r *grammar.Rule) keys {
	lhs := flat.Pair(int32(labeledSeed), r.LHS)
	k = keys{flat.Mix(k.joint, lhs), flat.Mix(k.source, labeledSeed<<32), flat.Mix(k.target, lhs)}
	for _, label := range r.Gaps {
		k.joint, k.source = flat.Mix(k.joint, uint64(label)), flat.Mix(k.source, uint64(label))
	}
	for _, symbol := range r.Target {
		if symbol.IsGap() {
			k.target = flat.Mix(k.target, uint64(r.Gaps[symbol.GapIndex()]))
		}
	}
	return k
}

// Summary says what became of the pairs that were counted.
type Summary struct {
	Tally
	Skips []corpus.Skip
}

// Counts holds how often rules and their sides were used. It knows them by the
// ids of their words and labels, so it serves every grammar extracted from one corpus.
type Counts struct {
	Summary
	byKey map[uint64]float64
}

func newCounts() *Counts { return &Counts{byKey: map[uint64]float64{}} }

// usage is a number of uses of one rule.
type usage struct {
	keys
	count float64
}

func (c *Counts) add(u usage) {
	c.byKey[u.joint] += u.count
	c.byKey[u.source] += u.count
	c.byKey[u.target] += u.count
}

// frequencies returns P(source|target) and P(target|source), or zeros for an unused rule.
func (c *Counts) frequencies(k keys) [2]float64 {
	joint := c.byKey[k.joint]
	if joint == 0 {
		return [2]float64{}
	}
	return [2]float64{joint / c.byKey[k.target], joint / c.byKey[k.source]}
}

func countsFormat() binfmt.Format { return binfmt.Format{Kind: "counts", Version: 1} }

const entryBytes = 16

// Write writes the counts as ReadCounts reads them.
func (c *Counts) Write(out io.Writer) error {
	file := binfmt.NewWriter(out, countsFormat())
	file.Section("counts")
	var entries []byte
	for chunk := range slices.Chunk(slices.Sorted(maps.Keys(c.byKey)), 1<<12) {
		entries = entries[:0]
		for _, key := range chunk {
			entries = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(entries, key), math.Float64bits(c.byKey[key]))
		}
		file.Append(entries)
	}
	binfmt.WriteJSON(file, "summary", c.Summary)
	_, err := file.Finish()
	return err
}

// ReadCounts returns the sum of the counts in some files.
func ReadCounts(paths ...string) (*Counts, error) {
	c := newCounts()
	for _, path := range paths {
		file, err := binfmt.Open(path, countsFormat())
		if err != nil {
			return nil, err
		}
		for entries := file.Section("counts").Copy(); len(entries) >= entryBytes; entries = entries[entryBytes:] {
			c.byKey[binary.LittleEndian.Uint64(entries)] += math.Float64frombits(binary.LittleEndian.Uint64(entries[8:]))
		}
		c.Merge(binfmt.ReadJSON[Summary](file, "summary"))
		if err := errors.Join(file.Err(), file.Close()); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Merge adds the pairs of another summary.
func (s *Summary) Merge(other Summary) {
	s.Parsed, s.Unparsed, s.Skipped = s.Parsed+other.Parsed, s.Unparsed+other.Unparsed, s.Skipped+other.Skipped
	s.Skips = append(s.Skips, other.Skips...)
}
