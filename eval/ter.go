package eval

import (
	"cmp"
	"math"
	"slices"

	"github.com/stele-mt/stele/grammar"
)

// The limits of sacreBLEU's search for shifts, which are part of the score.
const (
	maxShiftLength   = 10
	maxShiftDistance = 50
	maxShiftsTried   = 1000
)

// ter is the translation edit rate (Snover et al. 2006). Its statistics are the
// fewest edits to any reference, and the mean reference length.
type ter struct{ testSet }

func (m ter) sentence(index int, output string) []float64 {
	var vocabulary grammar.Vocabulary
	number := func(words []string) []int32 {
		ids := make([]int32, len(words))
		for i, word := range words {
			ids[i] = vocabulary.Add(word)
		}
		return ids
	}
	words, fewest := number(m.split(output)), math.MaxInt
	for _, reference := range m.references[index] {
		fewest = min(fewest, countEdits(slices.Clone(words), number(reference)))
	}
	return []float64{float64(fewest), meanLength(m.references[index])}
}

func (ter) score(sum []float64) float64 {
	if sum[1] == 0 {
		return 100 * min(sum[0], 1)
	}
	return 100 * (sum[0] / sum[1])
}

// countEdits greedily applies to words the shift that most lowers the edit
// distance, until none does, and returns the shifts plus the remaining distance.
func countEdits(words, reference []int32) int {
	if len(words) == 0 || len(reference) == 0 {
		return len(words) + len(reference)
	}
	table := newEditTable(len(words), reference)
	budget := maxShiftsTried
	var rotated []int32
	for applied := 0; ; applied++ {
		distance := table.fillForward(words)
		shifts := findShifts(words, reference, table.trace(words), budget)
		if budget -= len(shifts); budget <= 0 || len(shifts) == 0 {
			return applied + distance
		}
		slices.SortFunc(shifts, func(a, b shift) int {
			return cmp.Or(b.length-a.length, a.start-b.start, a.target-b.target)
		})
		table.fillBackward(words)
		best, least := shift{}, distance
		for _, candidate := range slices.Compact(shifts) {
			var from int
			from, rotated = candidate.rotate(words, rotated)
			if after := table.distanceWith(from, rotated); after < least {
				best, least = candidate, after
			}
		}
		if least == distance {
			return applied + distance
		}
		from, changed := best.rotate(words, rotated)
		copy(words[from:], changed)
	}
}

// shift moves length words from start to before the word at target.
type shift struct{ start, length, target int }

// rotate returns the stretch of words that the shift changes, in its new order,
// and where it begins. It reuses buffer.
func (s shift) rotate(words, buffer []int32) (from int, changed []int32) {
	end := s.start + s.length
	from, pivot, to := s.start, end, s.target
	switch {
	case s.target < s.start:
		from, pivot, to = s.target, s.start, end
	case s.target <= end: // a target inside the block counts from after its removal
		to = min(s.target+s.length, len(words))
	}
	return from, append(append(buffer[:0], words[pivot:to]...), words[from:pivot]...)
}

// findShifts lists the moves of a block with an error in it to a place, also
// with an error, where the reference has that block. It may stop at limit.
func findShifts(words, reference []int32, path editPath, limit int) []shift {
	var shifts []shift
	for start := 0; start < len(words) && len(shifts) < limit; start++ {
		for place := max(start-maxShiftDistance, 0); place <= min(start+maxShiftDistance, len(reference)-1); place++ {
			longest := min(maxShiftLength, len(words)-start, len(reference)-place)
			wrongHere, wrongThere := false, false
			for n := 0; n < longest && words[start+n] == reference[place+n]; n++ {
				wrongHere = wrongHere || !path.wordMatched[start+n]
				wrongThere = wrongThere || !path.referenceMatched[place+n]
				facing := path.wordsBefore[place+1] - 1
				if !wrongHere || !wrongThere || start <= facing && facing <= start+n {
					continue
				}
				for j := place; j <= place+n+1; j++ {
					if j == place || path.wordsBefore[j] != path.wordsBefore[j-1] {
						shifts = append(shifts, shift{start, n + 1, path.wordsBefore[j]})
					}
				}
			}
		}
	}
	return shifts
}
