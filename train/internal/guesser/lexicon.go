// Package guesser learns, from a corpus's word links, what package unknown needs to
// guess at words that have no rule: a small lexicon, and how to spell foreign letters.
package guesser

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/stele-mt/stele/internal/text"
	"github.com/stele-mt/stele/internal/unknown"
	"github.com/stele-mt/stele/train/corpus"
)

const (
	// maxTargetWords is the longest translation of one word.
	maxTargetWords = 3
	// enoughUses of a word settle its translations, and bound the counts that are kept.
	enoughUses = 500
	// leastShare of a word's best translation makes another worth keeping.
	leastShare = 0.15
)

// pairing is a source word with target words, each plus 1.
type pairing struct {
	source int32
	target [maxTargetWords]int32
}

// Lexicon returns the source words that are made of letters, in order, with the target words that they alone link to.
func Lexicon(c *corpus.Parallel) []unknown.Entry {
	isSourceWord, isTargetWord := wordsOf(c.Source), wordsOf(c.Target)
	uses, counts := make([]int, len(isSourceWord)), map[pairing]int32{}
	var sharing []int32
	for n := range c.Len() {
		source, target, links := c.Source.Sentence(n), c.Target.Sentence(n), c.Links[n]
		sharing = append(sharing[:0], make([]int32, len(target))...)
		for _, link := range links {
			sharing[link.Target]++
		}
		for position, word := range source {
			own := 0
			for own < len(links) && int(links[own].Source) == position {
				own++
			}
			uses[word]++
			p, isWhole := pairing{source: word}, own > 0 && own <= maxTargetWords && isSourceWord[word] && uses[word] <= enoughUses
			for i := 0; i < own && isWhole; i++ {
				at := links[i].Target
				p.target[i], isWhole = target[at]+1, at == links[0].Target+uint16(i) && sharing[at] == 1 && isTargetWord[target[at]]
			}
			if isWhole {
				counts[p]++
			}
			links = links[own:]
		}
	}
	return entriesOf(c, uses, counts)
}

func wordsOf(t *corpus.Text) (isWord []bool) {
	for _, token := range t.Vocabulary.All() {
		isWord = append(isWord, strings.ContainsFunc(token, unicode.IsLetter) && !strings.ContainsFunc(token, unicode.IsDigit) && !text.IsClass(token))
	}
	return isWord
}

func entriesOf(c *corpus.Parallel, uses []int, counts map[pairing]int32) []unknown.Entry {
	bySource := map[int32][]unknown.Translation{}
	for p, count := range counts {
		var words []string
		for _, word := range p.target {
			if word > 0 {
				words = append(words, c.Target.Vocabulary.Name(word-1))
			}
		}
		// One more use that went otherwise keeps a word that was seen once from being certain.
		share := float64(count) / float64(min(uses[p.source], enoughUses)+1)
		bySource[p.source] = append(bySource[p.source], unknown.Translation{Text: strings.Join(words, " "), Share: share})
	}
	var entries []unknown.Entry
	for word := range maps.Keys(bySource) {
		all := bySource[word]
		slices.SortFunc(all, func(a, b unknown.Translation) int {
			return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Text, b.Text))
		})
		least := leastShare * all[0].Share
		all = slices.DeleteFunc(all[:min(len(all), unknown.MaxTranslations)], func(t unknown.Translation) bool { return t.Share < least })
		entries = append(entries, unknown.Entry{Word: c.Source.Vocabulary.Name(word), Count: uses[word], Translations: all})
	}
	slices.SortFunc(entries, func(a, b unknown.Entry) int { return cmp.Compare(a.Word, b.Word) })
	return entries
}
