package document

import (
	"regexp"
	"slices"
)

const choiceStart = `\{\s*[\w.]+\s*,\s*(?:plural|select|selectordinal)\s*,\s*(?:offset:\s*\d+\s*)?[=\w.-]+\s*\{`

var (
	hasChoice = regexp.MustCompile(choiceStart)
	// A simple argument such as {name} is matched only so that its braces are passed over.
	choiceSyntax = regexp.MustCompile(choiceStart + `|\}\s*[=\w.-]+\s*\{|\}|(\{[^{}]*\})`)
)

// separateChoices makes barriers of the syntax in an ICU message such as
// {n, plural, one {a file} other {# files}}, so that each choice is translated by itself.
func (passage *passage) separateChoices() {
	pieces := passage.pieces
	if !slices.ContainsFunc(pieces, func(p piece) bool { return p.kind == words && hasChoice.MatchString(p.text) }) {
		return
	}
	var separated []piece
	for _, p := range pieces {
		if p.kind != words {
			separated = append(separated, p)
			continue
		}
		for i, text := range cutChoices(p.text) {
			separated = append(separated, piece{kind: [...]kind{words, barrier}[i%2], text: text, raw: passage.spell(text)})
		}
	}
	passage.pieces = separated
}

// cutChoices returns the text between bits of syntax and those bits, by turns.
func cutChoices(text string) (parts []string) {
	done := 0
	for _, at := range choiceSyntax.FindAllStringSubmatchIndex(text, -1) {
		if at[2] < 0 {
			parts, done = append(parts, text[done:at[0]], text[at[0]:at[1]]), at[1]
		}
	}
	return append(parts, text[done:])
}
