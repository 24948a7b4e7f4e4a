package tokenize

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// role is what a token does for spacing and case. It follows from the tokens
// alone, so that it is the same in training and in a translation.
type role uint8

const (
	word    role = iota
	number       // a word that starts with a digit
	opening      // leans on what follows
	closing      // leans on what precedes
	symbol       // any other mark
)

// quoteFamilies are the marks that pair with each other. Which of them opens
// depends on the language: „a“, “a”, ”a”, «a», »a«.
const quoteFamilies = 4

func quoteFamily(token string) (int, bool) {
	switch token {
	case `"`, "“", "”", "„", "‟":
		return 0, true
	case "'", "‘", "’", "‚":
		return 1, true
	case "«", "»":
		return 2, true
	case "‹", "›":
		return 3, true
	}
	return 0, false
}

func appendRoles(roles []role, tokens []string) []role {
	var remaining [quoteFamilies]int
	var open [quoteFamilies]bool
	for _, token := range tokens {
		if family, ok := quoteFamily(token); ok {
			remaining[family]++
		}
	}
	for i, token := range tokens {
		family, ok := quoteFamily(token)
		if !ok {
			roles = append(roles, roleOf(token))
			continue
		}
		closes := open[family] || remaining[family]%2 == 1 && closesAlone(tokens, i)
		if closes && token != "„" && token != "‚" {
			roles, open[family] = append(roles, closing), false
		} else {
			roles, open[family] = append(roles, opening), true
		}
		remaining[family]--
	}
	return roles
}

// closesAlone guesses whether a quote with no partner ends a quotation from an
// earlier line, or is an apostrophe at the end of a word.
func closesAlone(tokens []string, i int) bool {
	if i == 0 {
		return false
	}
	if tokens[i] == "’" || tokens[i] == "”" {
		return true
	}
	previous := last(tokens[i-1])
	return i+1 == len(tokens) || tokens[i+1] == "." || tokens[i+1] == "," || strings.ContainsRune(".,!?", previous) ||
		isApostrophe(first(tokens[i])) && strings.ContainsRune("sxzß", previous)
}

func roleOf(token string) role {
	r, size := utf8.DecodeRuneInString(token)
	switch {
	case unicode.IsDigit(r):
		return number
	case isWord(r) || isWord(first(token[size:])) && !unicode.IsMark(first(token[size:])):
		return word
	case unicode.Is(unicode.Ps, r) || strings.ContainsRune("¿¡<#@", r):
		return opening
	case unicode.In(r, unicode.Pe, unicode.Terminal_Punctuation) || strings.ContainsRune("…%‰°>™®", r):
		return closing
	}
	return symbol
}
