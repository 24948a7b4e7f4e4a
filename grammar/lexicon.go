package grammar

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/prefix"
)

// The lexicon lists the usual translations of each source word, the most frequent
// first. A target word is stored as its rank in the row of the word that it is linked
// to, which takes a third of the bits of its id. A sentence needs only a few rows.

const (
	rankWidth = 10
	maxRank   = 1<<rankWidth - 1 // ranks count from 1, and 0 is a word that the row lacks
	// A row's class says how spread out its counts are, and chooses the code for its ranks. Class 0 is an empty row.
	classBits = 4
	maxClass  = 1<<classBits - 1
)

// lexicon is the writing side.
type lexicon struct {
	rows    []uint64 // by source word: where it starts in targets, above its class
	targets []uint64
	ranks   flat.Table // by wordPair
}

func wordPair(source, target Symbol) uint64 { return flat.Pair(source, target) }

// newLexicon takes counts by wordPair, and keeps the pairs that have least or more.
func newLexicon(pairs prefix.Counts, least int64, sourceWords int) *lexicon {
	type translation struct {
		source, target Symbol
		count          int64
	}
	var all []translation
	for pair, count := range pairs {
		if count >= least {
			all = append(all, translation{Symbol(pair >> 32), Symbol(pair), count})
		}
	}
	slices.SortFunc(all, func(a, b translation) int {
		return cmp.Or(cmp.Compare(a.source, b.source), cmp.Compare(b.count, a.count), cmp.Compare(a.target, b.target))
	})
	l := &lexicon{rows: make([]uint64, sourceWords)}
	for len(all) > 0 {
		source, start := all[0].source, len(l.targets)
		var total, rankBits int64
		for rank := 1; len(all) > 0 && all[0].source == source; rank, all = rank+1, all[1:] {
			total += all[0].count
			rankBits += all[0].count * int64(bits.Len(uint(rank-1)))
			if rank <= maxRank {
				l.targets = append(l.targets, uint64(all[0].target))
				*l.ranks.At(wordPair(source, all[0].target)) = int32(rank)
			}
		}
		l.rows[source] = uint64(start)<<classBits | uint64(min(1+3*rankBits/total, maxClass))
	}
	return l
}

func (l *lexicon) write(file *binfmt.Writer, wordWidth uint) {
	file.WritePacked("lexicon.rows", binfmt.Width(len(l.targets))+classBits, slices.Values(l.rows))
	file.WritePacked("lexicon.words", wordWidth, slices.Values(l.targets))
}
