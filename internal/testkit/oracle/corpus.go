package oracle

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/stele-mt/stele/internal/decode"
	"github.com/stele-mt/stele/train/corpus"
)

// RandomCorpus draws aligned pairs of up to the given number of source words. So
// few words are used that phrase pairs recur; some words swap, and some have no link.
func RandomCorpus(r *rand.Rand, pairs, words int) *corpus.Parallel {
	text := &corpus.Parallel{Source: corpus.NewText(), Target: corpus.NewText()}
	for range pairs {
		var source, target []string
		var links []corpus.Link
		var order []int
		for i := range 1 + r.IntN(words) {
			source, order = append(source, string(rune('a'+r.IntN(3)))), append(order, i)
			if j := r.IntN(i + 1); r.IntN(3) == 0 {
				order[i], order[j] = order[j], order[i]
			}
		}
		for _, i := range order {
			if r.IntN(8) == 0 {
				target = append(target, "Z")
			}
			if len(links) == 0 || r.IntN(8) > 0 {
				links = append(links, corpus.Link{Source: uint16(i), Target: uint16(len(target))})
				target = append(target, strings.ToUpper(source[i]))
			}
		}
		slices.SortFunc(links, corpus.Link.Compare)
		text.Source.Add(source)
		text.Target.Add(target)
		text.Links = append(text.Links, links)
	}
	return text
}

// RulesOf returns the left-hand side and the two sides of each rule of a derivation.
func RulesOf(t *decode.Tree) []Rule {
	tokens := func(side []decode.Element) (tokens []Token) {
		for _, e := range side {
			tokens = append(tokens, Token{e.Word, e.Gap})
		}
		return tokens
	}
	rules := []Rule{{LHS: t.Label, Source: tokens(t.Source), Target: tokens(t.Target)}}
	for _, child := range t.Children {
		rules = append(rules, RulesOf(child)...)
	}
	return rules
}
