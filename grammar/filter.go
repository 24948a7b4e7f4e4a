package grammar

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/stele-mt/stele/internal/flat"
)

// Filter tells which source sides can match somewhere in a given input.
type Filter struct {
	sentences [][]Symbol
	byWord    []*roaring.Bitmap          // the sentences that hold each word
	byPair    map[uint64]*roaring.Bitmap // and each pair of adjacent words
	maxSpan   int

	iterator roaring.IntIterator
	last     []Symbol
	lastKept bool
}

const notInVocabulary Symbol = -1 << 31

// NewFilter indexes sentences for rules whose words have ids in vocabulary and
// which may cover maxSpan words, or any number if that is 0.
func NewFilter(sentences [][]string, vocabulary *Vocabulary, maxSpan int) *Filter {
	f := &Filter{byWord: make([]*roaring.Bitmap, vocabulary.Len()), byPair: map[uint64]*roaring.Bitmap{}, maxSpan: maxSpan}
	for number, words := range cutLong(sentences, maxSpan) {
		sentence := make([]Symbol, len(words))
		for i, word := range words {
			id, ok := vocabulary.ID(word)
			if sentence[i] = Symbol(id); !ok {
				sentence[i] = notInVocabulary
				continue
			}
			if f.byWord[id] == nil {
				f.byWord[id] = roaring.New()
			}
			f.byWord[id].AddInt(number)
			if i > 0 && sentence[i-1] != notInVocabulary {
				key := flat.Pair(sentence[i-1], sentence[i])
				if f.byPair[key] == nil {
					f.byPair[key] = roaring.New()
				}
				f.byPair[key].AddInt(number)
			}
		}
		f.sentences = append(f.sentences, sentence)
	}
	return f
}

// cutLong cuts long sentences into pieces that overlap enough to hold every span,
// so that a question about a few words does not search a whole document.
func cutLong(sentences [][]string, maxSpan int) (pieces [][]string) {
	for _, words := range sentences {
		for maxSpan > 0 && len(words)/3 > maxSpan {
			pieces, words = append(pieces, words[:3*maxSpan-1]), words[2*maxSpan:]
		}
		pieces = append(pieces, words)
	}
	return pieces
}

// Fork returns a Filter over the same index for another goroutine.
func (f *Filter) Fork() *Filter {
	return &Filter{sentences: f.sentences, byWord: f.byWord, byPair: f.byPair, maxSpan: f.maxSpan}
}

// Keeps reports whether source matches some span of the input, with at least a
// word in each gap. A side without words always does.
func (f *Filter) Keeps(source []Symbol) bool {
	if !slices.Equal(source, f.last) {
		f.last, f.lastKept = append(f.last[:0], source...), f.search(source)
	}
	return f.lastKept
}

func (f *Filter) search(source []Symbol) bool {
	var rarest, second *roaring.Bitmap
	for i, word := range source {
		var holders *roaring.Bitmap
		switch {
		case word < 0:
			continue
		case i+1 < len(source) && source[i+1] >= 0:
			holders = f.byPair[flat.Pair(word, source[i+1])]
		case i > 0 && source[i-1] >= 0:
			continue
		case int(word) < len(f.byWord):
			holders = f.byWord[word]
		}
		if holders == nil {
			return false
		}
		if rarest == nil || holders.GetCardinality() < rarest.GetCardinality() {
			rarest, second = holders, rarest
		} else if second == nil || holders.GetCardinality() < second.GetCardinality() {
			second = holders
		}
	}
	if rarest == nil {
		return true
	}
	for f.iterator.Initialize(rarest); f.iterator.HasNext(); {
		number := f.iterator.Next()
		if (second == nil || second.Contains(number)) && f.matches(source, f.sentences[number]) {
			return true
		}
	}
	return false
}

// matches tries each place for the first word of source. From there, the
// earliest place for each later run of words gives the shortest span.
func (f *Filter) matches(source, sentence []Symbol) bool {
	lead := slices.IndexFunc(source, func(s Symbol) bool { return s >= 0 })
	for start := 0; start+len(source) <= len(sentence); start++ {
		if sentence[start+lead] != source[lead] {
			continue
		}
		span := sentence[start:]
		if f.maxSpan > 0 {
			span = span[:min(len(span), f.maxSpan)]
		}
		if fitsWithin(source, span) {
			return true
		}
	}
	return false
}

func fitsWithin(source, span []Symbol) bool {
	for len(source) > 0 {
		run := 1
		for source[0] >= 0 && run < len(source) && source[run] >= 0 {
			run++
		}
		for len(span) >= len(source) && source[0] >= 0 && !slices.Equal(span[:run], source[:run]) {
			span = span[1:]
		}
		if len(span) < len(source) {
			return false
		}
		source, span = source[run:], span[run:]
	}
	return true
}
