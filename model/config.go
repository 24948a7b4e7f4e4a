// Package model reads and writes a model's folder: model.toml, the weights, and
// the binary files that model.toml names. A folder changes atomically.
package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
)

// Version is the version of model.toml that this release writes. It reads the earlier ones too.
const Version = 2

// Match is a way to match the labels of gaps with those of their fillers.
type Match string

// The ways to match.
const (
	Strict     Match = "strict"
	Soft       Match = "soft"
	Preference Match = "preference"
)

// Validate returns an error unless m is one of the ways to match.
func (m Match) Validate() error {
	if m != Strict && m != Soft && m != Preference {
		return fmt.Errorf("unknown label matching %q: want strict, soft or preference", m)
	}
	return nil
}

// Hiero is the system that a chart decoder runs.
const Hiero = "hiero"

// Config is the content of model.toml.
type Config struct {
	System       string        `toml:"system"`
	Languages    Languages     `toml:"languages,omitempty"`
	Grammars     []Grammar     `toml:"grammar"`
	LMs          []LM          `toml:"lm"`
	WordPenalty  WordPenalty   `toml:"word_penalty"`
	Glue         Glue          `toml:"glue"`
	Copy         Copy          `toml:"copy"`
	Search       Search        `toml:"search"`
	Text         Text          `toml:"text,omitempty"`
	Phrases      *Phrases      `toml:"phrases,omitempty"`
	SeenWords    *SeenWords    `toml:"seen_words,omitempty"`
	UnknownWords *UnknownWords `toml:"unknown_words,omitempty"`
	Rescoring    Rescoring     `toml:"rescoring,omitempty"`
	Factors      *Factors      `toml:"factors,omitempty"`
	RuleCounts   []RuleCount   `toml:"rule_count,omitempty"`
	Input        Input         `toml:"input,omitempty"`
	Origin       *Origin       `toml:"origin,omitempty"`
	// Format comes last, so that a truncated file is known by its absence.
	Format Format `toml:"format"`
}

// Grammar is one compiled rule table.
type Grammar struct {
	File string `toml:"file"`
	// MaxSpan is the most words that a rule may cover, goal rules aside; 0 is any number.
	MaxSpan int `toml:"max_span"`
	// MaxGoalSpan is the most that a goal rule may cover, <s> and </s> counted.
	MaxGoalSpan int `toml:"max_goal_span,omitempty"`
	// TableLimit, if set, is what the model's own table limit means for this table.
	TableLimit *int `toml:"table_limit,omitempty"`
	// Backoff, if not 0, keeps the table for spans of at most so many words, and
	// of those for the ones that no earlier table has a phrase pair for.
	Backoff int `toml:"backoff,omitempty"`
	// SourceFactors and TargetFactors are what its words spell, in a model with Factors.
	SourceFactors FactorList `toml:"source_factors,omitempty"`
	TargetFactors FactorList `toml:"target_factors,omitempty"`
}

// LM is one language model.
type LM struct {
	File    string `toml:"file"`
	Feature string `toml:"feature"`
	// UnknownFeature counts the words that the LM lacks, if it has a weight.
	UnknownFeature string `toml:"unknown_feature"`
	// Factor is the target factor that it scores, in a model with Factors.
	Factor int `toml:"factor,omitempty"`
}

// WordPenalty is the feature that adds Value for each target word.
type WordPenalty struct {
	Feature string  `toml:"feature"`
	Value   float64 `toml:"value"`
	Markers bool    `toml:"markers"` // <s> and </s> count too
}

// Glue joins translated spans from left to right. It is built in unless a
// grammar has goal rules of its own.
type Glue struct {
	Feature string `toml:"feature"` // the number of joins
	// Closed leaves </s> to the grammars' goal rules, even where none of them fits.
	Closed bool `toml:"closed,omitempty"`
}

// Copy is the rule that copies an input word which has no one-word rule.
type Copy struct {
	Feature string  `toml:"feature"`
	Value   float64 `toml:"value"`
	// Label is the rule's left-hand side. If empty, the word fills any gap.
	Label string `toml:"label,omitempty"`
	// Always offers the rule for every word.
	Always bool `toml:"always,omitempty"`
	// Never offers it for none.
	Never bool `toml:"never,omitempty"`
	// Drop writes nothing for a word that has no digit.
	Drop bool `toml:"drop,omitempty"`
	// Suffix is added to the word.
	Suffix string `toml:"suffix,omitempty"`
	// LengthFeatures count copied words, by classes of length that grow geometrically.
	LengthFeatures []string    `toml:"length_features,omitempty"`
	Others         []CopyLabel `toml:"other,omitempty"`
}

// UnknownWords names the files from which the translations of a word with no rule are guessed.
type UnknownWords struct {
	Lexicon string `toml:"lexicon"`
	// Spelling is an n-gram model for transliteration, if the languages have different scripts.
	Spelling string `toml:"spelling,omitempty"`
}

// Search holds the model's defaults for decoding.
type Search struct {
	Match Match `toml:"match"`
	// SparseLabels adds, under soft matching, a feature for each way to fill a rule.
	SparseLabels bool `toml:"sparse_labels,omitempty"`
	// TableLimit is the number of rules tried for each source side; 0 is all.
	TableLimit int `toml:"table_limit"`
	// MBR, unless 0, chooses the best translation by minimum Bayes risk among so many.
	MBR int `toml:"mbr,omitempty"`
	// MBRScale, unless 0, is the factor that makes a score the natural logarithm of a probability.
	MBRScale float64 `toml:"mbr_scale,omitempty"`
}

// MaxMBR is the most translations that minimum Bayes risk compares, each with all the others.
const MaxMBR = 10_000

// Text names the files that turn raw text into tokens and back. Without them,
// tokens are taken as they come.
type Text struct {
	Source string `toml:"source,omitempty"`
	Target string `toml:"target,omitempty"`
	// ComposeSource and ComposeTarget put a side that has no file in Unicode's composed form.
	ComposeSource bool `toml:"compose_source,omitempty"`
	ComposeTarget bool `toml:"compose_target,omitempty"`
}

// Format says how the folder is stored.
type Format struct {
	// StagedWeights, while that file exists, stands in for the weights file.
	StagedWeights string `toml:"staged_weights"`
	Version       int    `toml:"version"`
}

// The defaults of a new model.
const (
	DefaultMaxSpan    = 20
	DefaultTableLimit = 20
)

// NewConfig returns the configuration of a model that scores as cdec does, as
// yet with no grammar or LM.
func NewConfig() Config {
	return Config{
		System:      Hiero,
		WordPenalty: WordPenalty{Feature: "WordPenalty", Value: -1 / math.Ln10},
		Glue:        Glue{Feature: "Glue"},
		Copy:        Copy{Feature: "PassThrough", Value: 1},
		Search:      Search{Match: Strict, TableLimit: DefaultTableLimit},
	}
}

// AddLM adds a language model under the next default name: LanguageModel,
// LanguageModel2, and so on.
func (c *Config) AddLM(file string) {
	name := "LanguageModel"
	if len(c.LMs) > 0 {
		name += fmt.Sprint(len(c.LMs) + 1)
	}
	c.LMs = append(c.LMs, LM{File: file, Feature: name, UnknownFeature: name + "_OOV"})
}

// Files returns the files in the folder that the configuration names.
func (c *Config) Files() []string {
	var files []string
	for _, g := range c.Grammars {
		files = append(files, g.File)
	}
	for _, lm := range c.LMs {
		files = append(files, lm.File)
	}
	unknown := cmp.Or(c.UnknownWords, new(UnknownWords))
	for _, file := range [...]string{c.Text.Source, c.Text.Target, unknown.Lexicon, unknown.Spelling} {
		if file != "" {
			files = append(files, file)
		}
	}
	if c.Phrases != nil && c.Phrases.Chunks != nil {
		files = append(files, c.Phrases.Chunks.File)
	}
	for _, m := range c.OperationModels() {
		files = append(files, m.File)
	}
	if c.SeenWords != nil {
		files = append(files, c.SeenWords.File)
	}
	return append(files, c.Rescoring.files()...)
}

func (c *Config) validate() error {
	switch {
	case c.Format.Version == 0:
		return errors.New("it does not end with a format version: the file is truncated")
	case len(c.Grammars) == 0:
		return errors.New("it names no grammar")
	case c.Search.TableLimit < 0:
		return errors.New("table_limit is negative")
	case !(math.Abs(c.WordPenalty.Value)+math.Abs(c.Copy.Value) <= math.MaxFloat32):
		return errors.New("the value of word_penalty or of copy is not a finite number")
	}
	for _, g := range c.Grammars {
		if g.MaxSpan < 0 || g.Backoff < 0 {
			return errors.New("max_span or backoff is negative")
		}
	}
	for _, file := range append(c.Files(), c.Format.StagedWeights) {
		if !filepath.IsLocal(file) {
			return fmt.Errorf("the file %q is not inside the model's folder", file)
		}
	}
	return cmp.Or(c.validateSystem(), c.validateConventions(), c.ValidateFactors(), c.Rescoring.validate(), c.Search.Match.Validate())
}
