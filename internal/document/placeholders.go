package document

import (
	"regexp"
	"slices"
	"strings"
)

const (
	printfPosition = `%(?:\d+\$|\([^()\s]*\))?`
	printfRest     = `(?:\*(?:\d+\$)?|\d+)?(?:\.(?:\*(?:\d+\$)?|\d+)?)?(?:<PRI\w+>|(?:hh|ll|[hlLqjzZt])?[A-Za-z%@])`
	// anyMessage is what a program may act on in any message: line breaks and
	// other controls, tags, entities, and the placeholders of common libraries.
	anyMessage = `[\x00-\x1f]|</?[A-Za-z][\w:-]*(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>|&#?\w+;|` +
		printfPosition + `[-+#0']*` + printfRest + `|%L?\d+|[%$]?\{\{?[\w.:!]*\}\}?`
)

// The placeholders of a message. Where a PO file names the message's format,
// even a stray % or brace counts, as msgfmt would take it for a directive.
var (
	messagePlaceholders = regexp.MustCompile(anyMessage)
	percentPlaceholders = regexp.MustCompile(printfPosition + `[-+ #0'I]*` + printfRest + `|` + anyMessage + `|%\S?`)
	bracePlaceholders   = regexp.MustCompile(`\{[^{}]*\}|` + anyMessage + `|[{}]`)
	// In Java's MessageFormat an apostrophe quotes what follows.
	javaPlaceholders  = regexp.MustCompile(`\{[^{}]*\}|` + anyMessage + `|[{}]|'+`)
	shellPlaceholders = regexp.MustCompile(`\$\w+|` + anyMessage + `|\$`)
	tildePlaceholders = regexp.MustCompile(`~[\d,:@#v']*.?|` + anyMessage)
)

// placeholdersFor takes the flags of a PO entry, such as c-format.
func placeholdersFor(flags []string) *regexp.Regexp {
	for _, flag := range flags {
		format, ok := strings.CutSuffix(strings.TrimPrefix(flag, "possible-"), "-format")
		switch {
		case !ok || strings.HasPrefix(format, "no-"):
		case format == "java":
			return javaPlaceholders
		case strings.HasSuffix(format, "-brace") || slices.Contains([]string{"csharp", "c++", "rust"}, format):
			return bracePlaceholders
		case format == "sh":
			return shellPlaceholders
		case format == "lisp" || format == "scheme":
			return tildePlaceholders
		default:
			return percentPlaceholders
		}
	}
	return messagePlaceholders
}

// keepsPlaceholders reports whether a translation has the placeholders of its source and no others.
func keepsPlaceholders(placeholders *regexp.Regexp, source, translation string) bool {
	return placeholders == nil || slices.Equal(signature(placeholders, source), signature(placeholders, translation))
}

// signature lists the placeholders of a text: first those whose order says what
// they stand for, such as %s and {}, and then the rest, sorted.
func signature(placeholders *regexp.Regexp, text string) []string {
	var ordered, free []string
	for _, found := range placeholders.FindAllString(text, -1) {
		isPrintf := found[0] == '%' && !strings.ContainsAny(found, "$({") && strings.TrimRight(found, "L0123456789") != "%"
		if isPrintf || found[0] == '~' || found == "{}" || strings.HasPrefix(found, "{:") {
			ordered = append(ordered, found)
		} else {
			free = append(free, found)
		}
	}
	slices.Sort(free)
	return append(ordered, free...)
}
