package force

import (
	"cmp"
	"slices"

	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/extract"
	"github.com/stele-mt/stele/train/label"
)

// One stray link can tie more words together than any rule holds. If no other pair
// gives rules for those words, the whole pair has no parse, though most of it is sound.

// MaxPieceWords is the longest piece that is forced in place of such a pair. It is
// the usual limit of extraction, so that a piece nearly always has a parse.
const MaxPieceWords = 10

// piece is a phrase pair within a sentence pair.
type piece struct{ source, target label.Span }

// cutter cuts one sentence pair at a time into pieces.
type cutter struct {
	finder *extract.PairFinder
	all    []piece
}

func newCutter() cutter {
	return cutter{finder: extract.NewPairFinder(extract.Options{MaxSpan: MaxPieceWords})}
}

// cut returns tight phrase pairs that do not overlap, taking the longest first. They live until the next call.
func (c *cutter) cut(text *corpus.Parallel, pair int) []piece {
	c.all = c.all[:0]
	for source, target := range c.finder.Pairs(text, pair) {
		c.all = append(c.all, piece{source, target})
	}
	words := func(p piece) int { return p.source.End - p.source.Start }
	slices.SortStableFunc(c.all, func(a, b piece) int { return cmp.Compare(words(b), words(a)) })
	taken := c.all[:0]
	for _, p := range c.all {
		overlaps := func(other piece) bool { return p.source.Start < other.source.End && other.source.Start < p.source.End }
		if !slices.ContainsFunc(taken, overlaps) {
			taken = append(taken, p)
		}
	}
	return taken
}
