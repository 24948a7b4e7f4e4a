package lm

import "github.com/stele-mt/stele/internal/flat"

// Fragment is all that a model needs to know of a string of words whose
// neighbours are still unknown. Two strings with equal Fragments gain the same
// score from any neighbours.
//
// Left names the leading words whose scores a word further left could still
// change, and Right the trailing words that can still matter to later ones.
// While all of the string is in Left, context passes through it: it is open,
// and Left equals Right. A Fragment belongs to the Joiner that made it.
type Fragment struct{ Left, Right uint32 }

func (f Fragment) isOpen() bool { return f.Left == f.Right }

// The ids that every set of states starts with. No state has the id 0.
const (
	emptyID = iota + 1 // open, with no words
	noLeftID
	noRightID
)

// Empty returns the Fragment of the empty string.
func Empty() Fragment { return Fragment{emptyID, emptyID} }

// Sealed returns a Fragment that neighbours neither affect nor are affected by.
func Sealed() Fragment { return Fragment{noLeftID, noRightID} }

// leading is a word of a left state.
type leading struct {
	word    Word
	logProb float32 // given the words before it in the fragment
}

// boundary is a left state, a right state, or both for an open fragment.
type boundary struct {
	leadingAt, historyAt uint32
	leadings, histories  uint8
	kept                 uint8 // of an open fragment's histories, how many matter once it closes
	open                 bool
	id                   uint32 // of the longest history or, for a left state, of the leading words
	closed               Fragment
}

// states numbers the boundaries of one model, so that a Fragment is two
// integers whatever the order.
type states struct {
	model      *Model
	boundaries []boundary
	leadings   []leading
	histories  []history
	ids        flat.Table
}

const (
	leftKind = iota + 1
	rightKind
	openKind
)

func stateKey(kind, length int, id uint32) uint64 { return flat.Pair(uint32(kind<<8|length), id) }

func (s *states) reset() {
	s.boundaries = append(s.boundaries[:0], boundary{}, boundary{open: true}, boundary{}, boundary{})
	s.leadings, s.histories = s.leadings[:0], s.histories[:0]
	s.ids.Clear()
}

func (s *states) leadingOf(b *boundary) []leading {
	return s.leadings[b.leadingAt : b.leadingAt+uint32(b.leadings)]
}

func (s *states) historyOf(b *boundary) []history {
	return s.histories[b.historyAt : b.historyAt+uint32(b.histories)]
}

// intern returns the id of the state of the given kind whose longest n-gram has
// the given id.
func (s *states) intern(kind int, id uint32, words []leading, histories []history, kept int) uint32 {
	known := s.ids.At(stateKey(kind, max(len(words), len(histories)), id))
	if *known != 0 {
		return uint32(*known)
	}
	*known = int32(len(s.boundaries))
	b := boundary{
		leadingAt: uint32(len(s.leadings)), leadings: uint8(len(words)),
		historyAt: uint32(len(s.histories)), histories: uint8(len(histories)),
		kept: uint8(kept), open: kind == openKind, id: id,
	}
	s.leadings, s.histories = append(s.leadings, words...), append(s.histories, histories...)
	s.boundaries = append(s.boundaries, b)
	return uint32(*known)
}

func (s *states) left(id uint32, words []leading) uint32 {
	if len(words) == 0 {
		return noLeftID
	}
	return s.intern(leftKind, id, words, nil, 0)
}

func (s *states) right(histories []history) uint32 {
	if len(histories) == 0 {
		return noRightID
	}
	return s.intern(rightKind, histories[len(histories)-1].id, nil, histories, 0)
}

// closedLeft returns the left state of an open fragment, for when it closes.
func (s *states) closedLeft(open uint32) uint32 {
	if b := &s.boundaries[open]; b.closed.Left == 0 {
		id := s.left(b.id, s.leadingOf(b))
		s.boundaries[open].closed.Left = id
	}
	return s.boundaries[open].closed.Left
}

// closedRight is closedLeft for the other end.
func (s *states) closedRight(open uint32) uint32 {
	if b := &s.boundaries[open]; b.closed.Right == 0 {
		id := s.right(s.historyOf(b)[:b.kept])
		s.boundaries[open].closed.Right = id
	}
	return s.boundaries[open].closed.Right
}

// scratch is the working storage of phrase and join.
type scratch struct {
	words [MaxOrder]leading
	in    [MaxOrder]history
	out   [MaxOrder]history
}

// phrase scores words that have no context, and returns their Fragment if
// wanted. A leading <s> is context only.
func (s *states) phrase(words []Word, w *scratch, wanted bool) (Fragment, float32) {
	m := s.model
	in, out := &w.in, &w.out
	var score float32
	var x extension
	var leadings, length int
	var leadingID uint32
	open := true
	for i, word := range words {
		x = m.step(in[:length], word, out)
		in, out, length = out, in, x.kept
		if i == 0 && word == m.Begin {
			open = false
			continue
		}
		score += x.logProb
		if open = open && x.growing; open {
			w.words[i], leadings, leadingID = leading{word: word, logProb: x.logProb}, i+1, in[i].id
			if open = leadings < m.Order()-1; open {
				length = x.found
			}
		}
	}
	switch {
	case !wanted || len(words) == 0:
		return Empty(), score
	case open:
		id := s.intern(openKind, leadingID, w.words[:leadings], in[:length], x.kept)
		return Fragment{id, id}, score
	}
	return Fragment{s.left(leadingID, w.words[:leadings]), s.right(in[:length])}, score
}

// join puts the string with the right state a before the one with the left
// state b, and returns the change in score. An end of the result is 0 when it
// is that of its string, which is so unless that string is open.
func (s *states) join(a, b uint32, w *scratch) (Fragment, float32) {
	first, second := &s.boundaries[a], &s.boundaries[b]
	switch {
	case a == emptyID && second.open:
		return Fragment{b, b}, 0
	case a == emptyID:
		return Fragment{Left: b}, 0
	case b == emptyID && first.open:
		return Fragment{a, a}, 0
	case b == emptyID:
		return Fragment{Right: a}, 0
	}
	m := s.model
	words := s.leadingOf(second)
	crossing := s.historyOf(first) // the histories that reach back into the first string
	in, out := &w.in, &w.out
	var change float32
	growing, grown, grownID := first.open, int(first.leadings), first.id
	kept := 0
	for i := 0; i < len(words) && len(crossing) > 0; i++ {
		x := m.extend(crossing, i+1, words[i].word, words[i].logProb, true, out[:])
		change += x.logProb - words[i].logProb
		if growing = growing && x.growing; growing {
			w.words[grown], grownID = leading{word: words[i].word, logProb: x.logProb}, out[x.found-1].id
			grown++
			growing = grown < m.Order()-1
		}
		if kept = x.kept; growing {
			crossing = out[:x.found]
		} else {
			crossing = out[:kept]
		}
		in, out = out, in
	}
	if !second.open {
		// The next word has no n-gram that reaches this far back.
		for _, h := range crossing {
			change += h.backoff
		}
		growing = false
	}
	if grown > int(first.leadings) {
		copy(w.words[:], s.leadingOf(first))
	}
	var histories []history
	if second.open && len(crossing) > 0 {
		histories = append(append(out[:0], s.historyOf(second)...), crossing...)
	}
	if growing {
		if kept > 0 {
			kept += len(words)
		}
		id := s.intern(openKind, grownID, w.words[:grown], histories, max(kept, int(second.kept)))
		return Fragment{id, id}, change
	}
	var result Fragment
	secondOpen := second.open // interning moves the boundaries
	if grown > int(first.leadings) {
		result.Left = s.left(grownID, w.words[:grown])
	} else if first.open {
		result.Left = s.closedLeft(a)
	}
	if histories != nil {
		result.Right = s.right(histories)
	} else if secondOpen {
		result.Right = s.closedRight(b)
	}
	return result, change
}
