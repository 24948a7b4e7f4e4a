package extract

import "sync/atomic"

// targetTotals sums the counts of the target sides that it was told to want, by
// their hashes. In Strict mode it sums their labelled forms too.
type targetTotals struct {
	table[uint64]
	side mergedSide
}

// labelledHash extends the hash of a rule, or of its target side, by a labelling.
func labelledHash(hash uint64, order shape, labels labeling) uint64 {
	hash = mix(hash, uint64(labels[0]))
	for rank := range order.gaps() {
		hash = mix(hash, uint64(labels[1+order.inTarget(rank)]))
	}
	return hash
}

// want adds the target sides of some merged rules.
func (t *targetTotals) want(merged []byte, options *Options) {
	for len(merged) > 0 {
		merged = t.side.cut(merged, options)
		for i := range t.side.entries {
			e := &t.side.entries[i]
			hash := hashSide(e.target)
			t.at(hash)
			if options.strict() {
				t.at(labelledHash(hash, e.shape, e.labels))
			}
		}
	}
}

// add counts the sightings of a scanner. Any number of goroutines may add at once.
func (t *targetTotals) add(s *scanner) {
	var fetched uint64
	for i := range s.sightings {
		fetched += t.home(s.sightings[i].targetHash).key // with no branch, the cache misses overlap
	}
	s.fetched += fetched
	strict := s.options.strict()
	for i := range s.sightings {
		seen := &s.sightings[i]
		if !t.addIfWanted(seen.targetHash, seen.share) || !strict {
			continue
		}
		labelings := s.labelingsOf(seen)
		for _, labels := range labelings {
			t.addIfWanted(labelledHash(seen.targetHash, seen.shape, labels), seen.share/count(len(labelings)))
		}
	}
}

func (t *targetTotals) addIfWanted(hash uint64, c count) bool {
	s := t.find(hash)
	if s.key != 0 {
		atomic.AddUint64(&s.value, uint64(c))
	}
	return s.key != 0
}

func (t *targetTotals) total(hash uint64) float32 { return float32(count(t.find(hash).value).float()) }
