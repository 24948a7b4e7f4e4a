package force

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/trie"
)

// Combination says how new relative frequencies join a grammar's heuristic ones.
type Combination string

// The combinations, where w is the weight of the new frequencies.
const (
	// Replace keeps the rules that were used, with the new frequencies.
	Replace Combination = "replace"
	// Interpolate keeps the rules that were used, with old^(1-w) * new^w.
	// A word that would be left with no rule of its own keeps its old ones.
	Interpolate Combination = "interpolate"
	// Union keeps every rule, with (1-w) * old + w * new.
	Union Combination = "union"
	// AddFeatures keeps every rule as it is, and adds the three features below.
	AddFeatures Combination = "features"
)

// The features of AddFeatures. A rule that was not used has only the last.
const (
	LogPRecountedSourceGivenTarget = "LogPRecountedSourceGivenTarget"
	LogPRecountedTargetGivenSource = "LogPRecountedTargetGivenSource"
	NotRecounted                   = "NotRecounted"
)

// DefaultWeight is the weight of the new frequencies that Wuebker, Mauser and Ney (2010) found best.
const DefaultWeight = 0.6

// Validate returns an error unless c is one of the combinations, and weight suits it.
func (c Combination) Validate(weight float64) error {
	if c != Replace && c != Interpolate && c != Union && c != AddFeatures {
		return fmt.Errorf("unknown combination %q: want %s, %s, %s or %s", c, Interpolate, Union, Replace, AddFeatures)
	}
	if !(weight > 0 && weight < 1) {
		return fmt.Errorf("the weight of the forced counts must be above 0 and below 1, not %v", weight)
	}
	return nil
}

// combine returns the log of a rule's frequency, given the log of its old one.
func (c Combination) combine(old float32, fresh, weight float64) float32 {
	switch c {
	case Replace:
		return float32(math.Log(fresh))
	case Interpolate:
		return float32((1-weight)*float64(old) + weight*math.Log(fresh))
	}
	return float32(math.Log((1-weight)*math.Exp(float64(old)) + weight*fresh))
}

// Reestimate passes add the rules of an extracted grammar, in order, with their
// relative frequencies made anew from the counts, and returns their names. All
// other features stay. The grammar may be a filtered one.
func (c *Counts) Reestimate(ctx context.Context, g *grammar.Grammar, how Combination, weight float64, add func(*grammar.Rule) error) (*grammar.Names, error) {
	names := &grammar.Names{
		Source: grammar.VocabularyOf(g.Source), Target: grammar.VocabularyOf(g.Target),
		Labels: grammar.VocabularyOf(g.Labels), Features: grammar.VocabularyOf(g.Features),
	}
	features, ok := findFrequencyFeatures(names.Features.ID)
	if !ok {
		return nil, errors.New("the grammar has no relative frequencies to re-estimate")
	}
	if err := how.Validate(weight); err != nil {
		return nil, err
	}
	revise := func(r *grammar.Rule) bool {
		k := keysOf(r)
		if features.hasLabeled && !c.revise(r, k.labeled(r), features.labeled, how, weight) {
			return false
		}
		return c.revise(r, k, features.plain, how, weight)
	}
	if how == AddFeatures {
		revise = c.featureAdder(names.Features)
	}
	reader := g.Reader()
	return names, g.EachSide(func(side grammar.Side, key []trie.Symbol) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return reader.Each(side, key, func(r *grammar.Rule) error {
			r.Counts = grammar.Counts{}
			if keptAsItIs := how == Interpolate && c.isUnusedWord(r); !keptAsItIs && !revise(r) {
				return nil
			}
			return add(r)
		})
	})
}

// isUnusedWord reports whether a rule's source side is one word, and no rule of that side was used.
func (c *Counts) isUnusedWord(r *grammar.Rule) bool {
	return len(r.Source) == 1 && len(r.Gaps) == 0 && c.byKey[keysOf(r).source] == 0
}

// revise sets one pair of frequencies, and reports whether the rule stays.
func (c *Counts) revise(r *grammar.Rule, k keys, features [2]int32, how Combination, weight float64) bool {
	fresh := c.frequencies(k)
	if fresh[0] == 0 && how != Union {
		return false
	}
	for i, id := range features {
		value := valueOf(r, id)
		*value = how.combine(*value, fresh[i], weight)
	}
	return true
}

func (c *Counts) featureAdder(names *grammar.Vocabulary) func(*grammar.Rule) bool {
	added := [2]int32{names.Add(LogPRecountedSourceGivenTarget), names.Add(LogPRecountedTargetGivenSource)}
	unused := names.Add(NotRecounted)
	return func(r *grammar.Rule) bool {
		if !c.revise(r, keysOf(r), added, Replace, 1) {
			*valueOf(r, unused) = 1
		}
		return true
	}
}
