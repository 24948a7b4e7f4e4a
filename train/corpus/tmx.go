package corpus

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stele-mt/stele/internal/textio"
)

// memory is the content of a TMX file. Its language tags are in lower case.
type memory struct {
	sourceLanguage string
	units          [][]variant
}

type variant struct{ language, text string }

func readTMX(r io.Reader, path string, sides Sides) (Raw, error) {
	decoder := xml.NewDecoder(r)
	// textio has made UTF-8 of UTF-16, and the decoder refuses any other bytes.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	decoder.Entity = xml.HTMLEntity
	m, err := parseTMX(decoder)
	if err != nil {
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			err = errors.New(syntax.Msg)
		}
		line, _ := decoder.InputPos()
		return Raw{}, &textio.Error{File: path, Line: line, Cause: err}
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

func parseTMX(decoder *xml.Decoder) (m memory, err error) {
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
			text, err := parseSegment(decoder)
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
			return canonicalLanguage(attribute.Value)
		}
	}
	return ""
}

func canonicalLanguage(tag string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(tag)), "_", "-")
}

// parseSegment returns the text of a <seg>, without the formatting codes of the
// document that it came from.
func parseSegment(decoder *xml.Decoder) (string, error) {
	var text []byte
	afterPlaceholder := false
	for depth := 1; depth > 0; {
		token, err := decoder.Token()
		if err != nil {
			return "", err
		}
		switch token := token.(type) {
		case xml.CharData:
			// A placeholder may be a line break, so it parts two words.
			if next, _ := utf8.DecodeRune(token); afterPlaceholder && unicode.In(next, unicode.Lu, unicode.Ll, unicode.Nd) {
				text = append(text, ' ')
			}
			text, afterPlaceholder = append(text, token...), false
		case xml.EndElement:
			depth--
		case xml.StartElement:
			if !slices.Contains([]string{"bpt", "ept", "it", "ph", "ut"}, token.Name.Local) {
				depth++
				continue
			}
			afterPlaceholder = afterPlaceholder || token.Name.Local == "ph"
			if err := decoder.Skip(); err != nil {
				return "", err
			}
		}
	}
	return strings.Join(textio.Fields(string(text)), " "), nil
}

// choose returns the languages to read.
func (m memory) choose(sides Sides) (source, target string, err error) {
	if sides.Columns != nil {
		return "", "", errors.New("a TMX file has no columns: choose its sides by language")
	}
	present := map[string]bool{}
	for _, unit := range m.units {
		for _, v := range unit {
			present[v.language] = true
		}
	}
	languages := slices.Sorted(maps.Keys(present))
	if len(languages) == 0 {
		return "", "", errors.New("this XML file has no TMX translation units")
	}
	onlyOther := func(known string) string {
		others := slices.DeleteFunc(slices.Clone(languages), func(l string) bool { return covers(known, l) })
		if known == "" || len(others) != 1 {
			return ""
		}
		return others[0]
	}
	source, target = canonicalLanguage(sides.SourceLanguage), canonicalLanguage(sides.TargetLanguage)
	if source == "" && m.sourceLanguage != "*all*" && !covers(target, m.sourceLanguage) {
		source = m.sourceLanguage
	}
	if source == "" {
		source = onlyOther(target)
	} else if target == "" {
		target = onlyOther(source)
	}
	choices := strings.Join(languages, ", ")
	for _, wanted := range []string{source, target} {
		if wanted != "" && !slices.ContainsFunc(languages, func(l string) bool { return covers(wanted, l) }) {
			return "", "", fmt.Errorf("no text in the language %q: choose from %s", wanted, choices)
		}
	}
	if source == "" || target == "" || source == target {
		return "", "", fmt.Errorf("choose a source and a target language from %s", choices)
	}
	return source, target, nil
}

// covers reports whether language is wanted, or a variety of it.
func covers(wanted, language string) bool {
	rest, ok := strings.CutPrefix(language, wanted)
	return ok && (rest == "" || rest[0] == '-')
}

// textIn returns a unit's text in the wanted language, or else in its first
// variety that is not the other side's language.
func textIn(unit []variant, wanted, other string) (text string) {
	for _, v := range unit {
		if v.language == wanted {
			return v.text
		}
		if text == "" && covers(wanted, v.language) && v.language != other {
			text = v.text
		}
	}
	return text
}
