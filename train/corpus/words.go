package corpus

// AppendWords appends the spellings of the words of sentence i.
func (t *Text) AppendWords(words []string, i int) []string {
	for _, word := range t.Sentence(i) {
		words = append(words, t.Vocabulary.Name(word))
	}
	return words
}
