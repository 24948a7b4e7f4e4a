// Package corpus holds training text: raw sentence pairs as users bring them,
// and tokenised, word-aligned text as the training stages read it.
package corpus

import (
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/textio"
)

// Text is a sequence of tokenised sentences, stored as word ids. Any number of
// goroutines may read one that no longer grows.
type Text struct {
	Vocabulary *grammar.Vocabulary
	words      []int32
	ends       []int // of each sentence, in words
}

// NewText returns an empty text with a vocabulary of its own.
func NewText() *Text { return &Text{Vocabulary: &grammar.Vocabulary{}} }

// ReadText reads one sentence from each line of the file at path. A blank line
// is an empty sentence.
func ReadText(path string) (*Text, error) {
	lines, err := textio.OpenLines(path)
	if err != nil {
		return nil, err
	}
	defer lines.Close()
	text := NewText()
	var words [][]byte
	for lines.Next() {
		words = textio.AppendFields(words[:0], lines.Bytes())
		for _, word := range words {
			text.words = append(text.words, text.Vocabulary.AddBytes(word))
		}
		text.ends = append(text.ends, len(text.words))
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	return text, nil
}

// Add appends a sentence.
func (t *Text) Add(words []string) {
	for _, word := range words {
		t.words = append(t.words, t.Vocabulary.Add(word))
	}
	t.ends = append(t.ends, len(t.words))
}

// Len returns the number of sentences.
func (t *Text) Len() int { return len(t.ends) }

// Tokens returns the words of all sentences, end to end. The caller must not
// change them.
func (t *Text) Tokens() []int32 { return t.words }

// Sentence returns the words of sentence i. The caller must not change them.
func (t *Text) Sentence(i int) []int32 {
	start := 0
	if i > 0 {
		start = t.ends[i-1]
	}
	return t.words[start:t.ends[i]:t.ends[i]]
}

// AppendWords appends the spellings of the words of sentence i.
func (t *Text) AppendWords(words []string, i int) []string {
	for _, word := range t.Sentence(i) {
		words = append(words, t.Vocabulary.Name(word))
	}
	return words
}
