package extract

import (
	"cmp"
	"slices"
)

// Preference grammars keep this many labellings of a rule, as Venugopal et al. (2009) do.
const (
	maxLabelings        = 100
	maxGaplessLabelings = 5
)

// mergedLabeling gathers the occurrences of a rule with one labelling.
type mergedLabeling struct {
	labels labeling
	count  count
	rule   int32 // in merger.rules
}

func compareGaps(a, b mergedLabeling) int { return slices.Compare(a.labels[1:], b.labels[1:]) }

func compareFrequencies(a, b mergedLabeling) int {
	if a.count != b.count {
		return cmp.Compare(b.count, a.count)
	}
	return slices.Compare(a.labels[:], b.labels[:])
}

// rankLabelings puts first the labellings that a mode keeps, from the most frequent down, and returns their number.
func rankLabelings(seen []mergedLabeling, mode Mode, gaps int) int {
	if mode == Canonical && len(seen) > 0 {
		seen[0] = slices.MinFunc(seen, compareFrequencies)
		return 1
	}
	slices.SortFunc(seen, compareFrequencies)
	switch {
	case mode == Strict:
		return len(seen)
	case gaps == 0:
		return min(len(seen), maxGaplessLabelings)
	}
	return min(len(seen), maxLabelings)
}

// labelIndex finds the labellings of the rule being merged.
type labelIndex struct {
	// places holds one more than the place in merger.labelings, by a hash of the
	// labels and of rule. It is emptied only now and then, since most rules have few.
	places table[int32]
	rule   uint64

	// The labellings of one record, and of one width of it.
	shares []mergedLabeling
	width  []labeling
}

func (x *labelIndex) beginRule() {
	const stale = 256
	if x.rule == 0 || x.places.used > stale {
		x.places.reset(8 * stale)
	}
	x.rule += goldenRatio
}

// addLabelings counts the labellings of a record of the last rule.
func (m *merger) addLabelings(o *occurrence) {
	x := &m.labelIndex
	var sum count
	x.shares = x.shares[:0]
	for rest := o.labels; len(rest) > 0; {
		var siblings uint64
		x.width, rest = cutLabelings(x.width, rest, o.shape.gaps())
		siblings, rest = cutUvarint(rest)
		share := shareOf(int(siblings), len(x.width))
		sum += share
		for _, labels := range x.width {
			x.shares = append(x.shares, mergedLabeling{labels: labels, count: share / count(len(x.width))})
		}
	}
	repeats := o.count / sum // the combiner may have merged equal records
	for _, l := range x.shares {
		hash := x.rule
		for _, label := range l.labels {
			hash = (hash + uint64(label)) * hashBase
		}
		place := x.places.at(mix(hash, 0))
		if *place == 0 {
			m.labelings = append(m.labelings, mergedLabeling{labels: l.labels, rule: int32(len(m.rules) - 1)})
			*place = int32(len(m.labelings))
		}
		m.labelings[*place-1].count += l.count * repeats
	}
}
