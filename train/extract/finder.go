package extract

import (
	"iter"

	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/label"
)

// PairFinder lists the phrase pairs of one sentence pair at a time, on one goroutine.
type PairFinder struct{ sentence sentencePair }

// NewPairFinder returns a PairFinder that heeds the options MaxSpan and Loose.
func NewPairFinder(options Options) *PairFinder { return &PairFinder{sentencePair{options: &options}} }

// Pairs yields the source and the target span of each phrase pair of sentence
// pair n, by source start, source end, target start and target end.
func (f *PairFinder) Pairs(text *corpus.Parallel, n int) iter.Seq2[label.Span, label.Span] {
	return func(yield func(source, target label.Span) bool) {
		f.sentence.load(text, n)
		for _, pair := range f.sentence.pairs {
			if !yield(pair.source.forLabels(), pair.target.forLabels()) {
				return
			}
		}
	}
}
