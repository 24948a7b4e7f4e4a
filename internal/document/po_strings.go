package document

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// The escapes of C that are a backslash and one character, and what they stand for.
const (
	escapeLetters = `ntrabfv"\`
	escapedBytes  = "\n\t\r\a\b\f\v\"\\"
)

var numericEscape = regexp.MustCompile(`^(?:[0-7]{1,3}|x[[:xdigit:]]{1,2})`)

// unquote writes out the string that starts text, and returns its length with its quotes.
func unquote(out *strings.Builder, text string) (int, error) {
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return i + 1, nil
		}
		if text[i] != '\\' || i+1 == len(text) {
			out.WriteByte(text[i])
			continue
		}
		if letter := strings.IndexByte(escapeLetters, text[i+1]); letter >= 0 {
			out.WriteByte(escapedBytes[letter])
			i++
			continue
		}
		digits := numericEscape.FindString(text[i+1:])
		code, err := strconv.ParseUint("0"+digits, 0, 8)
		if digits == "" || err != nil {
			return 0, fmt.Errorf(`unknown escape %.2s: write \\ for a backslash`, text[i:])
		}
		out.WriteByte(byte(code))
		i += len(digits)
	}
	return 0, errors.New("the string has no closing quote")
}

// quoteField writes a field as gettext does: text of several lines starts below its keyword.
func quoteField(keyword, text, newline string) string {
	var out strings.Builder
	out.WriteString(keyword + ` "`)
	several := strings.Contains(strings.TrimSuffix(text, "\n"), "\n")
	for line := range strings.Lines(text) {
		if several {
			out.WriteString(`"` + newline + `"`)
		}
		for _, c := range []byte(line) {
			if letter := strings.IndexByte(escapedBytes, c); letter >= 0 {
				out.WriteString(`\` + escapeLetters[letter:letter+1])
			} else if c < ' ' {
				fmt.Fprintf(&out, `\%03o`, c)
			} else {
				out.WriteByte(c)
			}
		}
	}
	return out.String() + `"`
}
