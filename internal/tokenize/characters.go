package tokenize

import (
	"strings"

	"github.com/stele-mt/stele/internal/textio"
)

// spaceToken stands for the blanks between two words. That character itself is
// doubled, which makes the only token of more than one code point.
const (
	spaceToken   = "▁"
	literalSpace = spaceToken + spaceToken
)

func splitCharacters(line string) []string {
	var tokens []string
	for i, word := range textio.Fields(line) {
		if i > 0 {
			tokens = append(tokens, spaceToken)
		}
		for character := range strings.SplitSeq(word, "") {
			if character == spaceToken {
				character = literalSpace
			}
			tokens = append(tokens, character)
		}
	}
	return tokens
}

func joinCharacters(tokens []string) string {
	var text strings.Builder
	for _, token := range tokens {
		switch token {
		case spaceToken:
			token = " "
		case literalSpace:
			token = spaceToken
		}
		text.WriteString(token)
	}
	return strings.Join(textio.Fields(text.String()), " ")
}
