package tokenize

import (
	"golang.org/x/text/unicode/norm"

	"github.com/stele-mt/stele/internal/textio"
)

// Split is Encode for a part of a line: it leaves the case as it is.
func (p *Processor) Split(phrase string) []string {
	if p.mode != Words {
		return p.Encode(phrase)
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
