package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// FactorSeparator joins the factors of a word, as in houses|house|NNS.
const FactorSeparator = "|"

// MaxFactors is the most factors that a word may have.
const MaxFactors = 16

// Factors makes a model read and write words of several factors, which count
// from 0. Without it, the separator is an ordinary character.
type Factors struct {
	// Input is how many factors each input word has.
	Input int `toml:"input"`
	// Output lists the target factors that are printed.
	Output FactorList `toml:"output"`
}

// FactorList lists factors in the order that words spell them. An empty one is factor 0 alone.
type FactorList []int

// List returns the factors.
func (l FactorList) List() []int {
	if len(l) == 0 {
		return []int{0}
	}
	return l
}

// Append appends to out the factors l of a word that spells the factors of. One
// that the word lacks is empty.
func (l FactorList) Append(out []byte, word string, of FactorList) []byte {
	for i, factor := range l.List() {
		if i > 0 {
			out = append(out, FactorSeparator...)
		}
		place := slices.Index(of.List(), factor)
		for part := range strings.SplitSeq(word, FactorSeparator) {
			if place == 0 {
				out = append(out, part...)
			}
			place--
		}
	}
	return out
}

// Within reports whether other has all the factors of l.
func (l FactorList) Within(other FactorList) bool {
	return !slices.ContainsFunc(l.List(), func(factor int) bool { return !slices.Contains(other.List(), factor) })
}

// CheckWord returns an error unless a word has as many factors as l, none of them empty.
func (l FactorList) CheckWord(word string) error {
	count := 0
	for part := range strings.SplitSeq(word, FactorSeparator) {
		if count++; part == "" {
			return fmt.Errorf("the word %.60q has an empty factor", word)
		}
	}
	if want := len(l.List()); count != want {
		return fmt.Errorf("the word %.60q must have %d factors joined by %s, not %d", word, want, FactorSeparator, count)
	}
	return nil
}

// Inputs returns all the factors of an input word.
func (f *Factors) Inputs() FactorList {
	all := make(FactorList, f.Input)
	for i := range all {
		all[i] = i
	}
	return all
}

// Project returns sentences of input with only the given factors. With nil Factors it returns them as they are.
func (f *Factors) Project(sentences [][]string, onto FactorList) [][]string {
	if f == nil || sentences == nil {
		return sentences
	}
	projected, all := make([][]string, len(sentences)), f.Inputs()
	for i, words := range sentences {
		for _, word := range words {
			projected[i] = append(projected[i], string(onto.Append(nil, word, all)))
		}
	}
	return projected
}

// ValidateFactors returns an error unless each table reads factors that the input
// has, and writes all those that the LMs and the output need.
func (c *Config) ValidateFactors() error {
	if err := c.validateOperations(); err != nil {
		return err
	}
	f := c.Factors
	if f == nil {
		if slices.ContainsFunc(c.LMs, func(lm LM) bool { return lm.Factor != 0 }) ||
			slices.ContainsFunc(c.Grammars, func(g Grammar) bool { return len(g.SourceFactors)+len(g.TargetFactors) > 0 }) {
			return errors.New("a table or LM names factors, but the model does not say how many the input has")
		}
		return nil
	}
	if f.Input < 1 || f.Input > MaxFactors {
		return fmt.Errorf("the input must have from 1 to %d factors, not %d", MaxFactors, f.Input)
	}
	for i, g := range c.Grammars {
		targets := slices.Sorted(slices.Values(g.TargetFactors.List()))
		switch {
		case !g.SourceFactors.Within(f.Inputs()):
			return fmt.Errorf("table %d reads the factors %v, but the input has %v", i+1, g.SourceFactors.List(), f.Inputs())
		case targets[0] < 0 || targets[len(targets)-1] >= MaxFactors || len(slices.Compact(targets)) < len(targets):
			return fmt.Errorf("table %d must write different factors from 0 to %d, not %v", i+1, MaxFactors-1, g.TargetFactors)
		case !f.Output.Within(g.TargetFactors):
			return fmt.Errorf("the output needs the factors %v, but table %d writes %v; %s", f.Output.List(), i+1, g.TargetFactors.List(), noGeneration)
		}
		for _, lm := range c.LMs {
			if !slices.Contains(g.TargetFactors.List(), lm.Factor) {
				return fmt.Errorf("%s scores factor %d, but table %d writes %v; %s", lm.Feature, lm.Factor, i+1, g.TargetFactors.List(), noGeneration)
			}
		}
	}
	return nil
}

const noGeneration = "generation steps are not supported"
