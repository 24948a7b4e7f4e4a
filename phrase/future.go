package phrase

import "github.com/stele-mt/stele/lm"

// Most search errors drop a hypothesis whose last words would have suited the next
// phrase. So an option's estimate includes a share of what the LM gives the best
// of the few options that are likeliest to follow it.
const (
	followerCount  = 3
	lookaheadShare = 0.6
)

// follower is a likely option for the words from some position on.
type follower struct {
	fragment lm.Fragment
	score    float32 // the estimate for the rest of the sentence, if it starts so
}

// outlook holds the estimates for the untranslated words of one sentence.
type outlook struct {
	futures   []float32
	followers [][followerCount]follower // by position, best first
}

// future returns the estimated score of the best translation of some words.
func (s *Search) future(start, end int32) float32 { return s.futures[start*(s.words+1)+end] }

func (s *Search) estimateFutures() {
	width := s.words + 1
	s.futures = append(s.futures[:0], make([]float32, width*width)...)
	s.followers = append(s.followers[:0], make([][followerCount]follower, width)...)
	s.followers[s.words][0].fragment = s.endFragment
	for start := s.words - 1; start >= 0; start-- {
		row := s.futures[start*width:][:width]
		for end := start + 1; end < width; end++ {
			row[end] = impossible
		}
		for id, last := s.spansFrom(start); id < last; id++ {
			sp := &s.spans[id]
			s.estimateSpan(sp)
			rest := s.futures[sp.end*width:][:width]
			for end := sp.end; end < width; end++ {
				if sum := sp.estimate + rest[end]; sum > row[end] {
					row[end] = sum
				}
			}
		}
	}
}

// estimateSpan needs the estimates for all later positions.
func (s *Search) estimateSpan(sp *span) {
	ceiling, rest := impossible, s.future(sp.end, s.words)
	sp.estimate = impossible
	for i := sp.last - 1; i >= sp.first; i-- {
		o := &s.optionList[i]
		o.lookahead = lookaheadShare * s.gainAfter(o.fragment, &s.followers[sp.end])
		o.ahead[0] += o.lookahead
		o.ahead[1] += o.lookahead / 2 // with a gap behind it, the next phrase may lie elsewhere
		ceiling = max(ceiling, o.score+o.most())
		o.ceiling, sp.estimate = ceiling, max(sp.estimate, o.score+o.inOrder())
		added := follower{o.fragment, o.score + o.inOrder() + rest}
		for k, f := range s.followers[sp.start] {
			if f.isNone() || added.score > f.score {
				s.followers[sp.start][k], added = added, f
				if f.isNone() {
					break
				}
			}
		}
	}
}

func (f follower) isNone() bool { return f.fragment == lm.Fragment{} }

// gainAfter returns the most that the LM adds to a follower of some words, less its lag behind the first.
func (s *Search) gainAfter(words lm.Fragment, followers *[followerCount]follower) (gain float32) {
	for k, f := range followers {
		if f.isNone() {
			break
		}
		_, change := s.joiner.Join(words, f.fragment)
		change += f.score - followers[0].score
		if k == 0 || change > gain {
			gain = change
		}
	}
	return gain
}
