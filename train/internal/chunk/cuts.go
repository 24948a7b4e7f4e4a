package chunk

import "github.com/stele-mt/stele/train/corpus"

// Cuts reports, for each source word of an aligned pair, whether a chunk other
// than the first starts there. That is so when an aligned target word lies between
// the closest links of the word and of the last aligned word before it. So a chunk
// may run forwards or backwards, and an unaligned word joins the chunk on its left.
// links are sorted, as corpus.Parallel has them.
func Cuts(links []corpus.Link, sourceWords, targetWords int) []bool {
	alignedBefore := make([]int, targetWords+1)
	for _, link := range links {
		alignedBefore[link.Target+1] = 1
	}
	for i := range targetWords {
		alignedBefore[i+1] += alignedBefore[i]
	}
	cuts := make([]bool, sourceWords)
	var previous []corpus.Link
	for len(links) > 0 {
		n := 1
		for n < len(links) && links[n].Source == links[0].Source {
			n++
		}
		if low, high := closest(previous, links[:n]); high > low {
			cuts[links[0].Source] = alignedBefore[high] > alignedBefore[low+1]
		}
		previous, links = links[:n], links[n:]
	}
	return cuts
}

// closest returns the nearest two target positions of two words, the smallest on a tie.
func closest(first, second []corpus.Link) (low, high int) {
	found := false
	for _, a := range first {
		for _, b := range second {
			l, h := int(min(a.Target, b.Target)), int(max(a.Target, b.Target))
			if !found || h-l < high-low || h-l == high-low && l < low {
				low, high, found = l, h, true
			}
		}
	}
	return low, high
}
