package grammar

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/stele-mt/stele/binfmt"
	"github.com/stele-mt/stele/trie"
)

// A rule's shape is its target side without the words, and its links. Few shapes
// are common, so most rules give theirs as one codeword.
//
// A shape is the target's length and an origin for each of its symbols. That is a
// position on the source side: of the same gap, or of the first word linked to this
// one. The numbers after the last position stand for a word with no link and for the
// two markers. Then come the order of the links, and those that are not origins.

// Origins, less the length of the source side.
const (
	noOrigin = iota
	beginOrigin
	endOrigin
)

// The orders of a rule's links.
const (
	bySource = iota
	byTarget
	asListed  // origins do not count as links
	orderBits = 2
)

// shapeWidth is the size of the longest shape that a code lists.
const shapeWidth = 48

func originWidth(sourceLength int) uint { return binfmt.Width(sourceLength + endOrigin) }

func linkWidths(sourceLength, targetLength int) (source, target uint) {
	return binfmt.Width(max(sourceLength-1, 0)), binfmt.Width(max(targetLength-1, 0))
}

func compareBySource(a, b Link) int {
	return cmp.Compare(uint32(a.Source)<<16|uint32(a.Target), uint32(b.Source)<<16|uint32(b.Target))
}

func compareByTarget(a, b Link) int {
	return compareBySource(Link{a.Target, a.Source}, Link{b.Target, b.Source})
}

// shaper works out shapes.
type shaper struct {
	origins []uint16
	others  []Link
	bits    binfmt.BitWriter
}

// findOrigins sets s.origins, and s.others to the links that they leave out.
func (s *shaper) findOrigins(r *Rule) {
	length := uint16(len(r.Source))
	s.origins, s.others = s.origins[:0], s.others[:0]
	for _, symbol := range r.Target {
		origin := length + noOrigin
		switch {
		case symbol == Begin:
			origin = length + beginOrigin
		case symbol == End:
			origin = length + endOrigin
		case symbol.IsGap():
			origin = uint16(slices.Index(r.Source, symbol))
		}
		s.origins = append(s.origins, origin)
	}
	for _, link := range r.Links {
		if s.origins[link.Target] == length+noOrigin && r.Source[link.Source] >= 0 {
			s.origins[link.Target] = link.Source
		} else {
			s.others = append(s.others, link)
		}
	}
}

// describe sets s.origins and s.bits for a whole, valid rule.
func (s *shaper) describe(r *Rule) {
	s.findOrigins(r)
	s.bits.Reset()
	s.bits.Count(len(r.Target))
	width := originWidth(len(r.Source))
	for _, origin := range s.origins {
		s.bits.Uint(uint64(origin), width)
	}
	order, listed := asListed, r.Links
	if slices.IsSortedFunc(r.Links, compareBySource) {
		order, listed = bySource, s.others
	} else if slices.IsSortedFunc(r.Links, compareByTarget) {
		order, listed = byTarget, s.others
	}
	s.bits.Uint(uint64(order), orderBits)
	s.bits.Count(len(listed))
	sourceWidth, targetWidth := linkWidths(len(r.Source), len(r.Target))
	for _, link := range listed {
		s.bits.Uint(uint64(link.Source)|uint64(link.Target)<<sourceWidth, sourceWidth+targetWidth)
	}
}

// readOrigins reads the start of a shape into r.origins.
func (r *Reader) readOrigins(shape *binfmt.BitReader, key []trie.Symbol) bool {
	length, width := shape.Count(), originWidth(len(key))
	if length > MaxSymbols {
		return false
	}
	origins := r.origins[:0]
	for range length {
		origins = append(origins, uint16(shape.Uint(width)))
	}
	r.origins = origins
	return true
}

// takeOrigins is a quicker readOrigins for a listed shape.
func (r *Reader) takeOrigins(shape uint64, key []trie.Symbol) bool {
	countWidth := uint(bits.TrailingZeros64(shape)) & 7
	shape >>= countWidth + 1
	length, width := 1<<countWidth+shape&(1<<countWidth-1)-1, originWidth(len(key))&15
	shape >>= countWidth
	origins := r.origins[:0]
	for range length {
		origins = append(origins, uint16(shape&(1<<width-1)))
		shape >>= width
	}
	r.origins = origins
	return length <= shapeWidth
}

// readLinks reads the rest of a shape, or with skip only moves past it.
func (r *Reader) readLinks(shape *binfmt.BitReader, key []trie.Symbol, skip bool) bool {
	order, count := shape.Uint(orderBits), shape.Count()
	sourceWidth, targetWidth := linkWidths(len(key), len(r.origins))
	if skip || !r.believes(shape, count) {
		shape.At += uint64(count) * uint64(sourceWidth+targetWidth)
		return skip
	}
	links := r.rule.Links[:0]
	for range count {
		links = append(links, Link{Source: uint16(shape.Uint(sourceWidth)), Target: uint16(shape.Uint(targetWidth))})
	}
	if order != asListed {
		for target, origin := range r.origins {
			if int(origin) < len(key) && key[origin] >= firstWordKey {
				links = append(links, Link{origin, uint16(target)})
			}
		}
	}
	switch order {
	case bySource:
		slices.SortFunc(links, compareBySource)
	case byTarget:
		slices.SortFunc(links, compareByTarget)
	}
	r.rule.Links = links
	return !slices.ContainsFunc(links, func(l Link) bool { return int(l.Source) >= len(key) || int(l.Target) >= len(r.origins) })
}
