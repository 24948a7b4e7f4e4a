package document

// The model never sees a document's own markup. It sees numbered stand-ins, and
// what comes back is searched for those alone: all the rest is text, and is
// escaped. So no translation can add markup to a document, or break what it has.

import (
	"fmt"
	"regexp"
	"strings"
)

// standIn matches what the model sees in place of markup.
var standIn = regexp.MustCompile(`</?g\d+>|<x\d+/>|\{x\d+\}`)

// segment is a part of a passage that is translated as one.
type segment struct {
	passage *passage
	pieces  []piece
	done    bool
	// changed is the translation as the document spells it, or "" if the pieces stay as they are.
	changed string
}

// mark is the markup behind a stand-in.
type mark struct {
	kind   kind
	number int
	raw    string
}

// mask returns the segment as the model sees it, and the markup by its stand-ins.
// It fails if the text itself holds something like a stand-in.
func (s *segment) mask() (masked string, marks map[string]mark, ok bool) {
	var text strings.Builder
	var open []int
	var counts [barrier]int
	marks = map[string]mark{}
	for _, p := range s.pieces {
		if p.kind == words || p.kind == blank {
			text.WriteString(p.text)
			continue
		}
		counts[p.kind]++
		number := counts[p.kind]
		switch p.kind {
		case opening:
			open = append(open, number)
		case closing:
			number, open = open[len(open)-1], open[:len(open)-1]
		}
		name := standInFor(p.kind, number)
		marks[name] = mark{p.kind, number, p.raw}
		text.WriteString(name)
	}
	masked = text.String()
	return masked, marks, len(standIn.FindAllStringIndex(masked, -1)) == len(marks)
}

func standInFor(k kind, number int) string {
	return fmt.Sprintf([...]string{opening: "<g%d>", closing: "</g%d>", empty: "<x%d/>", object: "{x%d}"}[k], number)
}

// unmask returns a translation as the document spells it. It fails unless each
// stand-in is there once, the pairs nest, and the empty tags keep their order.
func (s *segment) unmask(translation string, marks map[string]mark) (raw string, ok bool) {
	var out strings.Builder
	var open []int
	done, empties := 0, 0
	for _, at := range standIn.FindAllStringIndex(translation, -1) {
		name := translation[at[0]:at[1]]
		m, known := marks[name]
		delete(marks, name)
		switch {
		case !known:
			return "", false
		case m.kind == opening:
			open = append(open, m.number)
		case m.kind == closing:
			if len(open) == 0 || open[len(open)-1] != m.number {
				return "", false
			}
			open = open[:len(open)-1]
		case m.kind == empty:
			empties++
			if m.number != empties {
				return "", false
			}
		}
		out.WriteString(s.passage.spell(translation[done:at[0]]))
		out.WriteString(m.raw)
		done = at[1]
	}
	out.WriteString(s.passage.spell(translation[done:]))
	return out.String(), len(marks) == 0
}

func (p *passage) spell(text string) string {
	if p.escape == nil {
		return text
	}
	return p.escape(text)
}

// translateWhole translates the segment with its markup in it. The segment is done if that comes back intact.
func (s *segment) translateWhole(translate func(string) string) {
	masked, marks, ok := s.mask()
	if !ok {
		return
	}
	translation := translate(masked)
	switch {
	case translation == masked:
		s.done = true
	case translation != "" && keepsPlaceholders(s.passage.placeholders, masked, translation):
		s.changed, s.done = s.unmask(translation, marks)
	}
}

// translateApart translates each stretch of text between tags and placeholders
// by itself. That reads worse, but they all stay where they are.
func (s *segment) translateApart(translate func(string) string) error {
	var out strings.Builder
	var failure error
	for rest := s.pieces; len(rest) > 0; {
		var text strings.Builder
		count := 0
		for ; count < len(rest) && rest[count].kind <= blank; count++ {
			text.WriteString(rest[count].text)
		}
		count = max(count, 1)
		translation, err := translateBetween(s.passage.placeholders, text.String(), translate)
		if err != nil {
			failure = err
		}
		if translation == text.String() {
			out.WriteString(joinRaw(rest[:count]))
		} else {
			out.WriteString(s.passage.spell(translation))
		}
		rest = rest[count:]
	}
	s.changed = out.String()
	return failure
}

func translateBetween(placeholders *regexp.Regexp, text string, translate func(string) string) (translation string, err error) {
	var spans [][]int
	if placeholders != nil {
		spans = placeholders.FindAllStringIndex(text, -1)
	}
	var out strings.Builder
	done := 0
	for _, at := range append(spans, []int{len(text), len(text)}) {
		stretch := text[done:at[0]]
		if hasLetter(stretch) {
			stretch = translate(stretch)
			if stretch == "" {
				err = errNoTranslation
			}
		}
		out.WriteString(stretch + text[at[0]:at[1]])
		done = at[1]
	}
	if err == nil && !keepsPlaceholders(placeholders, text, out.String()) {
		err = errPlaceholders
	}
	return out.String(), err
}
