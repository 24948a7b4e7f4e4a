package eval

import (
	"cmp"
	"slices"
)

const (
	unlinked = -1
	// nearbyRepeats is how many occurrences of a word, on each side of its
	// expected place, can start a run. It keeps very long lines cheap.
	nearbyRepeats = 16
)

// matching links words of the output to words of a reference, one to one.
type matching struct {
	links []int  // by output word: a reference position, or unlinked
	taken []bool // by reference word
}

func newMatching(words, referenceWords int) matching {
	return matching{slices.Repeat([]int{unlinked}, words), make([]bool, referenceWords)}
}

// link adds as many links between equal words as it can. Longer common runs go
// first, and then those whose relative positions are closer.
func (m matching) link(words, reference []string) {
	places := map[string][]int{}
	for j, word := range reference {
		if !m.taken[j] {
			places[word] = append(places[word], j)
		}
	}
	linkable := func(i, j int) bool {
		return 0 <= i && i < len(words) && 0 <= j && j < len(reference) &&
			m.links[i] == unlinked && !m.taken[j] && words[i] == reference[j]
	}
	linkIfFree := func(i, j int) {
		if linkable(i, j) {
			m.links[i], m.taken[j] = j, true
		}
	}

	type run struct{ i, j, length, distance int }
	var runs []run
	for i, word := range words {
		all := places[word]
		middle, _ := slices.BinarySearch(all, i*len(reference)/len(words))
		for _, j := range all[max(middle-nearbyRepeats, 0):min(middle+nearbyRepeats, len(all))] {
			length := 0
			for !linkable(i-1, j-1) && linkable(i+length, j+length) {
				length++
			}
			if length > 0 {
				runs = append(runs, run{i, j, length, abs((2*i+length)*len(reference) - (2*j+length)*len(words))})
			}
		}
	}
	slices.SortFunc(runs, func(a, b run) int {
		return cmp.Or(b.length-a.length, a.distance-b.distance, a.i-b.i, a.j-b.j)
	})
	for _, r := range runs {
		for n := range r.length {
			linkIfFree(r.i+n, r.j+n)
		}
	}

	// Repeats too far apart to start a run are paired from left to right.
	for i, word := range words {
		for m.links[i] == unlinked && len(places[word]) > 0 {
			linkIfFree(i, places[word][0])
			places[word] = places[word][1:]
		}
	}
}
