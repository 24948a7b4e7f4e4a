package text

import "slices"

// This file makes the quotes and brackets of a translation pair up.

// mendPairs leaves the quotes and brackets where the search put them if they pair up
// there, around the right words. If not, it puts those of the source around the linked words.
func (w *writer) mendPairs() {
	var marks []int // of the line's tokens
	for position := range w.Words {
		if t := w.keptAt(position); t != nil && t.direction != alone {
			marks = append(marks, w.indices[position])
		}
	}
	if w.arePaired(len(marks)) {
		return
	}
	if w.dropPieces((*piece).isAddedQuote); w.arePaired(len(marks)) {
		return
	}
	w.dropPieces(func(p *piece) bool { return p.source != none && w.tokenAt(p.source).direction != alone })
	for _, p := range slices.Backward(w.place(nil, marks, 0, len(w.pieces))) {
		w.insert(p.at, slices.Index(w.indices, p.token))
	}
}

func isQuoteToken(form string) bool {
	f := familyOf(first(form))
	return f != notQuotes && f != singleQuotes && length(form) == 1
}

// isAddedQuote reports whether a piece is a quote that a rule added, as some languages do around %s.
func (p *piece) isAddedQuote() bool { return p.source == none && !p.isVerbatim && isQuoteToken(p.form) }

// arePaired reports whether the pieces hold so many quotes and brackets of the source,
// and whether those and the added quotes are well nested. It sets the roles of added quotes.
func (w *writer) arePaired(marks int) bool {
	var open []int
	lastHalf := none
	for i := range w.pieces {
		p, t := &w.pieces[i], w.tokenAt(w.pieces[i].source)
		top := none
		if len(open) > 0 {
			top = open[len(open)-1]
		}
		var d direction
		switch {
		case p.isAddedQuote():
			d = w.directAddedQuote(p, top != none && w.pieces[top].isAddedQuote())
		case t == nil || t.direction == alone:
			continue
		case t.partner < w.first || t.partner >= w.end: // it is in another sentence
			if top != none || p.source < lastHalf {
				return false
			}
			lastHalf, marks = p.source, marks-1
			continue
		default:
			d, marks = t.direction, marks-1
		}
		switch {
		case d == opens && top == i-1 && top != none && w.isDoubled(top, i), d == closes && (top == none || !w.closes(top, i)):
			return false
		case d == opens:
			open = append(open, i)
		default:
			open = open[:len(open)-1]
		}
	}
	return len(open) == 0 && marks == 0
}

// directAddedQuote returns the direction of a quote. Without class tokens, only its place tells.
func (w *writer) directAddedQuote(p *piece, isOpen bool) direction {
	if w.target.Classes {
		isOpen = p.form == closeQuote
	}
	if isOpen {
		p.role = closing
		return closes
	}
	p.role = opening
	return opens
}

// isDoubled reports whether a rule has added quotes to words that have the source's.
func (w *writer) isDoubled(outer, inner int) bool {
	a, b := &w.pieces[outer], &w.pieces[inner]
	return isQuoteToken(a.form) && isQuoteToken(b.form) && (a.source == none || b.source == none)
}

// closes reports whether the piece at closer pairs with that at opener, around the words that it had in the source.
func (w *writer) closes(opener, closer int) bool {
	from, to := w.pieces[opener].source, w.pieces[closer].source
	if from == none || to == none {
		return from == to && closer > opener+1
	}
	if w.tokenAt(from).partner != w.indices[to] || closer == opener+1 && to > from+1 {
		return false
	}
	misplaced := 0
	for i := range w.pieces {
		if p := &w.pieces[i]; p.role <= numeral && len(p.links) > 0 && p.isLinkedTo(from, to) != (opener < i && i < closer) {
			misplaced++
		}
	}
	return misplaced <= 1 // one may be due to a wrong link
}
