package grammar

import (
	"maps"
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/internal/prefix"
)

// A rule's left-hand side often follows from the two ends of its target side, and
// under boundary labels always. So each end gets a label: a gap its own, and a word
// that of a rule with just that word. A table gives the usual left-hand side for each
// pair of them, and a rule that has that one stores only a flag.

// maxGuessedLabels is the most labels for which there is such a table.
const maxGuessedLabels = 512

// wordLabels holds the label of each target word, or Goal for none.
type wordLabels []uint16

func (w *wordLabels) add(r *Rule) {
	if len(r.Target) != 1 || r.Target[0] < 0 || r.LHS >= maxGuessedLabels {
		return
	}
	word := int(r.Target[0])
	*w = append(*w, make([]uint16, max(word+1-len(*w), 0))...)
	(*w)[word] = uint16(r.LHS)
}

// endsOf returns a rule's place in a table for so many labels.
func endsOf(r *Rule, labels uint64, labelOf func(word Symbol) uint64) (place uint64) {
	if len(r.Target) == 0 {
		return 0
	}
	for _, symbol := range [...]Symbol{r.Target[0], r.Target[len(r.Target)-1]} {
		place *= labels
		if symbol >= 0 {
			place += labelOf(symbol)
		} else if symbol.IsGap() {
			place += uint64(r.Gaps[symbol.GapIndex()])
		}
	}
	return place
}

// labelGuesser is the writing side. With no labels, it guesses nothing.
type labelGuesser struct {
	labels uint64
	words  []uint64
	table  []uint64
}

func newLabelGuesser(g *Grammar, words wordLabels) *labelGuesser {
	if !g.Labeled || g.Labels.Len() > maxGuessedLabels {
		return &labelGuesser{}
	}
	labels := uint64(g.Labels.Len())
	guesser := &labelGuesser{labels, make([]uint64, g.Target.Len()), make([]uint64, labels*labels)}
	for word, label := range words[:min(len(words), len(guesser.words))] {
		guesser.words[word] = uint64(label) % labels
	}
	return guesser
}

func (g *labelGuesser) placeOf(r *Rule) uint64 {
	return endsOf(r, g.labels, func(word Symbol) uint64 { return g.words[word] })
}

// count notes a rule for learn.
func (g *labelGuesser) count(r *Rule, counts prefix.Counts) {
	if g.labels > 0 {
		counts[g.placeOf(r)*g.labels+uint64(r.LHS)]++
	}
}

// learn fills the table with the most frequent left-hand sides.
func (g *labelGuesser) learn(counts prefix.Counts) {
	most := make([]int64, len(g.table))
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		if place := key / g.labels; counts[key] > most[place] {
			most[place], g.table[place] = counts[key], key%g.labels
		}
	}
}

func (g *labelGuesser) guesses(r *Rule) bool {
	return g.labels > 0 && g.table[g.placeOf(r)] == uint64(r.LHS)
}

func (g *labelGuesser) write(file *binfmt.Writer) {
	file.WritePacked("guess.words", binfmt.Width(g.labels), slices.Values(g.words))
	file.WritePacked("guess.table", binfmt.Width(g.labels), slices.Values(g.table))
}
