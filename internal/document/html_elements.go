package document

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// trait is a property of a kind of HTML element.
type trait uint8

const (
	inline  trait = 1 << iota // it can be part of a sentence
	void                      // it has no end tag
	code                      // its content is not prose
	rawText                   // its content ends only at its own end tag
)

// element is an HTML element whose start tag has been read.
type element struct {
	name   string
	offset int
	traits trait
	frozen bool // its text is not translated
}

func (e element) is(t trait) bool { return e.traits&t != 0 }

func newElement(name string, offset int) element {
	e := element{name: name, offset: offset}
	switch name {
	case "a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "data", "del", "dfn", "em", "font", "i", "ins", "mark",
		"nobr", "q", "s", "small", "span", "strike", "strong", "sub", "sup", "time", "u":
		e.traits = inline
	case "code", "kbd", "samp", "tt", "var":
		e.traits = inline | code
	case "img", "input", "wbr":
		e.traits = inline | void
	case "area", "base", "br", "col", "embed", "frame", "hr", "link", "meta", "param", "source", "track":
		e.traits = void
	case "math", "plaintext", "pre", "listing", "svg":
		e.traits = code
	case "iframe", "noembed", "noframes", "script", "style", "textarea", "xmp":
		e.traits = code | rawText
	case "title":
		e.traits = rawText
	}
	return e
}

// isFrozen follows the translate attribute, which an element inherits, and the class that many pages use for it.
func isFrozen(e, outer element, attributes []html.Attribute) bool {
	frozen := outer.frozen || e.is(code)
	for _, a := range attributes {
		switch {
		case a.Key == "translate" && strings.EqualFold(a.Val, "no"), a.Key == "class" && slices.Contains(strings.Fields(a.Val), "notranslate"):
			return true
		case a.Key == "translate" && strings.EqualFold(a.Val, "yes"):
			frozen = e.is(code) && e.is(rawText)
		}
	}
	return frozen
}

// openElements is the elements around a point of a page, outermost first.
type openElements struct {
	stack []element
	count map[string]int // by name, so that a stray end tag costs no search
}

func (o *openElements) top() element {
	if len(o.stack) == 0 {
		return element{}
	}
	return o.stack[len(o.stack)-1]
}

func (o *openElements) push(e element) {
	o.stack = append(o.stack, e)
	o.count[e.name]++
}

func (o *openElements) pop() {
	o.count[o.top().name]--
	o.stack = o.stack[:len(o.stack)-1]
}

// close ends the innermost element of the name, and those left open inside it.
func (o *openElements) close(name string) {
	for open := o.count[name]; open > 0 && o.count[name] == open; {
		o.pop()
	}
}

// closeImplied ends the elements whose end tag may be left out before the start tag of next.
func (o *openElements) closeImplied(next element) {
	var ended []string
	switch next.name {
	case "li", "option":
		ended = []string{"p", next.name}
	case "dd", "dt":
		ended = []string{"p", "dd", "dt"}
	case "td", "th":
		ended = []string{"p", "td", "th"}
	case "tr":
		ended = []string{"p", "td", "th", "tr"}
	case "tbody", "tfoot":
		ended = []string{"p", "td", "th", "tr", "thead", "tbody"}
	case "body":
		ended = []string{"head"}
	case "address", "article", "aside", "blockquote", "details", "div", "dl", "fieldset", "figure", "footer", "form",
		"h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "main", "nav", "ol", "p", "pre", "section", "table", "ul":
		ended = []string{"p"}
	}
	for slices.Contains(ended, o.top().name) {
		o.pop()
	}
}
