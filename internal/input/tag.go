package input

import (
	"fmt"
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// tag is <name a="b">, </name> or <name/>. Neither decoder's markup is XML: a
// bare & or < is text, and entities are the spelling of words.
type tag struct {
	name          string
	attributes    map[string]string
	opens, closes bool
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// nextTag returns where the first tag of text starts, or the length of text.
func nextTag(text string) int {
	for i := 0; i+1 < len(text); i++ {
		if text[i] == '<' && (isLetter(text[i+1]) || text[i+1] == '/') {
			return i
		}
	}
	return len(text)
}

// cutTag reads the tag that starts text.
func cutTag(text string) (t tag, rest string, err error) {
	rest, t.closes = strings.CutPrefix(text[1:], "/")
	t.opens, t.attributes = !t.closes, map[string]string{}
	t.name, rest = cutBefore(rest, textio.Blanks+"/>")
	for {
		rest = strings.TrimLeft(rest, textio.Blanks)
		if after, ok := strings.CutPrefix(rest, ">"); ok {
			return t, after, nil
		}
		if after, ok := strings.CutPrefix(rest, "/>"); ok && t.opens {
			t.closes = true
			return t, after, nil
		}
		var name string
		var ok bool
		name, rest = cutBefore(rest, textio.Blanks+"=>")
		if rest, ok = strings.CutPrefix(strings.TrimLeft(rest, textio.Blanks), "="); ok {
			t.attributes[name], rest, ok = cutValue(strings.TrimLeft(rest, textio.Blanks))
		}
		if !ok {
			return t, "", fmt.Errorf(`the tag %.40q is not of the form <name attribute="value">`, text)
		}
	}
}

func cutValue(text string) (value, rest string, ok bool) {
	if text != "" && (text[0] == '"' || text[0] == '\'') {
		return cutQuoted(text[1:], text[:1])
	}
	value, rest = cutBefore(text, textio.Blanks+">")
	return value, rest, value != ""
}

// cutQuoted cuts text at the quote that closes a value. As in Moses, a quote after
// a backslash closes it only if the tag has no later one, and the backslash stays.
func cutQuoted(text, quote string) (value, rest string, ok bool) {
	value, rest, ok = strings.Cut(text, quote)
	for ok && strings.HasSuffix(value, `\`) {
		more, after := cutBefore(rest, quote+">")
		if !strings.HasPrefix(after, quote) {
			break
		}
		value, rest = text[:len(value)+len(quote)+len(more)], after[len(quote):]
	}
	return value, rest, ok
}

func cutBefore(text, stops string) (before, rest string) {
	if at := strings.IndexAny(text, stops); at >= 0 {
		return text[:at], text[at:]
	}
	return text, ""
}
