// Package force finds the derivations that turn a sentence into a given
// translation, and re-estimates a grammar from those of its own training text
// (Peitz, Vilar and Ney 2014). docs/forced-decoding.md describes the method.
//
// A pair is parsed twice (Dyer 2010): the source by the decoder's own parser, and
// then the target with that chart as its grammar. Nothing is pruned.
package force

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/decode"
	"github.com/stele-mt/stele/internal/flat"
	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/trie"
)

const (
	// DefaultK is the usual number of derivations to take from a pair.
	DefaultK = 500
	// MaxWords is the longest sentence, on either side, that is parsed.
	MaxWords = 127
	// MaxEdges is the largest forest that is built for a pair.
	MaxEdges = 4_000_000
	// maxWork bounds the steps spent on a pair, at a few seconds' worth.
	maxWork = 500_000_000
)

// The reasons why a pair has no derivations.
var (
	ErrNoParse      = errors.New("the grammar has no parse for the pair")
	ErrTooLong      = fmt.Errorf("a side has more than %d words", MaxWords)
	ErrTooAmbiguous = errors.New("the pair has too many parses")
)

// Tally counts pairs by what became of them.
type Tally struct{ Parsed, Unparsed, Skipped int }

// Add counts a pair with the given failure, if any.
func (t *Tally) Add(failure error) {
	switch {
	case failure == nil:
		t.Parsed++
	case errors.Is(failure, ErrNoParse):
		t.Unparsed++
	default:
		t.Skipped++
	}
}

func (t Tally) String() string {
	pairs := t.Parsed + t.Unparsed + t.Skipped
	return fmt.Sprintf("%d pairs: %d parsed, %d with no parse (%.1f%%), %d skipped",
		pairs, t.Parsed, t.Unparsed, 100*float64(t.Unparsed)/float64(max(pairs, 1)), t.Skipped)
}

// Forcer forces pairs under one model, with every feature but the language
// models'. It is safe for concurrent use.
type Forcer struct {
	model   *rules.Weighted
	options stele.Options
	indexes []indexes // by grammar
}

// New returns a Forcer that matches labels as given or, if match is empty, as the
// model does. It maps the model's grammars for itself, until Close.
func New(m *stele.Model, match model.Match) (*Forcer, error) {
	config := m.Config()
	options := stele.Options{Match: cmp.Or(match, config.Search.Match), TableLimit: stele.Unlimited, PopLimit: stele.Unlimited}
	if err := m.CheckOptions(options); err != nil {
		return nil, err
	}
	if config.System != model.Hiero {
		return nil, fmt.Errorf("only a model of the %s or the syntax system can be forced, not one of the %s system", model.Hiero, config.System)
	}
	if config.Factors != nil {
		return nil, errors.New("a model with factors cannot be forced")
	}
	config.LMs, config.UnknownWords = nil, nil
	opened, err := rules.OpenFiles(m.Dir(), config, m.Weights())
	if err != nil {
		return nil, err
	}
	return &Forcer{opened, options, make([]indexes, len(opened.Grammars))}, nil
}

// Close unmaps the grammars.
func (f *Forcer) Close() error { return f.model.Close() }

// Parser is the memory for forcing one pair at a time.
type Parser struct {
	// Forest holds exactly the derivations of the last pair.
	Forest chart.Forest

	forcer   *Forcer
	sentence *rules.Sentence
	reader   *decode.Reader
	target   []string
	width    int32     // positions in the target
	anywhere positions // all of them
	work     int
	// revise, if set, sees each stored rule that takes part in a parse, just before
	// it gets the next id, with one place where it matches. It may change the features.
	revise func(rule *grammar.Rule, cell int32, gaps []int32)

	views        []targetView // by grammar
	indexer      indexer
	likely       []grammar.Offset
	key          []trie.Symbol
	sidePatterns []extent // by side in the chart; first is 0 until they are found
	patterns     []pattern
	patternIDs   flat.Table
	elements     []element
	candidates   []candidate

	yields []yield // by cell
	rows   []row   // by cell and start; valid only for the starts of its yield
	uses   []use
	spans  int32
	builder

	kBest chart.KBest
	steps []chart.Step
}

// NewParser returns a Parser for one goroutine.
func (f *Forcer) NewParser() *Parser {
	p := &Parser{forcer: f, sentence: rules.NewSentence(f.model), views: make([]targetView, len(f.model.Grammars))}
	p.reader = decode.NewReader(p.sentence)
	for table, g := range f.model.Grammars {
		p.views[table].reader = g.Reader()
	}
	return p
}

// Parse fills the Forest, or returns ErrNoParse, ErrTooLong or ErrTooAmbiguous.
func (p *Parser) Parse(source, target []string) error {
	p.Forest.Reset()
	if max(len(source), len(target)) > MaxWords {
		return ErrTooLong
	}
	p.sentence.Parse(rules.Input{Words: source}, &p.forcer.options)
	cell, ok := p.sentence.Chart.Root()
	if !ok {
		return ErrNoParse
	}
	p.target, p.width, p.work = target, int32(len(target)+1), 0
	p.anywhere = before(p.width)
	for table := range p.views {
		p.views[table].load(p.sentence.Model.Grammars[table], target)
	}
	p.sidePatterns = flat.Zeroed(p.sidePatterns, len(p.sentence.Chart.Sides))
	p.patterns, p.candidates, p.elements = flat.Zeroed(p.patterns, 1), flat.Zeroed(p.candidates, 1), p.elements[:0]
	p.patternIDs.Clear()
	if !p.recognize() {
		return ErrTooAmbiguous
	}
	whole := item{cell, 0, int32(len(target))}
	if p.yields[cell].ends.meets(only(whole.end)) && !p.build(whole) {
		return ErrTooAmbiguous
	}
	if p.Forest.Root == 0 {
		return ErrNoParse
	}
	return nil
}

// adopt scores a candidate, which the given split of a cell uses.
func (p *Parser) adopt(c *candidate, cell int32, s split) {
	side := p.sentence.Chart.Sides[s.side]
	table := side.Table
	rule := p.views[table].reader.Rule(c.offset, p.keyOf(side))
	if rule != nil && p.revise != nil {
		gaps := []int32{cell}
		if c := &p.sentence.Chart; s.match >= 0 {
			gaps = c.GapsOf(c.Matches[s.match])
		}
		p.revise(rule, cell, gaps)
	}
	c.rule = p.sentence.Adopt(s.side, c.offset, rule)
}

// eachBest calls visit with the k best derivations of the last pair, best first.
func (p *Parser) eachBest(k int, visit func([]chart.Step)) {
	p.kBest.Reset(&p.Forest, nil)
	for range k {
		var ok bool
		if p.steps, _, ok = p.kBest.Next(p.steps[:0]); !ok {
			return
		}
		visit(p.steps)
	}
}

// Options say what to list for each pair.
type Options struct {
	K       int // derivations; 0 is DefaultK
	Tree    bool
	Threads int // 0 is all cores
}

// Force returns the best derivations of a pair, with their links and every feature
// but the language models'. If it has none, the result's Failure says why.
func (p *Parser) Force(source, target []string, options Options) (stele.Result, error) {
	result := stele.Result{Source: source}
	err := p.forcer.model.Guard(func() error {
		result.Failure = p.Parse(source, target)
		p.eachBest(cmp.Or(options.K, DefaultK), func(steps []chart.Step) {
			result.Hypotheses = append(result.Hypotheses, p.reader.Read(steps, true, options.Tree))
		})
		return nil
	})
	decode.SortByScore(result.Hypotheses)
	return result, err
}

// Each forces the pairs from 0 up to n, and hands the results to emit in order.
// Several goroutines call pair at once.
func (f *Forcer) Each(ctx context.Context, n int, pair func(int) (source, target []string), options Options, emit func(stele.Result) error) error {
	parsers := make([]*Parser, parallel.Threads(options.Threads))
	return parallel.OrderedFor(ctx, options.Threads, 16, n,
		func(worker, id int) (stele.Result, error) {
			if parsers[worker] == nil {
				parsers[worker] = f.NewParser()
			}
			source, target := pair(id)
			result, err := parsers[worker].Force(source, target, options)
			result.ID = id
			return result, err
		}, emit)
}
