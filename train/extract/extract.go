// Package extract finds and scores the phrase pairs, Hiero rules and labelled
// rules of a word-aligned corpus.
//
// A rule's scores need totals over its target side and over its source side,
// but no step sorts the whole grammar. Occurrences pass through two sets of
// buckets, each small enough for the processor's cache:
//
//  1. Enumerate: each goes to the bucket that a hash of its target side picks.
//  2. Count targets: a hash table sums each bucket. Each occurrence takes its
//     target's total along to the bucket whose range holds its source side.
//  3. Score: each of those is sorted, merged into rules and handed on, in order.
//
// An occurrence that the filter drops goes through the first two as a pair of
// hashes, and no further. Buckets move to disk when memory runs out.
package extract

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/train/corpus"
)

// Extractor extracts rules from one corpus. It is immutable.
type Extractor struct {
	text                     *corpus.Parallel
	options                  Options
	names                    *grammar.Names
	lexicon                  *Lexicon
	sourceCodes, targetCodes codebook
	bucketRecords            int // the size that buckets aim for
}

// Stats describe a run.
type Stats struct {
	corpus.Tally
	Occurrences int64
	Rules       int64 // given to the sink
	DiskBytes   int64 // the peak size of the scratch file
}

// New prepares to extract from an aligned corpus, which must not change afterwards.
func New(text *corpus.Parallel, options Options) (*Extractor, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	if len(text.Links) != text.Len() {
		return nil, errors.New("extraction needs a word alignment of the corpus")
	}
	options.Threads = parallel.Threads(options.Threads)
	options.Memory = cmp.Or(options.Memory, DefaultMemory)
	options.TempDir = cmp.Or(options.TempDir, os.TempDir())
	names := grammar.NewNames()
	names.Source, names.Target = text.Source.Vocabulary, text.Target.Vocabulary
	if options.Labeler != nil {
		names.Labels = options.Labeler.Names()
	}
	for _, name := range options.Features() {
		names.Features.Add(name)
	}
	return &Extractor{
		text: text, options: options, names: names, lexicon: NewLexicon(text),
		sourceCodes: newCodebook(text.Source), targetCodes: newCodebook(text.Target), bucketRecords: 32_000,
	}, nil
}

// Names spells the ids in the rules. It shares the vocabularies of the corpus and the labeller.
func (e *Extractor) Names() *grammar.Names { return e.names }

// Run passes every rule to sink, on the calling goroutine, and stops at its
// first error. A rule is valid only during the call. Source sides come in a
// lexicographic order, and the rules of one are grouped by their gap labels.
func (e *Extractor) Run(ctx context.Context, sink func(*grammar.Rule) error) (Stats, error) {
	r := &run{Extractor: e, stats: Stats{Tally: e.text.Tally()}}
	err := r.extract(ctx, sink)
	r.stats.Occurrences = r.totals.Occurrences
	return r.stats, err
}

// PairExtractor extracts from one sentence pair at a time, on one goroutine.
type PairExtractor struct {
	encoder         *encoder
	counter         *targetCounter
	scorer          *scorer
	records, summed []byte
	batch           batch
	rule            grammar.Rule
}

// NewPairExtractor returns a PairExtractor with the same options, but no filter and no smoothing.
func (e *Extractor) NewPairExtractor() *PairExtractor {
	return &PairExtractor{
		encoder: e.newEncoder(nil), counter: newTargetCounter(&e.options, false),
		scorer: e.newScorer(smoothing{}, e.options.Memory, true),
	}
}

// Rules passes sink the rules of sentence pair n, as Run would if that were
// the whole corpus. Their Counts are what the pair adds to those of Run, and so
// what leave-one-out subtracts. Lexical weights come from the whole corpus.
func (p *PairExtractor) Rules(n int, sink func(*grammar.Rule) error) error {
	p.records, p.summed = p.records[:0], p.summed[:0]
	occurrences := 0
	p.encoder.encode(n, func(_ uint64, record []byte, share count) {
		p.records = appendFramed(p.records, appendCount(record, share))
		occurrences++
	})
	p.counter.count(p.records, occurrences, func(record []byte) { p.summed = appendFramed(p.summed, record) })
	if err := p.scorer.score(p.summed, &p.batch); err != nil {
		return err
	}
	return p.batch.each(&p.rule, sink)
}
