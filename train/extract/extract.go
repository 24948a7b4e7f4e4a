// Package extract finds and scores the phrase pairs, Hiero rules and labelled
// rules of a word-aligned corpus.
//
// Most rules are seen once and pruned, and scanning the corpus again costs far
// less than storing and sorting them. So there are two steps, and each scans
// the corpus as often as its memory demands:
//
//  1. Collect, for one range of source sides at a time. A first scan fills a
//     sketch of the rules that are seen in several sentence pairs. A second
//     writes their occurrences to buckets, which move to disk when memory runs
//     out. Each bucket is sorted, merged into rules and pruned.
//  2. Score, for as many of those rules at a time as a table of their target
//     sides has room for. A scan sums the counts of these sides.
//
// Dropped rules still count in every total, so neither pruning nor filtering
// changes a score.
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
	bucketRecords            int // the occurrences that a bucket aims for
	minTargets               int // the target sides that a scan sums, however little memory there is
}

// Stats describe a run.
type Stats struct {
	corpus.Tally
	Occurrences int64
	Rules       int64 // given to the sink
	DiskBytes   int64 // the peak size of the scratch files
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
		sourceCodes: newCodebook(text.Source), targetCodes: newCodebook(text.Target),
		bucketRecords: 48_000, minTargets: 1 << 18,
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
	collector *collector
	merger    *merger
	scorer    *scorer
	targets   targetTotals
	merged    []byte
	batch     batch
	rule      grammar.Rule
}

// NewPairExtractor returns a PairExtractor with the same options, but no filter, pruning or smoothing.
func (e *Extractor) NewPairExtractor() *PairExtractor {
	whole := *e
	whole.options.Filter, whole.options.Pruning, whole.options.Counts = nil, Pruning{}, true
	p := &PairExtractor{collector: whole.newCollector(nil), merger: whole.newMerger(nil, e.options.Memory)}
	p.scorer = whole.newScorer(smoothing{}, &p.targets)
	return p
}

// Rules passes sink the rules of sentence pair n, as Run would if that were
// the whole corpus. Their Counts are what the pair adds to those of Run, and so
// what leave-one-out subtracts. Lexical weights come from the whole corpus.
func (p *PairExtractor) Rules(n int, sink func(*grammar.Rule) error) (err error) {
	p.collector.load(n, allKeys())
	p.collector.collect(nil, func(record []byte, t tally) { err = cmp.Or(err, p.merger.sorter.Add(t.append(record))) })
	if err != nil {
		return err
	}
	if p.merged, err = p.merger.merge(p.merged[:0]); err != nil {
		return err
	}
	p.targets.reset(len(p.collector.sightings))
	p.targets.want(p.merged, &p.collector.options)
	p.targets.add(&p.collector.scanner)
	p.scorer.score(p.merged, &p.batch)
	return p.batch.each(&p.rule, sink)
}
