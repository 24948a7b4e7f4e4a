package text

import (
	"slices"
	"strings"
	"unicode"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/textio"
)

// piece is a word or mark of a translation, on its way to becoming text.
type piece struct {
	form       string // the model's token
	text       string
	links      []int // to source words, in order
	source     int   // the kept source word that it is, or none
	role       role
	isVerbatim bool // its text is final
	isParted   bool // a model of characters put a blank before it
}

func (p *piece) isLinkedTo(start, end int) bool {
	return slices.ContainsFunc(p.links, func(position int) bool { return start <= position && position < end })
}

// writer turns one translation of a sentence into text.
type writer struct {
	*Sentence
	target   *Language
	pieces   []piece
	isInTerm []bool // by source word; nil if the sentence has no terms
}

// NeedsLinks reports whether Write reads the links.
func (s *Sentence) NeedsLinks() bool { return s.write == nil }

// Write returns a translation of the sentence as text. Whatever its tokens and
// links are, the text has each tag, number, protected span and rare mark of the
// sentence exactly once, and its pairs are well nested.
func (s *Sentence) Write(tokens string, links []feature.Link) string {
	if s.write != nil {
		return s.write(tokens)
	}
	w := s.newWriter(s.line.target, tokens, links)
	w.findTerms()
	if w.target.Mode == Characters {
		w.noteBlanks()
	}
	w.claimKept()
	w.dropStrays()
	w.insertMissing()
	w.mendPairs()
	w.restoreOrder()
	return w.finish()
}

// KeepsOrder reports whether a translation leaves placeholders such as %s in their
// order. Write restores it in any case, but then they stand by the wrong words.
func (s *Sentence) KeepsOrder(tokens string, links []feature.Link) bool {
	ordered := 0
	for position := range s.indices {
		if t := s.tokenAt(position); t != nil && t.isOrdered {
			ordered++
		}
	}
	if ordered < 2 {
		return true
	}
	w := s.newWriter(s.line.target, tokens, links)
	w.claimKept()
	_, sources := w.orderedPieces()
	return slices.IsSorted(sources)
}

func (s *Sentence) newWriter(target *Language, tokens string, links []feature.Link) *writer {
	w := &writer{Sentence: s, target: target, pieces: make([]piece, 0, strings.Count(tokens, " ")+1)}
	for _, form := range textio.Fields(tokens) {
		w.pieces = append(w.pieces, piece{form: form, text: form, source: none, role: roleOf(form)})
	}
	storage := make([]int, len(w.pieces)) // most words have one link
	for _, link := range links {
		if link.Target < 0 || link.Target >= len(w.pieces) || s.tokenAt(link.Source) == nil {
			continue
		}
		p := &w.pieces[link.Target]
		if p.links == nil {
			p.links = storage[link.Target : link.Target : link.Target+1]
		}
		p.links = append(p.links, link.Source)
		slices.Sort(p.links)
	}
	for i := range w.pieces {
		// Without class tokens, a hyphen on its own is a dash, unless it is the source's.
		p := &w.pieces[i]
		if p.form == "-" && !target.Classes && (len(p.links) == 0 || !s.tokenAt(p.links[0]).is("-")) {
			p.form = dash
		}
	}
	return w
}

// finish spells the pieces, and joins them with their blanks and tags.
func (w *writer) finish() string {
	if w.target.Mode == Characters {
		w.joinCharacters()
	}
	for i := range w.pieces {
		w.spell(i)
	}
	if w.target.Mode == Words {
		w.recase()
	}
	w.restoreAccessKeys()
	var out strings.Builder
	tags := w.placeTags()
	for i := 0; i <= len(w.pieces); i++ {
		gap := ""
		if i > 0 && i < len(w.pieces) {
			gap = w.gapBetween(&w.pieces[i-1], &w.pieces[i])
		}
		here := 0
		for here < len(tags) && tags[here].at == i {
			here++
		}
		w.writeGap(&out, gap, tags[:here], i)
		if tags = tags[here:]; i < len(w.pieces) && !w.isSecondStop(i) {
			out.WriteString(w.pieces[i].text)
		}
	}
	return out.String()
}

// isSecondStop reports whether the piece at i is a full stop after an abbreviation, whose own ends the sentence too.
func (w *writer) isSecondStop(i int) bool {
	if i == 0 || w.pieces[i].form != "." || w.target.Mode == Characters {
		return false
	}
	before := &w.pieces[i-1]
	return strings.HasSuffix(before.text, ".") && (before.role <= numeral || before.form == suffixMark+".")
}

// writeGap writes the blanks and tags before the piece at i. A closing tag leans
// left and an opening one right. Any other keeps the blanks that it had.
func (w *writer) writeGap(out *strings.Builder, gap string, tags []placed, i int) {
	tokens, isInside := w.line.tokens, i > 0 && i < len(w.pieces)
	for _, p := range tags {
		t := &tokens[p.token]
		if t.direction == opens || t.direction == alone && t.gap != "" {
			out.WriteString(gap)
			gap = ""
		}
		out.WriteString(w.line.text[t.start:t.end])
		if t.direction != alone || !isInside || p.token == 0 || p.token+1 == len(tokens) {
			continue
		}
		before, after := &tokens[p.token-1], &tokens[p.token+1]
		switch {
		case t.gap != "" && w.pieces[i].role <= opening:
			gap = after.gap
		case t.gap == "" && after.gap == "" && after.isWordLike() && (t.form == "br" || before.isWordLike()):
			gap = ""
		}
	}
	out.WriteString(gap)
}

// spell sets the text of the piece at i.
func (w *writer) spell(i int) {
	p := &w.pieces[i]
	t := w.tokenAt(p.source)
	usual, hasUsual := w.target.Spellings[p.form]
	switch {
	case p.isVerbatim:
	case t != nil && t.isQuote:
		p.text, p.role = w.spellQuote(p, t), roleOf(t.form)
	case t != nil && t.kind == number:
		before := w.tokenAt(p.source - 1)
		followsName := before != nil && (before.kind == protected || p.source > 1 && unicode.IsUpper(first(before.spelling)))
		p.text, p.isVerbatim = w.target.Numerals.rewrite(w.line.text[t.start:t.end], &w.line.language.Numerals, followsName), true
	case hasUsual && p.role > numeral && (w.target.Mode == Words || t != nil): // a model of characters chooses its own spelling
		p.text = usual
	case t != nil:
		p.text, p.isVerbatim = w.line.text[t.start:t.end], true
	case w.target.Classes && (p.form == openQuote || p.form == closeQuote):
		p.text = w.target.quote(w.directAddedQuote(p, false), false, "")
	case len(p.form) > len(suffixMark) && strings.HasPrefix(p.form, suffixMark):
		if p.text = p.form[len(suffixMark):]; i > 0 && w.pieces[i-1].role == numeral && !w.isCopy(p) {
			p.text = w.target.Numerals.agree(p.text, w.pieces[i-1].text)
		}
	case p.role == plain && w.target.Mode == Words && strings.ContainsAny(p.text, "'’"):
		p.text = w.target.foldWord(p.text)
	}
}

// isCopy reports whether a piece is the same token as a source word that it is linked to.
func (w *writer) isCopy(p *piece) bool {
	return slices.ContainsFunc(p.links, func(position int) bool { return w.Words[position] == p.form })
}

// spellQuote returns a quote of the target language. If the text file does not
// name those, the opening mark that the search chose decides the pair.
func (w *writer) spellQuote(p *piece, t *token) string {
	if !w.target.Classes && t.partner >= w.first && t.partner < w.end {
		opener := min(t.partner, w.indices[p.source])
		at := slices.IndexFunc(w.pieces, func(o piece) bool { return o.source != none && w.indices[o.source] == opener })
		for _, pair := range quotePairs() {
			if at >= 0 && w.pieces[at].form == pair[0] {
				return pair[t.direction-opens]
			}
		}
	}
	return w.target.quote(t.direction, t.isInner, t.spelling)
}

// quotePairs are those that a model with no class tokens may choose from.
func quotePairs() [][2]string {
	return [][2]string{{`"`, `"`}, {"“", "”"}, {"„", "“"}, {"«", "»"}, {"»", "«"}}
}
