package hrscfg

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/extract"
)

// The features, beside the relative frequencies and lexical weights of package extract.
const (
	// LogPDerivation sums the log probabilities of the structural rules and the emissions.
	LogPDerivation = "LogPDerivation"
	// Swaps counts the rules that swap.
	Swaps = "Swaps"
	// Fallback counts the rules that are not the grammar's own, but let every sentence parse.
	Fallback = "Fallback"
)

// fallbackProbability stands in for that of an indispensable rule that training did not keep.
const fallbackProbability = 1e-4

// Grammar is a trained grammar. A decoder reads it as two: its structure and its phrases.
type Grammar struct {
	trainer       *Trainer
	probabilities []float64
	labels        *grammar.Vocabulary
	ids           []grammar.Label // by nonterminal, for those that some rule has
}

// Grammar normalises the counts of the last iteration, without those below least.
func (t *Trainer) Grammar(counts Counts, least float64) (*Grammar, error) {
	probabilities, err := t.probabilities(counts, least)
	if err != nil {
		return nil, err
	}
	g := &Grammar{t, probabilities, grammar.NewNames().Labels, make([]grammar.Label, len(t.emissions.totals))}
	g.ids[start], g.ids[nonterminalOf(0, grammar.Plain)] = grammar.Goal, grammar.X
	for i, r := range t.rules {
		for _, n := range append(r.children(), r.lhs()) {
			if probabilities[i] > 0 && n != start {
				g.ids[n] = grammar.Label(g.labels.Add(t.labels.Name(n.label()) + n.role().Suffix()))
			}
		}
	}
	return g, nil
}

func (g *Grammar) probabilityOf(r rule) float64 {
	if id := g.trainer.ruleIDs.Get(uint64(r)); id != 0 {
		return g.probabilities[id-1]
	}
	return 0
}

// Structure passes add the start rules and the binary rules, in the order that
// grammar.Writer asks for, and returns their names.
func (g *Grammar) Structure(add func(*grammar.Rule) error) (*grammar.Names, error) {
	names := grammar.NewNames()
	names.Labels = g.labels
	logP, swaps, fallback := names.Features.Add(LogPDerivation), names.Features.Add(Swaps), names.Features.Add(Fallback)
	var rules []rule
	for i, r := range g.trainer.rules {
		if g.probabilities[i] > 0 && r != emitRule(r.lhs()) {
			rules = append(rules, r)
		}
	}
	for _, r := range [...]rule{startRule(0), binaryRule(nonterminalOf(0, grammar.Plain), 0, 0, false)} {
		if g.probabilityOf(r) == 0 {
			rules = append(rules, r)
		}
	}
	const rightHandSide = 1<<(2*labelBits+1) - 1
	slices.SortStableFunc(rules, func(a, b rule) int {
		return cmp.Or(cmp.Compare(min(a.lhs()^start, 1), min(b.lhs()^start, 1)), cmp.Compare(a&rightHandSide, b&rightHandSide))
	})
	var out grammar.Rule
	for _, r := range rules {
		out.Reset()
		out.LHS, out.Source = g.ids[r.lhs()], append(out.Source, grammar.Gap(0), grammar.Gap(1))
		if r.lhs() == start {
			out.Source = append(out.Source[:0], grammar.Begin, grammar.Gap(0), grammar.End)
		}
		for _, child := range r.children() {
			out.Gaps = append(out.Gaps, g.ids[child])
		}
		if out.Target = append(out.Target, out.Source...); r.swaps() {
			slices.Reverse(out.Target)
			out.Features = append(out.Features, grammar.Feature{ID: swaps, Value: 1})
		}
		probability := g.probabilityOf(r)
		if probability == 0 {
			probability, out.Features = fallbackProbability, append(out.Features, grammar.Feature{ID: fallback, Value: 1})
		}
		out.Features = append(out.Features, grammar.Feature{ID: logP, Value: float32(math.Log(probability))})
		if err := add(&out); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// Phrases passes add a rule for each phrase pair under each of its nonterminals,
// which stands for the turn to emission and the emission together, and returns
// their names. The rules of one source side are grouped by left-hand side.
// Of the options, it heeds Filter and those that have no effect on the rules.
func (g *Grammar) Phrases(ctx context.Context, options extract.Options, add func(*grammar.Rule) error) (*grammar.Names, error) {
	o := phraseOptions()
	o.Filter, o.Threads, o.Memory, o.TempDir, o.Progress = options.Filter, options.Threads, options.Memory, options.TempDir, options.Progress
	extractor, err := extract.New(g.trainer.usedText(), o)
	if err != nil {
		return nil, err
	}
	names := *extractor.Names()
	names.Labels, names.Features = g.labels, new(grammar.Vocabulary)
	for _, name := range o.Features() {
		if name != extract.RuleCount { // the last; the paper has no phrase penalty
			names.Features.Add(name)
		}
	}
	w := phraseWriter{Grammar: g, add: add, logP: names.Features.Add(LogPDerivation), fallback: names.Features.Add(Fallback)}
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
	logP, fallback int32 // the features after those that are kept

	pairs   []grammar.Rule // their storage is reused
	entries []entry
}

// entry is an emission of one of the pairs.
type entry struct {
	emission
	at int // in phraseWriter.pairs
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
	for _, e := range w.trainer.emissions.of(hashWords(hashWords(0, r.Source), r.Target)) {
		w.entries = append(w.entries, entry{e, at})
	}
	return nil
}

func (w *phraseWriter) flush() error {
	entries := w.entries
	defer func() { w.pairs, w.entries = w.pairs[:0], entries[:0] }()
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.lhs, b.lhs) })
	plainX := nonterminalOf(0, grammar.Plain)
	turn := w.probabilityOf(emitRule(plainX))
	// A word seen only in swaps could otherwise be translated only in one.
	if len(entries) > 0 && len(w.pairs[0].Source) == 1 && (entries[0].lhs != plainX || turn == 0) {
		counts := make([]uint32, len(w.pairs))
		for _, e := range entries {
			if e.lhs.label() == 0 {
				counts[e.at] += e.count
			}
		}
		for at, count := range counts {
			e := entry{emission{lhs: plainX, count: count}, at}
			if err := w.write(e, cmp.Or(turn, fallbackProbability), grammar.Feature{ID: w.fallback, Value: 1}); err != nil {
				return err
			}
		}
	}
	for _, e := range entries {
		if turn := w.probabilityOf(emitRule(e.lhs)); turn > 0 {
			if err := w.write(e, turn); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *phraseWriter) write(e entry, turn float64, more ...grammar.Feature) error {
	r, logP := &w.pairs[e.at], math.Log(turn)+math.Log(float64(e.count)/w.trainer.emissions.totals[e.lhs])
	r.LHS, r.Features = w.ids[e.lhs], append(append(r.Features[:w.logP], grammar.Feature{ID: w.logP, Value: float32(logP)}), more...)
	return w.add(r)
}
