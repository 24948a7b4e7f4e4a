package document

import (
	"cmp"
	"encoding/xml"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stele-mt/stele/internal/textio"
)

var (
	// indentation is a line break that only lays the XML out.
	indentation = regexp.MustCompile(`[ \t]*\n\s*[ \t]`)
	// Angular writes a pair of tags as two placeholders, such as START_LINK_1 and CLOSE_LINK.
	angularTag = regexp.MustCompile(`^(START|CLOSE)_(\w+?)(?:_\d+)?$`)
)

// content reads the text and inline elements of a source or a target.
func (p *xliffParser) content(t *tag, depth int) (*content, error) {
	c := &content{tag: *t}
	var err error
	c.contentEnd, err = p.inline(c, t, depth)
	c.elementEnd = int(p.decoder.InputOffset())
	c.pieces = classifyCodes(c.pieces)
	return c, err
}

// classifyCodes joins each run of codes that stand alone, and tells from its
// neighbours what it is. One that touches a word is formatting rather than a word
// of its own, and one that is all there is between two words is likely a line break.
func classifyCodes(pieces []piece) (classified []piece) {
	standsAlone := func(i int) bool { return i < len(pieces) && (pieces[i].kind == object || pieces[i].kind == empty) }
	for first := 0; first < len(pieces); {
		code, end := pieces[first], first+1
		for ; standsAlone(first) && standsAlone(end); end++ {
			code.kind = max(code.kind, pieces[end].kind)
		}
		code.raw = joinRaw(pieces[first:end])
		var before, after piece
		if first > 0 {
			before = pieces[first-1]
		}
		if end < len(pieces) {
			after = pieces[end]
		}
		switch {
		case !standsAlone(first):
		case startsWithLetter(after) && (endsWithLetter(before) || before.kind == words && strings.TrimRight(before.text, ".!?:") != before.text):
			code.kind = barrier
		case startsWithLetter(after) || endsWithLetter(before):
			code.kind = empty
		}
		classified, first = append(classified, code), end
	}
	return classified
}

func startsWithLetter(p piece) bool {
	first, _ := utf8.DecodeRuneInString(p.text)
	return p.kind == words && unicode.IsLetter(first)
}

func endsWithLetter(p piece) bool {
	last, _ := utf8.DecodeLastRuneInString(p.text)
	return p.kind == words && unicode.IsLetter(last)
}

// inline adds the content of an element to c, and returns where its end tag starts.
func (p *xliffParser) inline(c *content, outer *tag, depth int) (int, error) {
	var text []byte
	for {
		token, start, err := p.next(outer, depth)
		if err := cmp.Or(err, p.checkPieces(start, len(c.pieces))); err != nil {
			return 0, err
		}
		if data, ok := token.(xml.CharData); ok {
			text = append(text, data...)
			continue
		}
		c.pieces, text = p.appendText(c.pieces, string(text), outer.preserve), text[:0]
		switch token := token.(type) {
		case xml.EndElement:
			return start, nil
		case *tag:
			if err := p.inlineElement(c, token, depth+1); err != nil {
				return 0, err
			}
		}
	}
}

func (p *xliffParser) appendText(pieces []piece, text string, preserve bool) []piece {
	first := len(pieces)
	pieces = appendText(pieces, text, func(part string) string {
		if preserve {
			return part
		}
		return indentation.ReplaceAllLiteralString(part, " ")
	})
	for i := first; i < len(pieces); i++ {
		pieces[i].raw = p.escape(pieces[i].raw)
	}
	return pieces
}

// escape makes XML of text, with the document's own line ends.
func (p *xliffParser) escape(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(escapeMarkup(text), "\r", "&#13;"), "\n", p.newline)
}

func (p *xliffParser) inlineElement(c *content, t *tag, depth int) error {
	name := t.Name.Local
	isFrozen := t.attribute("translate") == "no" || t.attribute("mtype") == "protected"
	if name != "g" && name != "pc" && name != "mrk" || isFrozen {
		err := p.children(t, depth, nil)
		raw := p.text[t.start:p.decoder.InputOffset()]
		c.pieces = append(c.pieces, codePiece(t, raw, isFrozen))
		return err
	}
	// A tool's own cuts into sentences must stay where they are.
	first := piece{kind: opening, text: name, raw: p.text[t.start:t.end]}
	if t.attribute("mtype") == "seg" || mustStay(t) {
		first.kind = barrier
	}
	c.pieces = append(c.pieces, first)
	end, err := p.inline(c, t, depth)
	if err != nil {
		return err
	}
	last := piece{kind: closing, text: name, raw: p.text[end:p.decoder.InputOffset()]}
	if first.kind == barrier {
		last.kind = barrier
	}
	c.pieces = append(c.pieces, last)
	return nil
}

func mustStay(t *tag) bool {
	return t.attribute("canReorder") == "no" || t.attribute("canReorder") == "firstNo"
}

// codePiece returns an inline element that is copied whole, as it stands for the original's markup.
func codePiece(t *tag, raw string, frozen bool) piece {
	id := cmp.Or(t.attribute("rid"), t.attribute("startRef"), t.attribute("id"))
	p := piece{kind: object, text: id, raw: raw}
	angular := angularTag.FindStringSubmatch(cmp.Or(t.attribute("equiv"), id))
	_, code, _ := strings.Cut(raw, ">")
	switch name := t.Name.Local; {
	case mustStay(t) || name == "it" || t.attribute("ctype") == "lb" || t.attribute("subType") == "xlf:lb":
		p.kind = barrier
	case name == "bpt" || name == "bx" || name == "sc" || name == "sm":
		p.kind, p.frozen = opening, frozen
	case name == "ept" || name == "ex" || name == "ec" || name == "em":
		p.kind = closing
	case angular != nil && angular[1] == "START":
		p.kind, p.text = opening, angular[2]
	case angular != nil:
		p.kind, p.text = closing, angular[2]
	case name == "cp" || name == "ph" && strings.HasPrefix(strings.TrimLeft(code, textio.Blanks), "&lt;"):
		p.kind = empty
	}
	return p
}
