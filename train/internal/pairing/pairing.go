// Package pairing finds stretches of a corpus whose two sides do not translate
// each other, as when one file has lost a line, or the source is a column of ids.
//
// It learns a small lexicon from one sample of the corpus. For each pair of
// another sample it then asks: does the source fit its own target better than it
// fits a rival target? In a sound corpus it mostly does, even if many pairs are
// noise. Where the sides are unrelated, a rival from far away wins half of the
// time. Where one side has slipped, the rival at that distance wins most of the time.
package pairing

import (
	"cmp"
	"context"
)

// Mismatch is a stretch of pairs that do not match. Its ends are approximate.
type Mismatch struct {
	First, End int // places in the corpus, from 0
	// Offset, unless it is 0, says that the translation of source i seems to be target i+Offset.
	Offset int
	// Share is the part of the corpus that the stretch takes. It is 1 if no part is known to match.
	Share float64
}

const (
	// maxOffset is the farthest neighbour that is tried as a rival.
	maxOffset = 10
	// minEvidence is the log likelihood ratio from which a stretch counts as a mismatch.
	minEvidence = 12
	// minTested spares a corpus that is too small to give so much evidence.
	minTested = 25
)

// rates are how often a pair's own target is taken to beat a rival, in a sound
// stretch and in a mismatched one. The first is low, to allow for much noise.
type rates struct{ sound, mismatched float64 }

// Find returns the most evident mismatch in a corpus of tokens that single spaces
// join, or nil. Its cost hardly depends on the size of the corpus.
func Find(ctx context.Context, source, target []string, threads int) (*Mismatch, error) {
	learning, testing := sample(source, target)
	if len(testing) < minTested {
		return nil, nil
	}
	votes, err := learnAndPoll(ctx, source, target, learning, testing, Mismatch{}, threads)
	if err != nil {
		return nil, err
	}
	found := conclude(votes, testing, len(source))
	suspected := Mismatch{End: len(source), Offset: strongestRival(votes)}
	if found != nil && found.Offset != 0 {
		suspected = *found
	}
	if suspected.Offset == 0 {
		return found, nil
	}
	// The lexicon was learnt from slipped pairs. One from mended pairs shows a slip far more clearly.
	if votes, err = learnAndPoll(ctx, source, target, learning, testing, suspected, threads); err != nil {
		return nil, err
	}
	return cmp.Or(conclude(votes, testing, len(source)), found), nil
}

// learnAndPoll trains a judge on the learning pairs, with a slip mended, and polls the testing pairs.
func learnAndPoll(ctx context.Context, source, target []string, learning, testing []int, slip Mismatch, threads int) (map[int][]vote, error) {
	var pairs []pair
	for _, i := range learning {
		translation := i
		if slip.First <= i && i < slip.End {
			translation += slip.Offset
		}
		if isUsable(target, translation) {
			pairs = append(pairs, pair{source[i], target[translation]})
		}
	}
	if len(pairs) == 0 {
		return nil, nil
	}
	j, err := newJudge(ctx, pairs, threads)
	if err != nil {
		return nil, err
	}
	return j.poll(source, target, testing), nil
}

// strongestRival returns the offset whose rival wins by the most votes, or 0 if none has a majority.
func strongestRival(votes map[int][]vote) (strongest int) {
	most := 0
	for offset := -maxOffset; offset <= maxOffset; offset++ {
		counts := tally(votes[offset])
		lead := counts[rivalWins] - counts[ownWins]
		if lead > most {
			strongest, most = offset, lead
		}
	}
	return strongest
}

// poll compares the targets of the tested pairs with their rivals. It returns a
// vote for each pair under each offset. Offset 0 stands for a rival from far away.
func (j *judge) poll(source, target []string, tested []int) map[int][]vote {
	votes := map[int][]vote{}
	for n, i := range tested {
		j.setSource(source[i])
		own := j.fit(target[i])
		for offset := -maxOffset; offset <= maxOffset; offset++ {
			rival := i + offset
			if offset == 0 {
				rival = tested[(n+len(tested)/3+n%blockPairs)%len(tested)]
			}
			v := abstain
			// No tested pair was learnt, so a rival that was would have an edge.
			if isUsable(target, rival) && !j.learnt[pair{source[i], target[rival]}] {
				v = compare(own, j.fit(target[rival]))
			}
			votes[offset] = append(votes[offset], v)
		}
	}
	return votes
}

func conclude(votes map[int][]vote, tested []int, pairs int) *Mismatch {
	unrelated := worstStretch(votes[0], rates{sound: 0.7, mismatched: 0.52})
	if beatsNeighbours(votes, unrelated) {
		unrelated = stretch{} // in a sorted corpus, far rivals can win just by being of another kind
	}
	offset, slipped := 0, stretch{}
	for candidate := -maxOffset; candidate <= maxOffset; candidate++ {
		s := worstStretch(votes[candidate], rates{sound: 0.55, mismatched: 0.25})
		if candidate != 0 && s.evidence > slipped.evidence {
			offset, slipped = candidate, s
		}
	}
	// Several slips add up to a long stretch, of which each offset explains only a part.
	if slipped.length() > 0 && slipped.length() > unrelated.length()*3/4 {
		return slipped.place(tested, pairs, offset)
	}
	if unrelated.length() > 0 {
		return unrelated.place(tested, pairs, 0)
	}
	return nil
}

// beatsNeighbours reports whether the pairs of a stretch clearly win against the rivals near them.
func beatsNeighbours(votes map[int][]vote, s stretch) bool {
	const clearly = 0.6
	own, all := 0, 0
	for offset, list := range votes {
		if offset != 0 {
			counts := tally(list[s.first:s.end])
			own, all = own+counts[ownWins], all+counts[ownWins]+counts[rivalWins]
		}
	}
	return float64(own) > clearly*float64(all)
}
