// Package langtag compares language codes as files spell them: de, pt-BR, pt_br or sr@latin.
package langtag

import "strings"

// Canonical returns a code in small letters, with hyphens between its parts.
func Canonical(code string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '@' {
			return '-'
		}
		return r
	}, strings.ToLower(strings.TrimSpace(code)))
}

// Base returns the language of a code, without its region or script.
func Base(code string) string {
	base, _, _ := strings.Cut(Canonical(code), "-")
	return base
}

// Covers reports whether code is wanted, or a variety of it: pt covers pt-BR.
func Covers(wanted, code string) bool {
	rest, ok := strings.CutPrefix(Canonical(code), Canonical(wanted))
	return ok && wanted != "" && (rest == "" || rest[0] == '-')
}

// Matches reports whether either code covers the other. pt-BR matches pt, but not pt-PT.
func Matches(a, b string) bool { return Covers(a, b) || Covers(b, a) }
