package corpus

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/stele-mt/stele/internal/langtag"
	"github.com/stele-mt/stele/internal/textio"
)

// memory is the content of a TMX file. Its language tags are in lower case.
type memory struct {
	sourceLanguage string
	units          [][]variant
}

type variant struct{ language, text string }

func readTMX(r io.Reader, path string, sides Sides) (Raw, error) {
	decoder := xml.NewDecoder(textio.BlankControls(r))
	decoder.CharsetReader = textio.DecodeDeclared
	decoder.Entity = xml.HTMLEntity
	m, err := parseTMX(decoder, sides.Verbatim)
	if err != nil {
		return Raw{}, textio.XMLError(decoder, path, err)
	}
	source, target, err := m.choose(sides)
	if err != nil {
		return Raw{}, fmt.Errorf("%s: %w", path, err)
	}
	var raw Raw
	for _, unit := range m.units {
		raw.add(textIn(unit, source, target), textIn(unit, target, source))
	}
	return raw, nil
}

func parseTMX(decoder *xml.Decoder, verbatim bool) (m memory, err error) {
	var language string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return m, nil
		} else if err != nil {
			return m, err
		}
		element, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		switch element.Name.Local {
		case "header":
			m.sourceLanguage = languageAttribute(element, "srclang")
		case "tu":
			m.units, language = append(m.units, nil), ""
		case "tuv":
			language = languageAttribute(element, "lang") // xml:lang, or lang before TMX 1.3
		case "seg":
			if len(m.units) == 0 || language == "" {
				return m, errors.New("a <seg> must be in a <tuv> with an xml:lang, in a <tu>")
			}
			text, err := parseSegment(decoder, verbatim)
			if err != nil {
				return m, err
			}
			unit := &m.units[len(m.units)-1]
			*unit = append(*unit, variant{language, text})
		}
	}
}

func languageAttribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return langtag.Canonical(attribute.Value)
		}
	}
	return ""
}

// parseSegment returns the text of a <seg>, without the formatting codes of the
// document that it came from. One that has none can be verbatim.
func parseSegment(decoder *xml.Decoder, verbatim bool) (string, error) {
	var text []byte
	for depth := 1; depth > 0; {
		token, err := decoder.Token()
		if err != nil {
			return "", err
		}
		switch token := token.(type) {
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			depth--
		case xml.StartElement:
			if !slices.Contains([]string{"bpt", "ept", "it", "ph", "ut"}, token.Name.Local) {
				depth++
				continue
			}
			verbatim = false
			if token.Name.Local == "ph" {
				text = append(text, placeholder...)
			}
			if err := decoder.Skip(); err != nil {
				return "", err
			}
		}
	}
	if verbatim {
		return string(text), nil
	}
	var words []string
	for _, word := range textio.Fields(dropShortTags(string(text))) {
		words = appendParted(words, word)
	}
	return strings.Join(words, " "), nil
}

// placeholder marks where a code stood alone. XML cannot hold this character.
const placeholder = "\x00"

// shortTag is how OmegaT writes a code as text: <f0>, </f0> or <x1/>.
var shortTag = regexp.MustCompile(`</?[A-Za-z]+\d+/?>`)

func dropShortTags(text string) string {
	return shortTag.ReplaceAllStringFunc(text, func(tag string) string {
		if strings.HasSuffix(tag, "/>") {
			return placeholder
		}
		return ""
	})
}

// appendParted appends a stretch of text that has no blanks. A placeholder in it
// may be a line break, so it parts two words, but not a word from its punctuation.
func appendParted(words []string, text string) []string {
	var word strings.Builder
	isWord := false
	for part := range strings.SplitSeq(text, placeholder) {
		startsWord := strings.ContainsFunc(part, func(r rune) bool { return unicode.In(r, unicode.L, unicode.N) })
		if isWord && startsWord {
			words = append(words, word.String())
			word.Reset()
		}
		word.WriteString(part)
		isWord = isWord || startsWord
	}
	if word.Len() == 0 {
		return words
	}
	return append(words, word.String())
}
