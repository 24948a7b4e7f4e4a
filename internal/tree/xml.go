package tree

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// parseXML reads <tree label="A"> elements. One covers the words that it
// encloses, or those of its span attribute, such as "2-4" (inclusive, from 0).
func (p *Parser) parseXML(line string) error {
	decoder := xml.NewDecoder(strings.NewReader(line))
	decoder.Strict = false // a bare & is a common word
	var spans []string     // of the open elements
	var closed Tree
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			break
		}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return fmt.Errorf("malformed XML: %s", syntax.Msg) // its line number is always 1
		} else if err != nil {
			return fmt.Errorf("malformed XML: %w", err)
		}
		switch token := token.(type) {
		case xml.CharData:
			for _, word := range textio.Fields(string(token)) {
				if err := p.addLeaf(word); err != nil {
					return err
				}
			}
		case xml.StartElement:
			label := attribute(token, "label")
			if token.Name.Local != "tree" || label == "" || strings.ContainsAny(label, textio.Blanks) {
				return fmt.Errorf(`want <tree label="NAME">, with no blank in the name, not <%.40s label=%.40q>`, token.Name.Local, label)
			}
			if err := p.openNode(label); err != nil {
				return err
			}
			spans = append(spans, attribute(token, "span"))
		case xml.EndElement:
			if token.Name.Local != "tree" || len(spans) == 0 {
				return fmt.Errorf("</%.40s> closes nothing", token.Name.Local)
			}
			node := p.nodes[p.closeNode()]
			if span := spans[len(spans)-1]; span != "" {
				if node.Start, node.End, err = parseSpan(span); err != nil {
					return err
				}
			}
			closed, spans = append(closed, node), spans[:len(spans)-1]
		}
	}
	if len(spans) > 0 {
		return errors.New("a <tree> is not closed; each tree must be on one line")
	}
	for _, node := range closed {
		if int(node.End) > len(p.leaves) {
			return fmt.Errorf("span %d-%d is out of range: the tree has %d words, counted from 0", node.Start, node.End-1, len(p.leaves))
		}
	}
	// Of two nodes over the same words, the lower one closes first.
	slices.Reverse(closed)
	closed.Sort()
	p.nodes = closed
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

func parseSpan(span string) (uint16, uint16, error) {
	start, end, ok := textio.ParseSpan(span)
	if !ok || end > MaxWords {
		return 0, 0, fmt.Errorf(`span=%.40q is not a first and a last position, such as "2-4"`, span)
	}
	return uint16(start), uint16(end), nil
}
