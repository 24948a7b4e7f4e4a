package text

import (
	"cmp"
	"slices"
)

// This file puts tags back into a translation, and quotes and brackets where the
// search lost them. A pair goes around the run of words that best matches what it
// held in the source. Pairs are placed from the outside in, each within its parent
// and apart from its siblings, so they are well nested whatever the links are.

// placed says that a token of the line goes before the piece at.
type placed struct{ at, token int }

// element is a pair with all that it holds, or one token, and the pieces that it goes around.
type element struct {
	tokens     []int
	start, end int
}

func (w *writer) placeTags() []placed {
	var tags []int
	for i := w.first; i < w.end; i++ {
		if w.line.tokens[i].kind == tag {
			tags = append(tags, i)
		}
	}
	return w.place(nil, tags, 0, len(w.pieces))
}

// place appends, in order, the places of some of the line's tokens among the pieces from start to end.
func (w *writer) place(out []placed, tokens []int, start, end int) []placed {
	var elements []element
	for len(tokens) > 0 {
		t := &w.line.tokens[tokens[0]]
		size := 1
		if at, found := slices.BinarySearch(tokens, t.partner); found {
			size = at + 1
		}
		if size > 1 || t.direction == alone {
			elements, tokens = append(elements, element{tokens: tokens[:size]}), tokens[size:]
			continue
		}
		// The partner is in another sentence, so no pair may reach across this token.
		at := w.split(w.positionOf(tokens[0]), start, end, t.direction == opens)
		out = append(w.placeElements(out, elements, start, at), placed{at, tokens[0]})
		elements, tokens, start = nil, tokens[1:], at
	}
	return w.placeElements(out, elements, start, end)
}

func (w *writer) placeElements(out []placed, elements []element, start, end int) []placed {
	if len(elements) == 0 {
		return out
	}
	owners := make([]*element, len(w.pieces))
	for i := range elements {
		if e := &elements[i]; len(e.tokens) > 1 {
			e.start, e.end = w.cover(w.positionOf(e.tokens[0]), w.positionOf(e.tokens[len(e.tokens)-1]), start, end, owners)
			e.own(owners)
		}
	}
	for i := range elements {
		if e := &elements[i]; e.start == e.end {
			w.placeUnlinked(e, start, end, owners)
		}
	}
	slices.SortStableFunc(elements, func(a, b element) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	for _, e := range elements {
		if out = append(out, placed{e.start, e.tokens[0]}); len(e.tokens) > 1 {
			last := len(e.tokens) - 1
			out = append(w.place(out, e.tokens[1:last], e.start, e.end), placed{e.end, e.tokens[last]})
		}
	}
	return out
}

func (e *element) own(owners []*element) {
	for i := e.start; i < e.end; i++ {
		owners[i] = e
	}
}

// placeUnlinked places a single token, or a pair whose words have no free translation.
func (w *writer) placeUnlinked(e *element, start, end int, owners []*element) {
	from, to := w.positionOf(e.tokens[0]), w.positionOf(e.tokens[len(e.tokens)-1])
	at := w.split(from, start, end, false)
	// A tag that leans on one word follows that word.
	before, after := w.line.joinedBefore(e.tokens[0]), w.line.joinedAfter(e.tokens[len(e.tokens)-1])
	if from == to && (before == nil) != (after == nil) {
		if first, last := w.cover(from-1, from, start, end, owners); before != nil && first < last {
			at = last
		}
		if first, last := w.cover(to, to+1, start, end, owners); after != nil && first < last {
			at = first
		}
	}
	if at > start && at < end && owners[at] != nil && owners[at] == owners[at-1] {
		at = owners[at].end
	}
	e.start, e.end = at, at
	if from == to {
		return
	}
	// An empty pair helps nobody, so it takes a free word next to its place.
	for _, i := range [...]int{at, at - 1} {
		if i >= start && i < end && owners[i] == nil && w.pieces[i].role <= numeral {
			e.start, e.end = i, i+1
			e.own(owners)
			return
		}
	}
}

// positionOf counts the source words before a token. A tag inside a word opens before that word.
func (w *writer) positionOf(index int) int {
	t := &w.line.tokens[index]
	position := w.wordsBefore(t.start)
	if t.kind == tag && t.direction == opens && index+1 < w.end && w.line.tokens[index+1].kind == absorbed {
		position--
	}
	return position
}

// cover returns the run of free pieces, within start and end, that best matches
// the source words between from and to. It is empty if none is linked to them.
func (w *writer) cover(from, to, start, end int, owners []*element) (first, last int) {
	best, sum, runStart := 0, 0, start
	for i := start; i < end; i++ {
		switch p := &w.pieces[i]; {
		case owners[i] != nil:
			sum = 0
		case p.isLinkedTo(from, to):
			if sum <= 0 {
				sum, runStart = 0, i
			}
			if sum += 2; sum > best {
				best, first, last = sum, runStart, i+1
			}
		case len(p.links) > 0:
			sum--
		}
	}
	return first, last
}

// split returns the place between start and end that best parts the translations
// of the source words before position from the rest: the first such, or the last.
func (w *writer) split(position, start, end int, prefersLast bool) int {
	best, bestSum, sum := start, 0, 0
	for i := start; i < end; i++ {
		if w.pieces[i].isLinkedTo(0, position) {
			sum++
		} else if len(w.pieces[i].links) > 0 {
			sum--
		}
		if sum > bestSum || sum == bestSum && prefersLast {
			best, bestSum = i+1, sum
		}
	}
	return best
}
