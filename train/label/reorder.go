package label

import (
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/tree"
)

// Reordering labels, of the 0th order and then of the 1st.
const (
	mono int32 = iota
	inverted
	atomic
	permutation
	complexOrder

	fullyMonotone
	leftMonotone
	rightMonotone
	fullyInverted
	leftInverted
	rightInverted
	inPermutation
	inComplex
	discontinuous
	top
)

// reordering labels a pair by the alignment alone: by how the pair itself
// splits (0th order), or by how it sits among its neighbours (1st order).
type reordering struct {
	parentRelative     bool
	mergeDiscontinuous bool
}

func (r reordering) view() view { return &reorderingView{reordering: r} }

func (reordering) name(c tree.Category) string {
	return [...]string{
		"MONO", "INV", "ATOMIC", "PERM", "COMPLEX",
		"FM", "LM", "RM", "FI", "LI", "RI", "DP", "DC", "D", "TOP",
	}[c.A]
}

// corner tells which corners of phrase pairs lie at a point of the alignment
// grid. Two pairs bind when opposite corners of theirs meet.
type corner uint8

const (
	startStart corner = 1 << iota // of the source and of the target
	startEnd
	endStart
	endEnd
)

type reorderingView struct {
	reordering
	pairs   *pairTable
	corners []corner
}

func (v *reorderingView) at(source, target int) *corner {
	return &v.corners[source*len(v.pairs.target.links)+target]
}

func (v *reorderingView) load(_ int, pairs *pairTable) {
	v.pairs = pairs
	v.corners = flat.Zeroed(v.corners, len(pairs.source.links)*len(pairs.target.links))
	for _, p := range pairs.pairs {
		*v.at(p.source.Start, p.target.Start) |= startStart
		*v.at(p.source.Start, p.target.End) |= startEnd
		*v.at(p.source.End, p.target.Start) |= endStart
		*v.at(p.source.End, p.target.End) |= endEnd
	}
}

func (v *reorderingView) appendLabels(labels []tree.Category, source, target Span) []tree.Category {
	p := tightPair{v.pairs.source.core(source), v.pairs.target.core(target)}
	if v.parentRelative {
		return append(labels, tree.Category{A: v.binding(p)})
	}
	return append(labels, tree.Category{A: v.split(p)})
}

// split returns the 0th-order label.
func (v *reorderingView) split(p tightPair) int32 {
	// Taking away a smaller pair that shares a corner with p leaves a pair too.
	for _, left := range v.pairs.from(p.source.Start) {
		if left.source.End >= p.source.End {
			break
		}
		switch {
		case left.target.Start == p.target.Start:
			return mono
		case left.target.End == p.target.End:
			return inverted
		}
	}
	return v.unsplit(p.source)
}

// unsplit labels a pair that no cut divides into two.
func (v *reorderingView) unsplit(source Span) int32 {
	covered := 0
	for start := source.Start; start < source.End; {
		end := start
		for _, inner := range v.pairs.from(start) {
			if inner.source.End > source.End || inner.source == source {
				break
			}
			end = inner.source.End
		}
		covered += end - start
		start = max(end, start+1) // the widest inner pairs cannot overlap here
	}
	switch covered {
	case 0:
		return atomic
	case source.End - source.Start:
		return permutation
	}
	return complexOrder
}

// binding returns the 1st-order label.
func (v *reorderingView) binding(p tightPair) int32 {
	monotoneLeft := *v.at(p.source.Start, p.target.Start)&endEnd != 0
	monotoneRight := *v.at(p.source.End, p.target.End)&startStart != 0
	invertedLeft := *v.at(p.source.Start, p.target.End)&endStart != 0
	invertedRight := *v.at(p.source.End, p.target.Start)&startEnd != 0
	switch {
	case monotoneLeft && monotoneRight:
		return fullyMonotone
	case monotoneLeft:
		return leftMonotone
	case monotoneRight:
		return rightMonotone
	case invertedLeft && invertedRight:
		return fullyInverted
	case invertedLeft:
		return leftInverted
	case invertedRight:
		return rightInverted
	}
	// A pair that binds nothing has one smallest enclosing pair, which no cut divides.
	for start := p.source.Start; start >= 0; start-- {
		for _, parent := range v.pairs.from(start) {
			switch {
			case parent.source.End < p.source.End || parent.source == p.source:
			case v.mergeDiscontinuous:
				return discontinuous
			case v.unsplit(parent.source) == permutation:
				return inPermutation
			default:
				return inComplex
			}
		}
	}
	return top
}
