package tune

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/stele-mt/stele/eval"
)

// accuracy is the share of words that are right. Its lengths count characters.
type accuracy struct{ words, characters *eval.Scorer }

const (
	rightWords = outputLength + 1 + iota
	referenceWords
	characterEdits
	referenceCharacters
)

// editWeight is how much the character error rate counts in the smooth metric,
// so that a near miss is better than a wild one.
const editWeight = 1.0

func newAccuracy(references [][]string) (accuracy, error) {
	words, wordsErr := eval.NewScorer(eval.Accuracy, references, eval.Options{})
	characters, charactersErr := eval.NewScorer(eval.CER, references, eval.Options{})
	return accuracy{words, characters}, cmp.Or(wordsErr, charactersErr)
}

func (a accuracy) measure(sentence int, text string) (s stats) {
	copy(s[rightWords:], a.words.Sentence(sentence, text))
	copy(s[characterEdits:], a.characters.Sentence(sentence, text))
	s[referenceLength] = s[referenceCharacters]
	s[outputLength] = float64(utf8.RuneCountInString(strings.TrimSpace(text)))
	return s
}

func (accuracy) score(sum *stats) float64 { return 100 * sum[rightWords] / max(sum[referenceWords], 1) }

func (accuracy) smooth(sum *stats) (value float64, gradient stats) {
	right, words, characters := sum[rightWords]+1, sum[referenceWords]+1, sum[referenceCharacters]+1
	errorRate := sum[characterEdits] / characters
	gradient[rightWords], gradient[referenceWords] = 1/right, -1/words
	gradient[characterEdits], gradient[referenceCharacters] = -editWeight/characters, editWeight*errorRate/characters
	return math.Log(right/words) - editWeight*errorRate, gradient
}
