package train

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/internal/textio"
)

const (
	// A held-out dev set has at most one pair in devShare, and with the copies
	// of its sentences takes at most twice that from training.
	devShare = 10
	// minHeldOut is the fewest sentences worth tuning on: with fewer, the initial weights are better.
	minHeldOut = 50
	// maxHeldOutWords keeps whole documents out of the dev set.
	maxHeldOutWords = 100
)

// heldOut is a dev set that is taken from the corpus.
type heldOut struct {
	Pairs    []int    // their places in the corpus, in order
	Targets  []uint64 // the wording of their translations
	Withheld []int    // the places of these pairs, and of all that share a side with one
}

// wording hashes a line, such that case, spacing and punctuation make no difference.
func wording(line string) uint64 {
	return xxhash.Sum64String(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsPunct(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFC.String(line)))
}

// holdOut picks up to most pairs from all over the corpus, whatever the seed.
// withheld marks them, and every other pair that shares a side with one.
func holdOut(source, target []string, most int) (held heldOut, withheld []bool) {
	type candidate struct {
		pair           int
		source, target uint64
	}
	var all, candidates []candidate
	sources, targets := map[uint64]int{}, map[uint64]int{}
	for i := range source {
		c := candidate{i, wording(source[i]), wording(target[i])}
		all = append(all, c)
		sources[c.source]++
		targets[c.target]++
		sourceWords, targetWords := len(textio.Fields(source[i])), len(textio.Fields(target[i]))
		if min(sourceWords, targetWords) > 0 && max(sourceWords, targetWords) <= maxHeldOutWords {
			candidates = append(candidates, c)
		}
	}
	// Sentences that occur often come last: training would miss them most.
	const rare = 2
	copies := func(c candidate) int { return max(sources[c.source], targets[c.target]) }
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(max(copies(a), rare), max(copies(b), rare)), cmp.Compare(a.source, b.source), cmp.Compare(a.pair, b.pair))
	})
	most, budget := min(most, len(candidates)/devShare), 2*len(candidates)/devShare
	heldSources, heldTargets := map[uint64]bool{}, map[uint64]bool{}
	for _, c := range candidates {
		cost := sources[c.source] + targets[c.target] - 1
		if len(held.Pairs) == most || cost > budget {
			break
		}
		if !heldSources[c.source] && !heldTargets[c.target] {
			heldSources[c.source], heldTargets[c.target], budget = true, true, budget-cost
			held.Pairs, held.Targets = append(held.Pairs, c.pair), append(held.Targets, c.target)
		}
	}
	withheld = make([]bool, len(source))
	if len(held.Pairs) < min(minHeldOut, most) || len(candidates)/devShare < minHeldOut {
		return heldOut{}, withheld
	}
	for i, c := range all {
		withheld[i] = heldSources[c.source] || heldTargets[c.target]
		if withheld[i] {
			held.Withheld = append(held.Withheld, i)
		}
	}
	slices.Sort(held.Pairs)
	return held, withheld
}

// whyNoDev says why holdOut found no dev set in a corpus of so many pairs.
func whyNoDev(pairs int) string {
	if pairs < minHeldOut*devShare {
		return "the corpus is too small"
	}
	return fmt.Sprintf("the corpus has %d pairs, but too few different sentences of at most %d words", pairs, maxHeldOutWords)
}
