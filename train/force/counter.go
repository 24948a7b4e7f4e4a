package force

import (
	"cmp"
	"context"
	"errors"

	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/extract"
	"github.com/stele-mt/stele/train/label"
)

// CountOptions say how the rules of forced derivations are counted.
type CountOptions struct {
	K           int         // derivations of each pair; 0 is DefaultK
	LeaveOneOut LeaveOneOut // LengthBased if empty
	Threads     int         // 0 is all cores
}

// Counter counts rules in some pairs of a corpus.
type Counter struct {
	threads int
	workers []func(pair int) (pairCounts, error)
}

// pairCounts is what one pair adds.
type pairCounts struct {
	pair    int
	usages  []usage
	failure error
}

// NewCounter returns a Counter of the rules in the best derivations of pairs:
// each use in each derivation counts 1. The Forcer's one grammar must come from
// the extractor of text, with its Counts. If text has word links, a pair with no
// parse is counted by its longest phrase pairs instead.
func NewCounter(f *Forcer, text *corpus.Parallel, extractor *extract.Extractor, options CountOptions) (*Counter, error) {
	options.K, options.LeaveOneOut = cmp.Or(options.K, DefaultK), cmp.Or(options.LeaveOneOut, LengthBased)
	features, ok := findFrequencyFeatures(extractor.Names().Features.ID)
	if !ok || len(f.model.Grammars) != 1 {
		return nil, errors.New("forced training needs a model with one extracted grammar")
	}
	c := &Counter{threads: options.Threads}
	for range parallel.Threads(options.Threads) {
		w := &derivationCounter{CountOptions: options, parser: f.NewParser(), text: text, features: features, cutter: newCutter()}
		w.heldOut.extractor, w.parser.revise = extractor.NewPairExtractor(), w.revise
		c.workers = append(c.workers, func(pair int) (counts pairCounts, err error) {
			err = f.model.Guard(func() (err error) {
				counts, err = w.count(pair)
				return err
			})
			return counts, err
		})
	}
	return c, options.LeaveOneOut.Validate()
}

// NewHeuristicCounter returns a Counter that forces nothing, but counts rules as
// extraction does. It is the control for forcing an in-domain part of a corpus.
// The extractor must not be in Strict mode, for it gives no counts of labellings.
func NewHeuristicCounter(extractor *extract.Extractor, threads int) *Counter {
	c := &Counter{threads: threads}
	for range parallel.Threads(threads) {
		rules := extractor.NewPairExtractor()
		c.workers = append(c.workers, func(pair int) (pairCounts, error) {
			counts := pairCounts{pair: pair}
			err := rules.Rules(pair, func(r *grammar.Rule) error {
				counts.usages = append(counts.usages, usage{keysOf(r), float64(r.Counts.Joint)})
				return nil
			})
			return counts, err
		})
	}
	return c
}

// Count counts the pairs with the given indices, and tells progress how many are done.
func (c *Counter) Count(ctx context.Context, pairs []int, progress func(done int)) (*Counts, error) {
	counts, done := newCounts(), 0
	err := parallel.OrderedFor(ctx, c.threads, 64, len(pairs),
		func(worker, at int) (pairCounts, error) { return c.workers[worker](pairs[at]) },
		func(one pairCounts) error {
			for _, u := range one.usages {
				counts.add(u)
			}
			if counts.Add(one.failure); counts.Skipped > len(counts.Skips) {
				counts.Skips = append(counts.Skips, corpus.Skip{Pair: one.pair, Reason: one.failure.Error()})
			}
			done++
			progress(done)
			return nil
		})
	return counts, err
}

// derivationCounter counts the rules of one pair at a time.
type derivationCounter struct {
	CountOptions
	parser   *Parser
	text     *corpus.Parallel
	features frequencyFeatures
	heldOut  heldOut
	cutter   cutter

	sourceIDs      []int32
	source, target []string
	rules          []scoredRule
	uses           []int32 // by rule of the sentence
}

// scoredRule is a stored rule that takes part in the parse of a pair.
type scoredRule struct {
	id             int
	plain, labeled keys
}

func (w *derivationCounter) count(pair int) (pairCounts, error) {
	w.source, w.target = w.text.Source.AppendWords(w.source[:0], pair), w.text.Target.AppendWords(w.target[:0], pair)
	if w.LeaveOneOut != KeepAll {
		if err := w.heldOut.load(pair); err != nil {
			return pairCounts{}, err
		}
	}
	counts := pairCounts{pair: pair}
	counts.failure = w.countPiece(&counts, piece{label.Span{End: len(w.source)}, label.Span{End: len(w.target)}})
	if errors.Is(counts.failure, ErrNoParse) && w.text.Links != nil {
		for _, p := range w.cutter.cut(w.text, pair) {
			_ = w.countPiece(&counts, p) // a piece with no parse adds nothing
		}
	}
	return counts, nil
}

// countPiece adds the rules in the best derivations of a piece, or returns why it has none.
func (w *derivationCounter) countPiece(counts *pairCounts, p piece) error {
	w.sourceIDs, w.rules = w.text.Source.Sentence(counts.pair)[p.source.Start:p.source.End], w.rules[:0]
	if err := w.parser.Parse(w.source[p.source.Start:p.source.End], w.target[p.target.Start:p.target.End]); err != nil {
		return err
	}
	w.uses = flat.Zeroed(w.uses, len(w.parser.sentence.Rules))
	w.parser.eachBest(w.K, func(steps []chart.Step) {
		for i := range steps {
			w.uses[steps[i].Rule]++
		}
	})
	for _, r := range w.rules {
		if uses := float64(w.uses[r.id]); uses > 0 {
			if counts.usages = append(counts.usages, usage{r.plain, uses}); w.features.hasLabeled {
				counts.usages = append(counts.usages, usage{r.labeled, uses})
			}
		}
	}
	return nil
}

func (w *derivationCounter) revise(r *grammar.Rule, cell int32, gaps []int32) {
	cells := w.parser.sentence.Chart.Cells
	r.Source = r.Source[:0]
	for at, gap := cells[cell].Start, 0; at < cells[cell].End; {
		if gap < len(gaps) && cells[gaps[gap]].Start == at {
			r.Source, at, gap = append(r.Source, grammar.Gap(gap)), cells[gaps[gap]].End, gap+1
		} else {
			r.Source, at = append(r.Source, grammar.Symbol(w.sourceIDs[at-1])), at+1 // position 0 is <s>
		}
	}
	scored := scoredRule{id: len(w.parser.sentence.Rules), plain: keysOf(r)}
	if w.features.hasLabeled {
		scored.labeled = scored.plain.labeled(r)
	}
	if w.rules = append(w.rules, scored); w.LeaveOneOut != KeepAll {
		w.LeaveOneOut.rescore(r, w.heldOut.without(scored.plain, r.Counts), &w.features)
	}
}
