package cube

import (
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
)

// Under strict matching a side has a list of rules for each tuple of gap labels,
// often thousands, and most tuples have no fillers over a given span.

// labelIndex finds the tuples that do.
type labelIndex struct {
	byLabel   flat.Table // the best item of a pile and label
	labelBits []labelSet // by pile
	firstKey  []int32    // by side: 1 + where its keys start, once they are made
	keys      []listKey
}

// listKey is what decides, for most lists, that they are not worth starting.
type listKey struct {
	score       float32
	first, last uint16 // the low bits of the outer gaps' labels
}

// labelSet has a bit for each label of a pile's items. Many labels share bits.
type labelSet [labelWords]uint64

const labelWords = 128

func (set *labelSet) add(label uint16) { set[label/64%labelWords] |= 1 << (label & 63) }

// bit is odd if the set may hold the label.
func (set *labelSet) bit(label uint16) uint64 { return set[label/64%labelWords] >> (label & 63) }

func (x *labelIndex) clearLabels(sides int) {
	x.byLabel.Clear()
	x.firstKey, x.keys = flat.Zeroed(x.firstKey, sides), x.keys[:0]
}

// resetLabelBits leaves a pile with no labels or, if it has a wildcard, with all.
func (s *Search) resetLabelBits(id int32) {
	if missing := len(s.piles) - len(s.labelBits); missing > 0 {
		s.labelBits = append(s.labelBits, make([]labelSet, missing)...)
	}
	var word uint64
	if s.piles[id].wildcard != 0 {
		word = ^word
	}
	for i := range s.labelBits[id] {
		s.labelBits[id][i] = word
	}
}

// keysOf returns the key of each list of a side that has gaps.
func (s *Search) keysOf(side int32, heads []int32) []listKey {
	if s.firstKey[side] == 0 {
		s.firstKey[side] = int32(len(s.keys) + 1)
		for _, head := range heads {
			r := &s.sentence.Rules[head]
			gaps := s.sentence.GapsOf(r)
			s.keys = append(s.keys, listKey{r.Score, uint16(gaps[0]), uint16(gaps[len(gaps)-1])})
		}
	}
	return s.keys[s.firstKey[side]-1:][:len(heads)]
}

// seedByLabels is seed for a side whose gaps take only their own labels.
func (s *Search) seedByLabels(c cubes, heads []int32, ceiling float32) {
	keys := s.keysOf(c.side, heads)
	if end := 2*c.done + firstBatch; end < len(keys) && !s.guided {
		s.postpone(cubes{c.side, c.piles, 0, end}, keys[end].score+ceiling)
		keys = keys[:end]
	}
	first, last := &s.labelBits[c.piles[0]], &s.labelBits[c.piles[len(c.piles)-1]]
	for i := c.done; i < len(keys); i++ {
		key := keys[i]
		if key.score+ceiling < s.floor {
			return
		}
		if first.bit(key.first)&last.bit(key.last)&1 == 0 {
			continue
		}
		if s.matchLabels(c.piles, s.sentence.GapsOf(&s.sentence.Rules[heads[i]])) && key.score+s.ceiling() >= s.floor {
			s.start(heads[i], sameLabel, c.lag)
		}
	}
}

// matchLabels sets s.corner to the best fillers that have the given labels, if there are such.
func (s *Search) matchLabels(piles []int32, labels []grammar.Label) bool {
	for k, id := range piles {
		best := s.byLabel.Get(flat.Pair(id, labels[k]))
		if best == 0 {
			if best = s.piles[id].wildcard; best == 0 {
				return false
			}
		}
		s.corner[k] = best
	}
	return true
}
