package pairing

import "math"

// vote is the outcome of one comparison with a rival.
type vote int8

const (
	abstain vote = iota
	ownWins
	rivalWins
)

func tally(votes []vote) (counts [3]int) {
	for _, v := range votes {
		counts[v]++
	}
	return counts
}

// stretch is a run of votes, with the log likelihood ratio of its being mismatched.
type stretch struct {
	first, end int
	evidence   float64
}

func (s stretch) length() int { return s.end - s.first }

// worstStretch finds the run with the most evidence, if any has enough, by Kadane's algorithm. It
// takes in either end of the corpus unless that end is evidently sound.
func worstStretch(votes []vote, r rates) (worst stretch) {
	weights := [...]float64{ownWins: math.Log(r.mismatched / r.sound), rivalWins: math.Log((1 - r.mismatched) / (1 - r.sound))}
	var run stretch
	for i, v := range votes {
		if run.evidence <= 0 {
			run = stretch{first: i}
		}
		run.end, run.evidence = i+1, run.evidence+weights[v]
		if run.evidence > worst.evidence {
			worst = run
		}
	}
	if worst.evidence < minEvidence {
		return stretch{}
	}
	isSound := func(votes []vote) bool {
		evidence := 0.0
		for _, v := range votes {
			evidence += weights[v]
		}
		return evidence < -minEvidence/3
	}
	if !isSound(votes[:worst.first]) {
		worst.first = 0
	}
	if !isSound(votes[worst.end:]) {
		worst.end = len(votes)
	}
	return worst
}

// place turns a stretch of the tested pairs into one of the corpus.
func (s stretch) place(tested []int, pairs, offset int) *Mismatch {
	m := &Mismatch{End: pairs, Offset: offset}
	if s.first > 0 {
		m.First = tested[s.first]
	}
	if s.end < len(tested) {
		m.End = tested[s.end-1] + 1
	}
	m.Share = float64(m.End-m.First) / float64(pairs)
	return m
}
