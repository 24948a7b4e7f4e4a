package text

import (
	"html"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file finds the protected spans that start as a word does: web and mail
// addresses, file names and identifiers. An ordinary word reaches no pattern.

var (
	schemePattern = regexp.MustCompile(`^(?:[A-Za-z][A-Za-z\d+.-]*://|(?:mailto|tel|urn|data|doi):[\w+]|www\.\w|[A-Za-z]:[\\/]|\d+\.\d+\.\d+\.\d+[:/]\w|localhost:\d)`)
	mailPattern   = regexp.MustCompile(`^` + wordLetters + `[\pL\pM\d_.%+'=-]*@` + wordLetters + `+(?:[-.]` + wordLetters + `+)*`)
	dottedPattern = regexp.MustCompile(`^` + wordLetters + `+(?:[-.]` + wordLetters + `+)*\.(?:[A-Za-z]\w*|рф)`)
	pathPattern   = regexp.MustCompile(`^[\pL\pM\d_.-]+(?:[/\\][\pL\pM\d_.*-]*)+`)
	codePattern   = regexp.MustCompile(`^(?:` + wordLetters + `+(?:(?:::|->)\w+)+(?:\(\))?|\w+\(\)|[A-Za-z](?:\+\+\d*|#)|[A-Za-z]+\d+(?:\.\d+)+|[A-Z]+(?:-\d+[A-Z]*)+\b)`)
)

// protectedWordEnd finds the spans that start as a word or a number does.
func (l *Language) protectedWordEnd(text string) (int, string) {
	window := untilBreak(text[:min(len(text), lookahead)])
	if inner := strings.TrimRight(window, ".,:;!?"); strings.ContainsAny(inner, `.:/\@(+#>-`) {
		if end, class := punctuatedEnd(text, window); end > 0 {
			return end, class
		}
	}
	end := runOf(window, isWord)
	if end == len(window) && len(text) > lookahead {
		end = runOf(text, func(r rune) bool { return isWord(r) && !isUnspaced(r) })
	}
	switch rest := text[end:]; {
	case strings.HasPrefix(rest, "=") && isASCIILetter(first(text)) && valueEnd(rest) > 0:
		return end + valueEnd(rest), classCode
	case strings.HasPrefix(rest, "&") && letterEntityEnd(rest) > 0: // M&uuml;ller
		for letterEntityEnd(text[end:]) > 0 {
			end += letterEntityEnd(text[end:])
			end += runOf(text[end:], isWord)
		}
		return end, classCode
	case l.isIdentifier(text[:end]):
		return end, classCode
	}
	return 0, ""
}

// punctuatedEnd finds addresses, file names and code with marks in it. window is the start of text.
func punctuatedEnd(text, window string) (int, string) {
	if strings.ContainsAny(window, ":.") && schemePattern.MatchString(window) {
		return max(addressEnd(text), len(schemePattern.FindString(window))), classAddress
	}
	if strings.Contains(window, "@") && mailPattern.MatchString(window) {
		end := len(mailPattern.FindString(window))
		if strings.HasPrefix(text[end:], ":") || strings.HasPrefix(text[end:], "/") {
			end = max(end, addressEnd(text))
		}
		return end, classAddress
	}
	if strings.Contains(window, ".") {
		name := dottedPattern.FindString(window)
		rest := text[len(name):]
		switch {
		case name == "" || isWord(first(window[len(name):])):
		case strings.HasPrefix(rest, "()"):
			return len(name) + len("()"), classCode
		case strings.ContainsRune("/:?#", first(rest)) && addressEnd(text) > len(name) && !strings.HasPrefix(rest, ":%"):
			return addressEnd(text), classAddress
		case !isInitials(name) && strings.ContainsFunc(name[:strings.LastIndexByte(name, '.')], unicode.IsLetter):
			return len(name), classAddress
		}
	}
	if strings.ContainsAny(window, `/\`) && isPath(strings.TrimRight(pathPattern.FindString(window), ".")) {
		return addressEnd(text), classAddress
	}
	if strings.ContainsAny(window, ":>(+#0123456789") {
		return len(codePattern.FindString(window)), classCode
	}
	return 0, ""
}

// isPath tells src/main.go from and/or, and from a date.
func isPath(text string) bool {
	if !strings.ContainsFunc(text, isASCIILetter) || escapeAt(text) >= 0 || strings.Contains(text, "-/") {
		return false
	}
	_, name, _ := strings.Cut(strings.ReplaceAll(text, `\`, "/"), "/")
	_, extension, _ := strings.Cut(name, ".")
	return name != "" && strings.ContainsAny(text, `_\*`) || strings.Contains(name, "/") || isASCIILetter(first(extension))
}

// escapeAt returns where text has \n or \t as a program spells a line break, or -1. In C:\new it is part of a path.
func escapeAt(text string) int {
	at := strings.IndexByte(text, '\\')
	if at <= 0 || !isEscape(text[at:]) || at <= len("C:") && strings.Trim(text[1:at], ":.") == "" && !isASCIILetter(rune(text[at-1])) {
		return -1
	}
	name := text[at+len(`\n`):]
	if isASCIILetter(rune(text[at-1])) && unicode.IsLower(first(name)) && dottedPattern.MatchString(name) { // docs\notes.txt
		return -1
	}
	return at
}

// isIdentifier reports whether a run of letters, digits and underscores is a name in a program, or a code like A4.
func (l *Language) isIdentifier(run string) bool {
	var digits, letters, capitals, humps, others int
	var previous rune
	for _, r := range run {
		switch {
		case '0' <= r && r <= '9':
			digits++
		case isASCIILetter(r):
			letters++
			if r <= 'Z' {
				capitals++
			}
			if r <= 'Z' && 'a' <= previous && previous <= 'z' {
				humps++
			}
		case r != '_':
			others++
		}
		previous = r
	}
	switch {
	case l.Splitter.CodesAreWords:
		return false
	case strings.Contains(run, "_"):
		return letters+others+digits > 0 && !l.hasAccessKey(run)
	case others > 0 || letters == 0:
		return false
	case l.Splitter.LatinIsForeign && isASCIILetter(first(run)):
		return true
	case digits > 0: // but 8th and 5kg are numbers with a suffix
		return capitals > 0 && length(run)-digits < 5 || strings.ContainsFunc(strings.TrimLeft(run, "0123456789"), unicode.IsDigit)
	}
	return humps > 0 && !l.isCommonWord(run)
}

func (l *Language) isCommonWord(word string) bool {
	if l.Common == nil {
		return l.Caser.forms == "" || l.Caser.lookup(word) == word
	}
	return l.Common[word]
}

// isInitials reports whether word is like U.S, e.g or Ph.D.
func isInitials(word string) bool {
	if !strings.Contains(word, ".") {
		return false
	}
	for part := range strings.SplitSeq(word, ".") {
		if length(part) > 2 || !unicode.IsLetter(first(part)) {
			return false
		}
	}
	return true
}

// untilBreak cuts text at the first blank, or where a script without blanks starts.
func untilBreak(text string) string {
	return text[:runOf(text, func(r rune) bool {
		return r > ' ' && r < utf8.RuneSelf || !isBlank(r) && !isUnspaced(r) && !isHangul(r)
	})]
}

// addressEnd returns the length of the address or path that text starts with. It
// leaves out the punctuation and the brackets of the sentence around it.
func addressEnd(text string) int {
	end, depth := len(text), 0
	var previous rune
	for at, r := range text {
		switch r {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		belongs := isWord(r) || strings.ContainsRune(`-.~:/\?#@!$&*+,;=%()[]{}|^`, r) || r == '\'' && isWord(first(text[at+1:]))
		if (isUnspaced(r) || isHangul(r)) && previous < utf8.RuneSelf && !strings.ContainsRune("/=#", previous) {
			belongs = false
		}
		if depth < 0 || !belongs {
			end = at
			break
		}
		previous = r
	}
	if at := escapeAt(text[:end]); at >= 0 {
		end = at
	}
	return len(strings.TrimRight(text[:end], ".,:;!?([{"))
}

// valueEnd returns the length of the =value or [=value] that text starts with, or 0.
func valueEnd(text string) int {
	if len(text) > 2 && text[0] == '=' && strings.ContainsRune(`"'<`, rune(text[1])) {
		closer := strings.ReplaceAll(text[1:2], "<", ">")
		if at := strings.Index(text[2:min(len(text), lookahead)], closer); at >= 0 {
			return at + len(`=""`)
		}
	}
	if (strings.HasPrefix(text, "=") || strings.HasPrefix(text, "[=")) && addressEnd(text) > 1 {
		return addressEnd(text)
	}
	return 0
}

// letterEntityEnd returns the length of the entity for a letter that text starts with, or 0.
func letterEntityEnd(text string) int {
	entity := entityPattern.FindString(text[:min(len(text), lookahead)])
	if !unicode.IsLetter(first(html.UnescapeString(entity))) {
		return 0
	}
	return len(entity)
}
