package rules

import (
	"math"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/grammar"
)

// A search needs little of a rule until it loads it, and loading computes its exact
// score. So a ranking holds only rough scores, rounded up, and has two parts for each
// source side. One byte gives the score of its best rule, which is all that a search
// asks of most sides. A record of bits gives its lists, and is empty if that byte
// says it all. docs/binary-format.md specifies both.

// level is a score in eighths, rounded up.
type level int32

const (
	levelsPerUnit = 8
	maxLevel      = 1 << 27
	// Within a list, the distance below the head is rounded down to a multiple of 1<<dropShift levels.
	dropShift     = 1
	dropWidthBits = 5
)

func levelOf(score float32) level {
	if scaled := math.Ceil(float64(score) * levelsPerUnit); scaled > -maxLevel {
		return level(min(scaled, maxLevel))
	}
	return -maxLevel
}

func (l level) score() float32 { return float32(l) / levelsPerUnit }

// best is the level of a side's best rule, counted down from topLevel.
type best uint8

const (
	unknownBest best = iota // not read from a stored ranking
	farBest                 // out of range: only the side's record tells
	topBest

	topLevel level = 6 * levelsPerUnit
)

func bestOf(l level) best {
	if l > topLevel || topLevel-l > math.MaxUint8-level(topBest) {
		return farBest
	}
	return topBest + best(topLevel-l)
}

// level undoes bestOf. For farBest it is only a base for the record to count from.
func (b best) level() level { return topLevel - level(b) + level(topBest) }

// writeRecord appends the record for the side that was just ranked, and returns its best.
func (r *ranker) writeRecord(out *binfmt.BitWriter, byLabels bool) best {
	if len(r.groups) == 0 {
		return farBest
	}
	b, labelled := bestOf(levelOf(r.rules[r.groups[0].start].estimate)), byLabels && r.arity > 0
	if len(r.rules) == 1 && r.rules[0].offset == r.first && b != farBest && !labelled {
		return b
	}
	out.Count(len(r.groups) - 1)
	for _, group := range r.groups {
		if labelled {
			for _, label := range r.labels[group.labels:][:r.arity] {
				out.Count(int(label))
			}
		}
		r.writeList(out, r.rules[group.start:group.end], b.level())
	}
	return b
}

func (r *ranker) writeList(out *binfmt.BitWriter, rules []rankedRule, base level) {
	head := levelOf(rules[0].estimate)
	dropOf := func(rule rankedRule) uint64 { return uint64(max(head-levelOf(rule.estimate), 0)) >> dropShift }
	offsetWidth, dropWidth := binfmt.Width(r.end-r.first), binfmt.Width(dropOf(rules[len(rules)-1]))
	below := int(base - head)
	out.Count(max(2*below, -2*below-1))
	out.Count(len(rules) - 1)
	if len(rules) > 1 {
		out.Uint(uint64(dropWidth), dropWidthBits)
	}
	for i, rule := range rules {
		if i > 0 {
			out.Uint(dropOf(rule)&(1<<dropWidth-1), dropWidth)
		}
		out.Uint(uint64(rule.offset-r.first), offsetWidth)
	}
}

// openList is what is left of a list in a record.
type openList struct {
	bits                   binfmt.BitReader
	first                  grammar.Offset // of the side
	head                   level
	left                   int32
	offsetWidth, dropWidth uint8
}

// readList undoes writeList, and moves in past the list. It returns the offset of the head.
func readList(in *binfmt.BitReader, base level, first, end grammar.Offset) (openList, grammar.Offset) {
	below := in.Count()
	l := openList{first: first, head: base - level(below>>1^-(below&1)), left: int32(in.Count()), offsetWidth: uint8(binfmt.Width(end - first))}
	if l.left > 0 {
		l.dropWidth = uint8(in.Uint(dropWidthBits))
	}
	offset := first + grammar.Offset(in.Uint(uint(l.offsetWidth)))
	l.bits = *in
	in.At += uint64(l.left) * uint64(l.offsetWidth+l.dropWidth)
	return l, offset
}

// next returns the next rule of a list that has some left.
func (l *openList) next() (level, grammar.Offset) {
	l.left--
	drop := level(l.bits.Uint(uint(l.dropWidth)))
	return l.head - drop<<dropShift, l.first + grammar.Offset(l.bits.Uint(uint(l.offsetWidth)))
}
