package document

import (
	"cmp"
	"html"
	"regexp"
	"strings"
	"unicode"

	"github.com/stele-mt/stele/internal/textio"
)

var (
	entity            = regexp.MustCompile(`&(?:[A-Za-z][A-Za-z0-9]*|#\d+|#[xX][[:xdigit:]]+);`)
	entityOrCharacter = regexp.MustCompile(entity.String() + `|[^A-Za-z0-9 ]`)
	looseEntity       = regexp.MustCompile(entity.String() + `?`) // browsers forgive a missing semicolon
	htmlBlanks        = regexp.MustCompile(`[ \t\r\n\f]{2,}|[\t\r\n\f]`)
)

// quotedTag is a tag that a page shows as text, as in &lt;br&gt;.
var quotedTag = regexp.MustCompile(`&lt;/?[A-Za-z][\w:-]*(?: +[\w:-]+=(?:"[^"&]*"|&quot;[^"&]*&quot;))* */?(?:&gt;|>)`)

// appendHTMLText is appendText, but makes an object of each quoted tag: it is code, not prose.
func appendHTMLText(pieces []piece, raw string) []piece {
	done := 0
	for _, at := range quotedTag.FindAllStringIndex(raw, -1) {
		pieces = append(appendText(pieces, raw[done:at[0]], readHTMLText), piece{kind: object, raw: raw[at[0]:at[1]]})
		done = at[1]
	}
	return appendText(pieces, raw[done:], readHTMLText)
}

// readHTMLText returns text as the model sees it: on one line, and with the
// entities for letters and punctuation decoded. Others, such as &amp; and &nbsp;,
// stay, and a translation keeps them as it does any placeholder.
func readHTMLText(raw string) string {
	return looseEntity.ReplaceAllStringFunc(htmlBlanks.ReplaceAllLiteralString(raw, " "), readEntity)
}

func readEntity(spelling string) string {
	text := html.UnescapeString(spelling)
	if !strings.HasSuffix(spelling, ";") {
		return text
	}
	for _, r := range text {
		isProse := unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Pd, unicode.Quotation_Mark) || strings.ContainsRune(".,:!?¡¿()…\u00ad", r)
		if !isProse {
			return spelling
		}
	}
	return text
}

// htmlEscaper returns what makes HTML of the translation of some pieces. It uses the entities that they use.
func htmlEscaper(pieces []piece) func(string) string {
	spellings := map[string]string{}
	for _, p := range pieces {
		if p.kind == words {
			for _, spelling := range entity.FindAllString(p.raw, -1) {
				spellings[readEntity(spelling)] = spelling
			}
		}
	}
	if len(spellings) == 0 {
		return escapeMarkup
	}
	return func(text string) string {
		return entityOrCharacter.ReplaceAllStringFunc(text, func(found string) string {
			return cmp.Or(spellings[found], escapeMarkup(found))
		})
	}
}

// escapeMarkup makes HTML or XML of text. A control character that neither can hold becomes a blank.
func escapeMarkup(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '&':
			out.WriteString("&amp;")
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case !textio.IsXMLCharacter(r):
			out.WriteByte(' ')
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
