package hrscfg

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/extract"
)

// Most phrase pairs are seen once, and so in one role. Unsmoothed, a pair that
// was seen in a swap could not stay in place, and no other could move.
const (
	sharedMass     = 0.3 // of the emissions of X in each role
	maxSharedWords = 5   // in the source of a pair that has a share of it
)

// Phrases passes add a rule for each phrase pair under each of its nonterminals,
// which stands for the turn to emission and the emission together, and returns
// their names. The rules of one source side are grouped by left-hand side.
// Of the options, it heeds Filter, Indicators and those that have no effect on the rules.
func (g *Grammar) Phrases(ctx context.Context, options extract.Options, add func(*grammar.Rule) error) (*grammar.Names, error) {
	o := phraseOptions()
	o.GoodTuring, o.Indicators = true, options.Indicators
	o.Filter, o.Threads, o.Memory, o.TempDir, o.Progress = options.Filter, options.Threads, options.Memory, options.TempDir, options.Progress
	extractor, err := extract.New(g.trainer.usedText(), o)
	if err != nil {
		return nil, err
	}
	names := *extractor.Names()
	names.Labels, names.Features = g.labels, new(grammar.Vocabulary)
	for _, name := range o.Features() {
		names.Features.Add(name)
	}
	w := phraseWriter{Grammar: g, add: add, shortPairs: g.trainer.countShortPairs(), logP: names.Features.Add(LogPDerivation), fallback: names.Features.Add(Fallback)}
	if _, err := extractor.Run(ctx, w.take); err != nil {
		return nil, err
	}
	return &names, w.flush()
}

// usedText returns the corpus without the pairs that are skipped.
func (t *Trainer) usedText() *corpus.Parallel {
	if len(t.skips) == 0 {
		return t.text
	}
	text := &corpus.Parallel{Source: &corpus.Text{Vocabulary: t.text.Source.Vocabulary}, Target: &corpus.Text{Vocabulary: t.text.Target.Vocabulary}}
	for _, n := range t.used {
		text.Source.Add(t.text.Source.AppendWords(nil, n))
		text.Target.Add(t.text.Target.AppendWords(nil, n))
		text.Links = append(text.Links, t.text.Links[n])
	}
	return text
}

// phraseWriter turns the phrase pairs of one source side at a time into rules.
type phraseWriter struct {
	*Grammar
	add            func(*grammar.Rule) error
	logP, fallback int32 // the features after those of extraction
	shortPairs     float64

	pairs   []grammar.Rule // their storage is reused
	entries []entry
}

// entry is an emission of one of the pairs.
type entry struct {
	lhs         nonterminal
	at          int // in phraseWriter.pairs
	probability float64
}

func (w *phraseWriter) take(r *grammar.Rule) error {
	if len(w.pairs) > 0 && !slices.Equal(w.pairs[0].Source, r.Source) {
		if err := w.flush(); err != nil {
			return err
		}
	}
	at := len(w.pairs)
	w.pairs = slices.Grow(w.pairs, 1)[:at+1]
	pair := &w.pairs[at]
	pair.Source, pair.Target = append(pair.Source[:0], r.Source...), append(pair.Target[:0], r.Target...)
	pair.Links, pair.Features = append(pair.Links[:0], r.Links...), append(pair.Features[:0], r.Features[:w.logP]...)
	w.addEntries(at, w.trainer.emissions.of(hashWords(hashWords(0, r.Source), r.Target)))
	return nil
}

// addEntries adds the emissions of one pair. Those of X are smoothed: each role
// sets sharedMass aside for the short pairs of all roles, by their frequency.
func (w *phraseWriter) addEntries(at int, seen []emission) {
	all := &w.trainer.emissions
	var ofX [grammar.Roles]float64
	var count float64
	for _, e := range seen {
		frequency := float64(e.count) / all.totals[e.lhs]
		if e.lhs.label() == 0 {
			ofX[e.lhs.role()], count = frequency, count+float64(e.count)
		} else {
			w.entries = append(w.entries, entry{e.lhs, at, frequency})
		}
	}
	var shared float64
	if len(w.pairs[at].Source) <= maxSharedWords {
		shared = count / w.shortPairs
	}
	for role := range grammar.Roles {
		if probability := (1-sharedMass)*ofX[role] + sharedMass*shared; probability > 0 {
			w.entries = append(w.entries, entry{nonterminalOf(0, role), at, probability})
		}
	}
}

// countShortPairs returns how often X, in any role, covers a pair of at most maxSharedWords source words.
func (t *Trainer) countShortPairs() (count float64) {
	for _, n := range t.used {
		for _, s := range t.sentences[n].spans {
			if s.end-s.start <= maxSharedWords {
				count += float64(s.pairs() * bits.OnesCount8(s.roles))
			}
		}
	}
	return count
}

func (w *phraseWriter) flush() error {
	slices.SortStableFunc(w.entries, func(a, b entry) int { return cmp.Compare(a.lhs, b.lhs) })
	for _, e := range w.entries {
		if err := w.write(e); err != nil {
			return err
		}
	}
	w.pairs, w.entries = w.pairs[:0], w.entries[:0]
	return nil
}

// write adds the rule of an entry, unless training left its nonterminal no turn to emission.
func (w *phraseWriter) write(e entry) error {
	r, turn := &w.pairs[e.at], w.probabilityOf(emitRule(e.lhs))
	r.LHS, r.Features = w.ids[e.lhs], r.Features[:w.logP]
	if turn == 0 {
		if e.lhs != nonterminalOf(0, grammar.Plain) || len(r.Source) > 1 {
			return nil
		}
		turn, r.Features = fallbackProbability, append(r.Features, grammar.Feature{ID: w.fallback, Value: 1})
	}
	r.Features = append(r.Features, grammar.Feature{ID: w.logP, Value: float32(math.Log(turn * e.probability))})
	return w.add(r)
}
