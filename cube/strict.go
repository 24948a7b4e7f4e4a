package cube

import (
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
)

// Under strict matching a side has a list of rules for each tuple of gap labels,
// often thousands, and most tuples have no fillers over a given span.

// labelIndex finds the tuples that do.
type labelIndex struct {
	byLabel   flat.Table // the best item of a bin and label
	labelBits []labelSet // by bin
	firstKey  []int32    // by side: 1 + where its keys start, once they are made
	keys      []listKey
}

// listKey is what decides, for most lists, that they are not worth starting.
type listKey struct {
	score float32
	outer [2]grammar.Label // of the first and the last gap
}

// labelSet has a bit for each label of a bin's items. Many labels share bits.
type labelSet [labelWords]uint64

const labelWords = 128

func (set *labelSet) add(label grammar.Label) { set[uint32(label)/64%labelWords] |= 1 << (label & 63) }

// bit is odd if the set may hold the label.
func (set *labelSet) bit(label grammar.Label) uint64 {
	return set[uint32(label)/64%labelWords] >> (label & 63)
}

func (x *labelIndex) clearLabels(sides int) {
	x.byLabel.Clear()
	x.firstKey, x.keys = flat.Zeroed(x.firstKey, sides), x.keys[:0]
}

// resetLabelBits leaves a bin with no labels or, if it has a wildcard, with all.
func (s *Search) resetLabelBits(id int32) {
	if missing := len(s.bins) - len(s.labelBits); missing > 0 {
		s.labelBits = append(s.labelBits, make([]labelSet, missing)...)
	}
	var word uint64
	if s.bins[id].wildcard != 0 {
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
			s.keys = append(s.keys, listKey{r.Score, [2]grammar.Label{gaps[0], gaps[len(gaps)-1]}})
		}
	}
	return s.keys[s.firstKey[side]-1:][:len(heads)]
}

// seedByLabels is seed for a side whose gaps take only their own labels.
func (s *Search) seedByLabels(c cubes, heads []int32, ceiling float32) {
	keys := s.keysOf(c.side, heads)
	end := len(keys)
	if c.alone {
		end = c.done + 1
	} else if batch := 2*c.done + firstBatch; batch < end && !s.guided {
		s.postpone(cubes{side: c.side, bins: c.bins, done: batch}, keys[batch].score+ceiling)
		end = batch
	}
	first, last := &s.labelBits[c.bins[0]], &s.labelBits[c.bins[len(c.bins)-1]]
	for i := c.done; i < end; i++ {
		key := &keys[i]
		if key.score+ceiling < s.floor {
			return
		}
		if first.bit(key.outer[0])&last.bit(key.outer[1])&1 == 0 {
			continue
		}
		labels := key.outer[:]
		if len(c.bins) > len(labels) {
			labels = s.sentence.GapsOf(&s.sentence.Rules[heads[i]])
		}
		if !s.matchLabels(c.bins, labels) {
			continue
		}
		if !s.guided && i >= firstBatch && !c.alone {
			// Its fillers are mostly too poor for the queue ever to come down to it.
			s.postpone(cubes{side: c.side, bins: c.bins, done: i, alone: true}, s.plusCorner(key.score))
		} else if key.score+s.ceiling() >= s.floor {
			s.start(heads[i], sameLabel, c.lag)
		}
	}
}

// matchLabels sets s.corner to the best fillers that have the given labels, if there are such.
func (s *Search) matchLabels(bins []int32, labels []grammar.Label) bool {
	for k, id := range bins {
		best := s.byLabel.Get(flat.Pair(id, labels[k]))
		if best == 0 {
			if best = s.bins[id].wildcard; best == 0 {
				return false
			}
		}
		s.corner[k] = best
	}
	return true
}
