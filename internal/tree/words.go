package tree

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// checkWords reports the first place where an annotation is not of its sentence.
func (p *Parser) checkWords(leaves, words []string) error {
	for i := range min(len(leaves), len(words)) {
		if !p.sameWord(leaves[i], words[i]) {
			return fmt.Errorf("word %d is %.40q here but %.40q in the sentence", i+1, leaves[i], words[i])
		}
	}
	if len(leaves) != len(words) {
		return fmt.Errorf("there are %d words here but %d in the sentence", len(leaves), len(words))
	}
	return nil
}

// sameWord allows for escapes on either side, since corpora have them too, and
// for accents that a tokeniser has composed.
func (p *Parser) sameWord(leaf, word string) bool {
	if leaf == word {
		return true
	}
	if p.IgnoreCase && strings.EqualFold(leaf, word) {
		return true
	}
	if p.escapes == nil {
		p.escapes = newEscapes()
	}
	plainLeaf, plainWord := norm.NFC.String(p.escapes.Replace(leaf)), norm.NFC.String(p.escapes.Replace(word))
	return leaf == plainWord || plainLeaf == word || plainLeaf == plainWord ||
		p.IgnoreCase && strings.EqualFold(plainLeaf, plainWord)
}

// newEscapes undoes the escapes of the Penn Treebank and of Moses.
func newEscapes() *strings.Replacer {
	return strings.NewReplacer(
		"-LRB-", "(", "-RRB-", ")", "-LSB-", "[", "-RSB-", "]", "-LCB-", "{", "-RCB-", "}",
		"-lrb-", "(", "-rrb-", ")", "-lsb-", "[", "-rsb-", "]", "-lcb-", "{", "-rcb-", "}",
		`\/`, "/", `\*`, "*", "``", `"`, "''", `"`,
		"&amp;", "&", "&lt;", "<", "&gt;", ">", "&apos;", "'", "&quot;", `"`,
		"&#91;", "[", "&#93;", "]", "&#124;", "|", "&bra;", "[", "&ket;", "]", "&bar;", "|",
	)
}
