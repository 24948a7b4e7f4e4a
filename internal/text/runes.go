package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func isWord(r rune) bool {
	if r < utf8.RuneSelf {
		return isASCIILetter(r) || '0' <= r && r <= '9' || r == '_'
	}
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

func isASCIILetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

// isApostrophe reports whether r is typed for an apostrophe inside a word.
func isApostrophe(r rune) bool {
	return r == '\'' || r == '`' || r >= utf8.RuneSelf && strings.ContainsRune("’‘ʼ´′＇", r)
}

// isHyphen reports whether r is typed for a hyphen inside a word.
func isHyphen(r rune) bool {
	return r == '-' || r >= utf8.RuneSelf && strings.ContainsRune("‐‑‒–−", r)
}

// isInvisible reports whether r only steers line breaking or the direction of writing.
func isInvisible(r rune) bool {
	return r == '\u00ad' || r == '\u2060' || r == '\ufeff' || r == '\u200e' || r == '\u200f'
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' }

func hasLineBreak(gap string) bool {
	return gap != "" && gap != " " && strings.ContainsAny(gap, "\n\r\v\f\u0085\u2028\u2029")
}

// isUnspaced reports whether r is of a script that is written without blanks between words.
func isUnspaced(r rune) bool {
	return r >= '\u0e00' && (isFullWidth(r) ||
		unicode.In(r, unicode.Han, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan))
}

func isHangul(r rune) bool { return '가' <= r && r <= '힣' }

// isFullWidth reports whether r is kana or East Asian punctuation, which has its space built in.
func isFullWidth(r rune) bool {
	return '\u3001' <= r && r <= '\u30ff' || '\uff01' <= r && r <= '\uff9f'
}

// isTerminal reports whether r ends a clause or a sentence.
func isTerminal(r rune) bool { return unicode.Is(unicode.Terminal_Punctuation, r) }

func endsSentence(r rune) bool { return unicode.Is(unicode.Sentence_Terminal, r) }

// isEnclitic reports whether token is like 's.
func isEnclitic(token string) bool {
	r, size := utf8.DecodeRuneInString(token)
	return isApostrophe(r) && unicode.IsLetter(first(token[size:]))
}

func first(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func last(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

func length(text string) int { return utf8.RuneCountInString(text) }

// runOf returns the length in bytes of the longest start of text whose runes all pass the test.
func runOf(text string, test func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, test))
}
