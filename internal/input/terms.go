package input

import (
	"slices"
	"strings"
	"unicode"
)

// Terms finds the source sides of a glossary in sentences. Once filled, it is
// safe for concurrent use.
type Terms struct {
	// next is a trie over words in lower case. Its root is node 0.
	next  map[step]int32
	terms map[int32][]term // by the node where they end
}

type step struct {
	from int32
	word string
}

type term struct {
	source []string
	Translation
}

// Add adds one translation of a term.
func (t *Terms) Add(source []string, translation Translation) {
	if t.next == nil {
		t.next, t.terms = map[step]int32{}, map[int32][]term{}
	}
	var node int32
	for _, word := range source {
		key := step{node, strings.ToLower(word)}
		if node = t.next[key]; node == 0 {
			node = int32(len(t.next) + 1)
			t.next[key] = node
		}
	}
	t.terms[node] = append(t.terms[node], term{source, translation})
}

// AppendChoices appends a choice for each term in words that overlaps no
// earlier choice: from the left, the longest first.
func (t *Terms) AppendChoices(choices []Choice, words []string) []Choice {
	taken := make([]bool, len(words))
	for _, c := range choices {
		for i := c.Start; i < c.End; i++ {
			taken[i] = true
		}
	}
	for start := 0; start < len(words); {
		longest := Choice{Span: Span{start, start + 1}, Policy: Constraint}
		var node int32
		for end := start + 1; end <= len(words) && !taken[end-1]; end++ {
			if node = t.next[step{node, strings.ToLower(words[end-1])}]; node == 0 {
				break
			}
			if found := matching(t.terms[node], words[start:end]); found != nil {
				longest.End, longest.Translations = end, found
			}
		}
		if start = longest.End; longest.Translations != nil {
			choices = append(choices, longest)
		}
	}
	return choices
}

// matching returns the translations of the terms that are spelled just as words
// or, failing that, of those whose capitals words has too: "us" finds "Us", but "US" does not find "us".
func matching(terms []term, words []string) []Translation {
	for _, same := range [...]func(term, word string) bool{func(term, word string) bool { return term == word }, keepsCapitals} {
		var found []Translation
		for _, t := range terms {
			isNew := !slices.ContainsFunc(found, func(f Translation) bool { return f.Text == t.Text })
			if isNew && slices.EqualFunc(t.source, words, same) {
				found = append(found, t.Translation)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

func keepsCapitals(term, word string) bool {
	letters := []rune(word)
	for i, r := range []rune(term) {
		if unicode.IsUpper(r) && letters[i] != r {
			return false
		}
	}
	return true
}
