// Package tokenize turns raw text into tokens and back. It knows no language in
// particular: abbreviations, clitics, case and spacing are learnt from the
// training text, on top of rules over Unicode's classes of characters.
package tokenize

import (
	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/internal/textio"
)

// Mode says what a token is.
type Mode string

// The modes.
const (
	Words      Mode = "words"      // a truecased word or a punctuation mark
	Characters Mode = "characters" // a code point
)

// Processor handles the text of one language. It is immutable and safe for
// concurrent use.
type Processor struct {
	mode     Mode
	splitter splitter
	caser    caser
	spacing  spacing
}

// Train returns a processor for text like lines, which only Words learns from.
func Train(mode Mode, lines []string) *Processor {
	p := &Processor{mode: mode}
	if mode != Words {
		return p
	}
	p.splitter = learnSplitter(lines)
	cases, gaps := newCaseCounts(), gapCounts{}
	var s sentence
	var roles []role
	for _, line := range lines {
		p.splitter.split(line, &s)
		roles = appendRoles(roles[:0], s.tokens)
		cases.add(s.tokens, roles)
		gaps.add(s, roles)
	}
	p.caser, p.spacing = cases.caser(), gaps.spacing()
	return p
}

// Encode returns the tokens of line, in Unicode's composed form (NFC). None is
// empty or holds a blank.
func (p *Processor) Encode(line string) []string {
	tokens := p.Split(line)
	p.Truecase(tokens)
	return tokens
}

// Split is Encode for a part of a line: it leaves the case as it is.
func (p *Processor) Split(phrase string) []string {
	if p.mode == Characters {
		return splitCharacters(norm.NFC.String(phrase))
	}
	var s sentence
	p.splitter.split(phrase, &s)
	return s.tokens
}

// Truecase changes the tokens that Split gave for the parts of a line, as Encode would.
func (p *Processor) Truecase(tokens []string) {
	if p.mode == Words {
		p.caser.truecase(tokens)
	}
}

// Verbatim returns tokens that Decode spaces as phrase is spaced.
func (p *Processor) Verbatim(phrase string) []string {
	if p.mode == Words {
		return textio.Fields(norm.NFC.String(phrase))
	}
	return p.Encode(phrase)
}

// Decode returns as running text the tokens that translate the raw line source.
// In Words mode, it adds no initial capital if source starts with a small letter,
// and writes all in capitals if source does.
func (p *Processor) Decode(tokens []string, source string) string {
	if p.mode == Characters {
		return norm.NFC.String(joinCharacters(tokens))
	}
	roles := appendRoles(nil, tokens)
	return p.spacing.join(p.caser.recase(tokens, roles, source), roles)
}
