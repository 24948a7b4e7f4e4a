package document

// A learnt translation comes back as it was given, even where it has other line breaks
// or placeholders than its source. Its tags must still be those of the document.

import (
	"slices"
	"strings"
)

// Recaller returns the translation that was learnt for a text, if there is one.
type Recaller func(text string) (translation string, ok bool)

// recalledSegments is passage.segments, but those that were learnt are done. A message may have been learnt whole.
func (p *passage) recalledSegments(recall Recaller) []*segment {
	if recall == nil {
		return p.segments()
	}
	if p.message != nil {
		whole := &segment{passage: p, pieces: withoutBarriers(p.message)}
		if whole.recall(recall); whole.done {
			return []*segment{whole}
		}
	}
	segments := p.segments()
	for _, s := range segments {
		if !s.done {
			s.recall(recall)
		}
	}
	return segments
}

// withoutBarriers returns the pieces of a message as one segment.
func withoutBarriers(pieces []piece) []piece {
	pieces = pairTags(pieces)
	for i := range pieces {
		if pieces[i].kind == barrier {
			pieces[i].kind = empty
		}
	}
	return pieces
}

// recall looks the segment up with stand-ins for its markup, and then with the markup itself.
func (s *segment) recall(recall Recaller) {
	masked, marks, ok := s.mask()
	if !ok {
		return
	}
	translation, ok := recall(masked)
	if !ok && len(marks) > 0 {
		translation, ok = recall(withMarkup(s.pieces))
		translation = toStandIns(translation, masked, marks)
	}
	if !ok {
		return
	}
	if raw, ok := s.unmask(translation, marks); ok {
		s.changed, s.done = raw, true
	}
}

// withMarkup returns the text of some pieces, with their markup as the document spells it.
func withMarkup(pieces []piece) string {
	var text strings.Builder
	for _, p := range pieces {
		if p.kind == words || p.kind == blank {
			text.WriteString(p.text)
		} else {
			text.WriteString(p.raw)
		}
	}
	return text.String()
}

// toStandIns replaces the markup in a translation by the stand-ins that it has in the masked source.
func toStandIns(translation, masked string, marks map[string]mark) string {
	const mostMarks = 100 // since each is looked for everywhere
	unused := standIn.FindAllString(masked, mostMarks)
	var out strings.Builder
	var open []int
	for translation != "" {
		at := slices.IndexFunc(unused, func(name string) bool {
			m := marks[name]
			return m.raw != "" && strings.HasPrefix(translation, m.raw) && (m.kind != closing || len(open) > 0 && open[len(open)-1] == m.number)
		})
		if at < 0 {
			out.WriteByte(translation[0])
			translation = translation[1:]
			continue
		}
		m := marks[unused[at]]
		switch m.kind {
		case opening:
			open = append(open, m.number)
		case closing:
			open = open[:len(open)-1]
		}
		out.WriteString(unused[at])
		translation, unused = translation[len(m.raw):], slices.Delete(unused, at, at+1)
	}
	return out.String()
}

// maskedPair returns a message and its translation as recall takes them. It fails unless the two have the same markup.
func maskedPair(source, target []piece) (Pair, bool) {
	s := segment{passage: new(passage), pieces: withoutBarriers(source)}
	masked, marks, ok := s.mask()
	translation := toStandIns(withMarkup(target), masked, marks)
	text := withMarkup(slices.DeleteFunc(slices.Clone(target), func(p piece) bool { return p.kind > blank }))
	_, fits := s.unmask(translation, marks)
	return Pair{masked, translation}, ok && fits && standIn.ReplaceAllLiteralString(translation, "") == text
}
