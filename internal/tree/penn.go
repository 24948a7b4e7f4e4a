package tree

import (
	"errors"

	"github.com/stele-mt/stele/internal/textio"
)

func (p *Parser) parsePenn(line string) error {
	for i := 0; i < len(line); {
		var token string
		var err error
		switch c := line[i]; {
		case textio.IsBlank(c):
			i++
		case len(p.open) == 0 && i > 0:
			return errors.New("text follows the bracket that closes the tree; a bracket inside a word is written -LRB- or -RRB-")
		case c == '(':
			token, i = pennToken(line, i+1)
			err = p.openNode(token)
		case c == ')':
			p.closeNode()
			i++
		default:
			token, i = pennToken(line, i)
			err = p.addLeaf(token)
		}
		if err != nil {
			return err
		}
	}
	if len(p.open) > 0 {
		return errors.New("a bracket is not closed; each tree must be on one line")
	}
	return nil
}

// pennToken returns the next label or word, which is empty at a bracket, and where it ends.
func pennToken(line string, start int) (string, int) {
	for start < len(line) && textio.IsBlank(line[start]) {
		start++
	}
	end := start
	for end < len(line) && line[end] != '(' && line[end] != ')' && !textio.IsBlank(line[end]) {
		end++
	}
	return line[start:end], end
}
