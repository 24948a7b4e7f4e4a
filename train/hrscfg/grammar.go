package hrscfg

import (
	"cmp"
	"math"
	"slices"

	"github.com/stele-mt/stele/grammar"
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
