package text

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file and address.go find the spans that are never translated. Here are
// those that start with a mark: placeholders, entities, options and handles.

// lookahead bounds the bytes that a pattern sees, which keeps scanning linear.
const lookahead = 256

const (
	conversion  = `[-+#0'_]*(?:\*(?:\d+\$)?|\d+)?(?:\.(?:\*(?:\d+\$)?|\d*))?(?:(?:hh|ll|I64|[hlLqjzt])[diouxXeEfgGcsn]|[a-zA-Z@])`
	unnumbered  = `%` + conversion + `|\{(?:[:!][^{}]*)?\}`
	wordLetters = `[\pL\pM\d_]`
)

var (
	percentPattern    = regexp.MustCompile(`^%(?:%|[A-Z][A-Z\d_]+%|L\d+|(?:\d+\$|\([^()]+\)|<\w+>|\[\d+\])?` + conversion + `|\d+)`)
	unnumberedPattern = regexp.MustCompile(unnumbered)
	dollarPattern     = regexp.MustCompile(`^\$(?:[A-Za-z_]\w*\$?|\([^()]+\)|[@*#]|\d(?:$|[^\d.,]|[.,](?:$|\D)))`)
	entityPattern     = regexp.MustCompile(`^&(?:#\d+|#[xX][[:xdigit:]]+|[A-Za-z][A-Za-z\d]*);`)
	templatePattern   = regexp.MustCompile(`^(?:<%[=\s#-].*?%>|<\?.*?\?>|\[\[[^\[\]]+\]\]|\x1b\[[\d;]*[A-Za-z]|\\(?:u[[:xdigit:]]+|x[[:xdigit:]]+|[A-Za-z]+|\d+|["'\\]))`)
	backtickPattern   = regexp.MustCompile("^(?:``.+?``|`[^`'\\s][^`']*`)")
	optionPattern     = regexp.MustCompile(`^(?:--[\pL\d]+(?:[-_.][\pL\d]+)*|-[a-z][a-zA-Z\d]*(?:-[a-z\d]+)*|-[A-Z][A-Z\d]*\b|-\?)`)
	namePattern       = regexp.MustCompile(`^(?:[@#]` + wordLetters + `*\pL` + wordLetters + `*(?:[-.@/]` + wordLetters + `+)*@?|:[a-z_]+:?|\*?\.[A-Za-z]\w*(?:\.\w+)*)`)
	smileyPattern     = regexp.MustCompile(`^[:;]-?[()DP](?:$|\s)`)
)

// protectedEnd returns the length and class of the protected span that text starts
// with, or 0. joined is the token before it, if no blank parts them.
func (l *Language) protectedEnd(text string, joined *token) (int, string) {
	r := first(text)
	switch {
	case isWord(r) && !isUnspaced(r):
		return l.protectedWordEnd(text)
	case r >= utf8.RuneSelf:
		return 0, ""
	}
	if end, class := placeholderEnd(text, joined); end > 0 && (!l.Splitter.PercentLeads || !isPercentage(text[:end])) {
		return end, class
	}
	if joined != nil && (joined.isWordLike() && !isUnspaced(last(joined.spelling)) || joined.direction == closes || strings.Contains(`)].-`, joined.spelling)) {
		return 0, ""
	}
	window := text[:min(len(text), lookahead)]
	switch r {
	case '/', '~', '.', '\\':
		rest := strings.TrimLeft(window, `~./\`)
		if root := window[:len(window)-len(rest)]; strings.ContainsAny(root, `/\`) && (isWord(first(rest)) || strings.ContainsRune("%${*", first(rest))) {
			return addressEnd(text), classAddress
		}
	case '-':
		dashes := len(text) - len(strings.TrimPrefix(text[1:], "-"))
		if end := len(percentPattern.FindString(window[dashes:])); end > 0 { // --%s
			return dashes + end, classOption
		}
		end := len(optionPattern.FindString(window))
		if end > 0 && !isWord(first(text[end:])) {
			return end + valueEnd(text[end:]), classOption
		}
	case '`':
		return len(backtickPattern.FindString(window)), classCode
	}
	if strings.ContainsRune(":;", r) && smileyPattern.MatchString(window) {
		return len(strings.TrimSpace(smileyPattern.FindString(window))), classCode
	}
	if strings.ContainsRune("@#:*.", r) {
		return len(namePattern.FindString(untilBreak(window))), classCode
	}
	return 0, ""
}

// placeholderEnd finds what is protected even inside a word.
func placeholderEnd(text string, joined *token) (int, string) {
	window := text[:min(len(text), lookahead)]
	switch r := text[0]; {
	case r == '{':
		return bracesEnd(text), classText
	case strings.ContainsRune("%$#", rune(r)) && strings.HasPrefix(text[1:], "{") && bracesEnd(text[1:]) > 0:
		return 1 + bracesEnd(text[1:]), classText
	case r == '%':
		found := percentPattern.FindString(window)
		if found == "" || joined != nil && joined.kind == number && (unicode.IsLetter(first(text[len(found):])) || text[1] == '.' || text[1] == '\'') {
			return 0, "" // 100%ig
		}
		if strings.ContainsRune("diufg", last(found)) {
			return len(found), classNumber
		}
		return len(found), classText
	case r == '$':
		found := dollarPattern.FindString(window)
		if found != "" && unicode.IsDigit(rune(found[1])) {
			return len("$1"), classText
		}
		return len(found), classText
	case r == '&':
		return len(entityPattern.FindString(window)), classEntity
	case r == '\\' && strings.HasPrefix(text, `\\`) && isWord(first(text[2:])):
		return addressEnd(text), classAddress
	case r == '<' || r == '[' || r == '\\' || r == '\x1b':
		return len(templatePattern.FindString(window)), classText
	}
	return 0, ""
}

func isPercentage(span string) bool { return span[0] == '%' && digitsOf(span) == span[1:] }

// bracesEnd returns the length of the balanced braces that text starts with, or 0.
func bracesEnd(text string) int {
	const deepest = 12
	depth := 0
	for i := 0; i < len(text) && depth <= deepest; i++ {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// countUnnumbered counts the placeholders in text that are known only by their order.
func countUnnumbered(text string) int {
	if !strings.ContainsAny(text, "%{") {
		return 0
	}
	return len(unnumberedPattern.FindAllStringIndex(strings.ReplaceAll(text, "%%", ""), -1))
}
