package text

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/textio"
)

// This file makes a translation hold each kept token of its source exactly once.
// The rules of a model with class tokens see to nearly all of that themselves.

// findTerms makes one piece of each given translation, spelled as it was given.
func (w *writer) findTerms() {
	if len(w.terms) == 0 {
		return
	}
	w.isInTerm = make([]bool, len(w.Words))
	for _, choice := range w.terms {
		at, term := w.findTerm(choice)
		if term == nil {
			continue
		}
		whole := piece{form: classText, text: strings.Join(textio.Fields(norm.NFC.String(term.Text)), " "), source: none, isVerbatim: true}
		if len(term.Words) == 1 {
			whole.form, whole.role = term.Words[0], w.pieces[at].role
		}
		for position := choice.Start; position < choice.End; position++ {
			if w.isInTerm[position] = true; w.tokenAt(position) != nil {
				whole.links = append(whole.links, position)
			}
		}
		w.pieces = slices.Replace(w.pieces, at, at+len(term.Words), whole)
	}
}

// findTerm returns the translation of a choice that the pieces hold, and where.
// Of several, it takes the one with most words that are linked to the choice.
func (w *writer) findTerm(choice input.Choice) (at int, term *input.Translation) {
	best := 0
	if choice.Policy != input.Inclusive {
		best = -1 // it is there, even if the rule's links say otherwise
	}
	for t := range choice.Translations {
		words := choice.Translations[t].Words
		for start := 0; start+len(words) <= len(w.pieces) && len(words) > 0; start++ {
			run := w.pieces[start : start+len(words)]
			if !slices.EqualFunc(run, words, func(p piece, word string) bool { return !p.isVerbatim && p.form == word }) {
				continue
			}
			linked := 0
			for i := range run {
				if run[i].isLinkedTo(choice.Start, choice.End) {
					linked++
				}
			}
			if linked > best {
				best, at, term = linked, start, &choice.Translations[t]
			}
		}
	}
	return at, term
}

// keptAt returns the token of a source word that the translation must hold, or nil.
func (w *writer) keptAt(position int) *token {
	t := w.tokenAt(position)
	if t == nil || !t.isKept || w.isInTerm != nil && w.isInTerm[position] {
		return nil
	}
	return t
}

func (w *writer) indexOf(position int) int {
	return slices.IndexFunc(w.pieces, func(p piece) bool { return p.source == position })
}

// claimKept finds the piece that stands for each kept word: a linked one, or else the first that is free.
func (w *writer) claimKept() {
	for _, mustBeLinked := range [...]bool{true, false} {
		for position, form := range w.Words {
			t := w.keptAt(position)
			if t == nil || w.indexOf(position) >= 0 {
				continue
			}
			for i := range w.pieces {
				p := &w.pieces[i]
				fits := p.form == form || t.isQuote && !w.target.Classes && isQuoteToken(p.form)
				if fits && p.source == none && !p.isVerbatim && (!mustBeLinked || p.isLinkedTo(position, position+1)) {
					p.source, p.links = position, []int{position}
					break
				}
			}
		}
	}
}

// dropStrays drops the brackets that a rule added, and what would read as a placeholder or repeat one.
func (w *writer) dropStrays() {
	var spans []string
	for position := range w.Words {
		if t := w.tokenAt(position); t != nil && t.kind == protected {
			spans = append(spans, t.spelling)
		}
	}
	hasPercent := slices.ContainsFunc(spans, func(span string) bool { return strings.Contains(span, "%") })
	w.dropPieces(func(p *piece) bool {
		if p.source != none || p.isVerbatim {
			return false
		}
		isSyntax := p.form == "%" && hasPercent || p.form == `\` || p.form == "<" || p.form == ">"
		return IsClass(p.form) || p.form == Blank && w.target.Mode == Words && w.line.language.Mode == Characters ||
			slices.Contains(spans, p.form) || bracketDirection(p.form) != alone || isSyntax && !w.isCopy(p)
	})
}

func (w *writer) dropPieces(drops func(*piece) bool) {
	kept, isParted := w.pieces[:0], false
	for i := range w.pieces {
		p := &w.pieces[i]
		if isParted = isParted || p.isParted; !drops(p) {
			p.isParted, isParted = isParted, false
			kept = append(kept, *p)
		}
	}
	w.pieces = kept
}

// insertMissing puts in the kept words that no piece stands for, except for quotes and brackets.
func (w *writer) insertMissing() {
	for position := range w.Words {
		if t := w.keptAt(position); t != nil && t.direction == alone && w.indexOf(position) < 0 {
			w.insert(w.split(position, 0, len(w.pieces), false), position)
		}
	}
}

func (w *writer) insert(at, position int) {
	form := w.tokenAt(position).form
	p := piece{form: form, text: form, links: []int{position}, source: position, role: roleOf(form), isParted: w.gapBefore(position) != ""}
	if at < len(w.pieces) && p.role != closing {
		w.pieces[at].isParted = p.role != opening && w.tokenAt(position+1) == nil
	}
	w.pieces = slices.Insert(w.pieces, at, p)
}

// orderedPieces returns where the placeholders that must keep their order are, and which source words they are.
func (w *writer) orderedPieces() (places, sources []int) {
	for i := range w.pieces {
		if t := w.tokenAt(w.pieces[i].source); t != nil && t.isOrdered {
			places, sources = append(places, i), append(sources, w.pieces[i].source)
		}
	}
	return places, sources
}

func (w *writer) restoreOrder() {
	places, sources := w.orderedPieces()
	slices.Sort(sources)
	for i, at := range places {
		w.pieces[at].source = sources[i]
	}
}
