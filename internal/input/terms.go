package input

import (
	"slices"
	"strings"
	"unicode"
)

// Terms finds the source sides of a glossary in sentences. Once filled, it is
// safe for concurrent use.
type Terms struct {
	// translations is keyed by words in lower case, each followed by a space. It
	// has an entry, which may be empty, for every start of a term too.
	translations map[string][]term
}

type term struct {
	source []string
	Translation
}

func appendKey(key []byte, word string) []byte {
	return append(append(key, strings.ToLower(word)...), ' ')
}

// Add adds one translation of a term.
func (t *Terms) Add(source []string, translation Translation) {
	if t.translations == nil {
		t.translations = map[string][]term{}
	}
	var key []byte
	for _, word := range source {
		if key = appendKey(key, word); t.translations[string(key)] == nil {
			t.translations[string(key)] = nil
		}
	}
	t.translations[string(key)] = append(t.translations[string(key)], term{source, translation})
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
	var key []byte
	for start := 0; start < len(words); {
		longest := Choice{Span: Span{start, start + 1}, Policy: Constraint}
		key = key[:0]
		for end := start + 1; end <= len(words) && !taken[end-1]; end++ {
			key = appendKey(key, words[end-1])
			terms, ok := t.translations[string(key)]
			if !ok {
				break
			}
			if found := matching(terms, words[start:end]); found != nil {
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
