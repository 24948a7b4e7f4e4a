package boundary

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/stele-mt/stele/internal/flat"
)

// Word is what the features see of a word.
type Word struct {
	whole uint64
	// shape stands in for a part of speech: short words are mostly function
	// words, and long ones tell most by their ending.
	shape         uint64
	isPunctuation bool
}

// Describe returns what the features see of a word.
func Describe(word string) Word {
	const shortWord, ending = 4, 2
	w := Word{whole: xxhash.Sum64String(word), isPunctuation: strings.TrimFunc(word, unicode.IsPunct) == ""}
	if w.shape = w.whole; utf8.RuneCountInString(word) > shortWord {
		stem := word
		for range ending {
			_, size := utf8.DecodeLastRuneInString(stem)
			stem = stem[:len(stem)-size]
		}
		w.shape = ^xxhash.Sum64String(word[len(stem):])
	}
	return w
}

// Templates is how many contexts a boundary has. The first PaperTemplates are those
// of Yahyaei and Monz: the two words around it, the one after and the one before.
const (
	Templates      = 20
	PaperTemplates = 3
)

// Contexts holds a hash of what each template sees at one boundary.
type Contexts [Templates]uint64

// ContextsAt returns the contexts of the boundary before word j, which is not the first.
func ContextsAt(words []Word, j int) Contexts {
	const longestClause = 30
	at := func(i int) Word {
		if i < 0 || i >= len(words) {
			return Word{}
		}
		return words[i]
	}
	start, end := j-1, j
	for start > max(j-longestClause, 0) && !words[start-1].isPunctuation {
		start--
	}
	for end < min(j+longestClause, len(words)) && !words[end].isPunctuation {
		end++
	}
	a, b, c, d := at(j-2), words[j-1], words[j], at(j+1)
	behind, ahead := magnitude(j-start), magnitude(end-j)
	parts := [Templates][3]uint64{
		{b.whole, c.whole}, {c.whole}, {b.whole},
		{a.whole}, {d.whole}, {a.whole, b.whole}, {c.whole, d.whole},
		{b.shape, c.shape}, {b.whole, c.shape}, {b.shape, c.whole},
		{a.shape, b.shape, c.shape}, {b.shape, c.shape, d.shape},
		// Words move most at the ends of a clause, and its first word tells what kind it is.
		{ahead, behind}, {ahead, c.shape}, {ahead, b.shape}, {behind, b.shape},
		{ahead, words[start].shape}, {ahead, at(end - 1).shape},
		{magnitude(j), magnitude(len(words) - j)}, {at(j + 2).shape, d.shape},
	}
	var contexts Contexts
	for t, part := range parts {
		contexts[t] = flat.Mix(flat.Mix(flat.Mix(flat.Mix(uint64(t), part[0]), part[1]), part[2]), 0)
	}
	return contexts
}

// magnitude keeps small numbers apart and groups large ones.
func magnitude(n int) uint64 {
	if n < 4 {
		return uint64(n)
	}
	return uint64(bits.Len(uint(n * n)))
}
