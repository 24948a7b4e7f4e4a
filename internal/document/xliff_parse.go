package document

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// tag is a start tag of an XLIFF file, with what its element inherits.
type tag struct {
	xml.StartElement
	start, end int
	frozen     bool // translate="no"
	preserve   bool // xml:space="preserve"
	inUnit     bool
	// The languages of the file that the element is in.
	sourceLanguage, targetLanguage string
}

func (t *tag) attribute(name string) string {
	for _, a := range t.Attr {
		if a.Name.Local == name && (a.Name.Space == "" || name == "space") {
			return a.Value
		}
	}
	return ""
}

// content is a <source>, a <seg-source> or a <target>.
type content struct {
	tag
	contentEnd, elementEnd int
	pieces                 []piece
}

// unit is a <trans-unit> of XLIFF 1.2 or a <segment> of XLIFF 2.
type unit struct {
	tag
	source, segmented, target *content
}

type xliffParser struct {
	*source
	decoder    *xml.Decoder
	root       tag
	isVersion2 bool
	// visit is given each unit that has a source.
	visit func(*unit) error
}

func newXLIFFParser(s *source, visit func(*unit) error) *xliffParser {
	decoder := xml.NewDecoder(strings.NewReader(s.text))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // the source is decoded already
	return &xliffParser{source: s, decoder: decoder, visit: visit}
}

func (p *xliffParser) parse() error {
	err := p.children(&tag{}, 0, nil)
	if _, located := errors.AsType[*textio.Error](err); located {
		return err
	}
	switch {
	case !errors.Is(err, io.EOF):
		return textio.XMLError(p.decoder, p.Name, err)
	case p.root.end == 0:
		return p.errorAt(0, "this is no XLIFF file: it has no <xliff> element")
	}
	return nil
}

// next returns a token and where it starts. A start tag comes as a *tag, which inherits from outer.
func (p *xliffParser) next(outer *tag, depth int) (xml.Token, int, error) {
	start := int(p.decoder.InputOffset())
	if rest := p.text[start:]; len(rest) > MaxTag && rest[0] == '<' && rest[1] != '!' && !strings.Contains(rest[:MaxTag], ">") {
		return nil, start, errLongTag
	}
	token, err := p.decoder.Token()
	element, ok := token.(xml.StartElement)
	if !ok {
		return token, start, err
	}
	if depth >= MaxDepth {
		return nil, start, errTooDeep
	}
	t := *outer
	t.StartElement, t.start, t.end = element, start, int(p.decoder.InputOffset())
	if translate := t.attribute("translate"); translate != "" {
		t.frozen = translate == "no"
	}
	if space := t.attribute("space"); space != "" {
		t.preserve = space == "preserve"
	}
	if name := t.Name.Local; name == "xliff" || name == "file" {
		t.sourceLanguage = cmp.Or(t.attribute("source-language"), t.attribute("srcLang"), t.sourceLanguage)
		t.targetLanguage = cmp.Or(t.attribute("target-language"), t.attribute("trgLang"), t.targetLanguage)
	}
	return &t, start, nil
}

// children reads the content of an element. u is the unit that the element is, if it is one.
func (p *xliffParser) children(outer *tag, depth int, u *unit) error {
	for {
		token, _, err := p.next(outer, depth)
		switch token := token.(type) {
		case xml.EndElement:
			return nil
		case *tag:
			err = p.element(token, depth+1, u)
		}
		if err != nil {
			return err
		}
	}
}

func (p *xliffParser) element(t *tag, depth int, u *unit) (err error) {
	name := t.Name.Local
	switch {
	case depth == 1 && p.root.end > 0:
		return fmt.Errorf("<%s> comes after the end of <xliff>", name)
	case depth == 1 && name != "xliff":
		return fmt.Errorf("this is no XLIFF file: it starts with <%s>, not <xliff>", name)
	case depth == 1:
		p.root = *t
		p.isVersion2 = strings.HasPrefix(t.attribute("version"), "2") || strings.Contains(t.Name.Space, "xliff:document:2")
	case t.Name.Space != p.root.Name.Space && t.Name.Space != "": // an extension's element
	case u != nil && name == "source":
		u.source, err = p.content(t, depth)
		return err
	case u != nil && name == "seg-source":
		u.segmented, err = p.content(t, depth)
		return err
	case u != nil && name == "target":
		u.target, err = p.content(t, depth)
		return err
	case name == "trans-unit" || name == "segment":
		return p.unit(t, depth)
	}
	return p.children(t, depth, nil)
}

func (p *xliffParser) unit(t *tag, depth int) error {
	if t.inUnit {
		return p.errorAt(t.start, "<%s> is inside another", t.Name.Local)
	}
	t.inUnit = true
	u := &unit{tag: *t}
	if err := p.children(t, depth, u); err != nil {
		return err
	}
	if u.source == nil {
		return p.errorAt(t.start, "<%s> has no <source>", t.Name.Local)
	}
	// A catalogue that was converted from PO keeps its header in a unit.
	if u.attribute("restype") == "x-gettext-domain-header" {
		return nil
	}
	return p.visit(u)
}
