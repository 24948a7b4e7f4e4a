package textio

import "strings"

// Blanks are the characters that end a word.
const Blanks = " \t\r\n"

// IsBlank reports whether c is one of Blanks.
func IsBlank(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n')
}

// AppendFields appends the words of line to words. Only space, tab, CR and LF
// end a word, as in the field's other tools: a no-break space does not.
func AppendFields[T string | []byte](words []T, line T) []T {
	for i := 0; i < len(line); i++ {
		start := i
		for i < len(line) && !IsBlank(line[i]) {
			i++
		}
		if i > start {
			words = append(words, line[start:i])
		}
	}
	return words
}

// Fields returns the words of line, as AppendFields finds them.
func Fields(line string) []string { return AppendFields(nil, line) }

// CutQuotes returns the text of a cell that is quoted as a spreadsheet does it: "a ""b""".
func CutQuotes(cell string) (text string, ok bool) {
	if cell = strings.TrimSpace(cell); len(cell) < 2 || cell[0] != '"' || cell[len(cell)-1] != '"' {
		return "", false
	}
	inner := cell[1 : len(cell)-1]
	return strings.ReplaceAll(inner, `""`, `"`), 2*strings.Count(inner, `""`) == strings.Count(inner, `"`)
}
