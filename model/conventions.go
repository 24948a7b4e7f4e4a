package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// The settings in this file are there for models that come from another decoder.

// RuleCount is a feature that adds 1 for each rule, the built-in glue aside.
type RuleCount struct {
	Feature string `toml:"feature"`
	// Gaps, if set, counts only the rules with so many gaps.
	Gaps *int `toml:"gaps,omitempty"`
	// Grammars, unless empty, counts only the rules of those grammars, numbered from 0.
	Grammars []int `toml:"grammars,omitempty"`
}

// Counts reports whether the feature counts a rule of a grammar, with the given number of gaps.
func (c *RuleCount) Counts(grammar, gaps int) bool {
	return (c.Gaps == nil || *c.Gaps == gaps) && (len(c.Grammars) == 0 || slices.Contains(c.Grammars, grammar))
}

// CopyLabel is one more left-hand side of the copy rule, with the value of its feature.
type CopyLabel struct {
	Label string  `toml:"label"`
	Value float64 `toml:"value"`
}

// IsPlain reports whether there is one copy rule, which writes the word as it is.
func (c *Copy) IsPlain() bool {
	return len(c.Others) == 0 && len(c.LengthFeatures) == 0 && !c.Drop && c.Suffix == ""
}

// InputProbability is the feature that sums the natural logarithms of the
// probabilities in markup and lattices, unless Input names others. With no weight
// of its own, it counts such a probability as it counts one from the LMs.
const InputProbability = "InputProbability"

// Input says how the input is read, and names the features that it gives.
type Input struct {
	// Markup, unless empty, is the mode in which Moses's tags are read by default.
	Markup string `toml:"markup,omitempty"`
	// MarkupFeatures share equally the log probability of a translation that markup gives.
	MarkupFeatures []string `toml:"markup_features,omitempty"`
	// LatticeFeature prefixes the scores of an arc: score k is LatticeFeature_k.
	LatticeFeature string `toml:"lattice_feature,omitempty"`
	// LatticeAsWritten takes those scores as values, not as probabilities.
	LatticeAsWritten bool `toml:"lattice_as_written,omitempty"`
	// LatticeUnnumbered adds all of them to LatticeFeature itself, or drops them if that is empty.
	LatticeUnnumbered bool `toml:"lattice_unnumbered,omitempty"`
	// LatticeSkipsCopies leaves out the scores of an arc whose word is copied, as Moses does.
	LatticeSkipsCopies bool `toml:"lattice_skips_copies,omitempty"`
	// WordFeature adds WordValue for each source word.
	WordFeature string  `toml:"word_feature,omitempty"`
	WordValue   float64 `toml:"word_value,omitempty"`
	// Escapes pairs characters with how the model's words spell them. The output has the characters again.
	Escapes [][2]string `toml:"escapes,omitempty"`
	// PunctuationWalls keeps a phrase-based search from reordering across punctuation.
	PunctuationWalls bool `toml:"punctuation_walls,omitempty"`
}

// LatticeName returns the feature of an arc's k-th score.
func (i *Input) LatticeName(k int) string {
	if i.LatticeUnnumbered {
		return i.LatticeFeature
	}
	if i.LatticeFeature == "" {
		return InputProbability
	}
	return fmt.Sprint(i.LatticeFeature, "_", k)
}

// Escape returns text as the model spells it.
func (i *Input) Escape(text string) string {
	for _, pair := range i.Escapes {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// Unescape undoes Escape.
func (i *Input) Unescape(text string) string {
	for _, pair := range i.Escapes {
		text = strings.ReplaceAll(text, pair[1], pair[0])
	}
	return text
}

// IsLatticeName reports whether LatticeName gives a feature this name.
func (i *Input) IsLatticeName(name string) bool {
	if i.LatticeUnnumbered {
		return name == i.LatticeFeature
	}
	return i.LatticeFeature != "" && strings.HasPrefix(name, i.LatticeFeature+"_")
}

// Decoder names another decoder.
type Decoder string

// The decoders whose systems can be imported.
const (
	Moses  Decoder = "moses"
	Cdec   Decoder = "cdec"
	Joshua Decoder = "joshua"
)

// Validate returns an error unless d is one of the decoders.
func (d Decoder) Validate() error {
	if d != Moses && d != Cdec && d != Joshua {
		return fmt.Errorf("unknown decoder %q: want moses, cdec or joshua", d)
	}
	return nil
}

// Origin says how the decoder that a model comes from lists its features.
type Origin struct {
	Decoder Decoder `toml:"decoder"`
	// Listed are the features that it prints even when they are 0, in order.
	Listed []FeatureGroup `toml:"listed,omitempty"`
	// Hidden are those that it never prints.
	Hidden []string `toml:"hidden,omitempty"`
}

// FeatureGroup is features that another decoder prints under one name.
type FeatureGroup struct {
	Name     string   `toml:"name"`
	Features []string `toml:"features"`
}

// ConventionFeatures returns the features that the settings in this file add to every sentence.
func (c *Config) ConventionFeatures() []string {
	names := append(slices.Clone(c.Copy.LengthFeatures), c.Input.WordFeature)
	for _, count := range c.RuleCounts {
		names = append(names, count.Feature)
	}
	return names
}

func isFinite(value float64) bool { return math.Abs(value) <= math.MaxFloat32 }

func (c *Config) validateConventions() error {
	if slices.ContainsFunc(c.Grammars, func(g Grammar) bool { return g.MaxGoalSpan < 0 || g.TableLimit != nil && *g.TableLimit < 0 }) {
		return errors.New("a grammar's max_goal_span or table_limit is negative")
	}
	if slices.ContainsFunc(c.Input.Escapes, func(pair [2]string) bool { return pair[0] == "" || pair[1] == "" }) {
		return errors.New("an escape has an empty side")
	}
	if !isFinite(c.Input.WordValue) || slices.ContainsFunc(c.Copy.Others, func(o CopyLabel) bool { return !isFinite(o.Value) }) {
		return errors.New("word_value, or a value of copy.other, is not a finite number")
	}
	if c.Origin != nil {
		return c.Origin.Decoder.Validate()
	}
	return nil
}
