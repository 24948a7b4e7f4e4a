package extract

import (
	"errors"
	"fmt"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/train/label"
)

const (
	// MaxSpan and MaxGaps are the most that the options of those names may ask for.
	MaxSpan = 100
	MaxGaps = 3
	// DefaultMemory is what a zero Options.Memory stands for.
	DefaultMemory = 2 << 30
)

// Mode says what becomes of the several labellings that one rule is seen with.
type Mode int

const (
	// Canonical keeps the most frequent labelling, with the count of them all.
	Canonical Mode = iota
	// Strict makes a rule of every labelling, and adds the labelled relative frequencies.
	Strict
	// Preference is Canonical, with the likeliest labellings in Rule.Labelings.
	Preference
)

// Options say which rules to extract and how to score them. Start from Chiang or Moses.
type Options struct {
	MaxSpan          int  // words on either side of a phrase pair
	MaxSourceSymbols int  // words plus gaps on the source side of a rule
	MaxGaps          int  // 0 gives phrase pairs
	MinGapWords      int  // source words that a gap must cover
	Loose            bool // phrase pairs may have unaligned words at their edges

	GoodTuring  bool // discount small counts in the relative frequencies
	MeanLexical bool // average lexical weights over a rule's alignments, rather than take the most frequent
	Reordering  bool // add the lexicalised reordering features; only for phrase pairs
	Counts      bool // fill Rule.Counts
	Indicators  bool // add the count features

	// Pruning drops rules. The others keep their scores.
	Pruning Pruning

	// Labeler, if set, labels the rules. It must be of the same corpus, and cover MaxSpan.
	Labeler *label.Labeler
	Mode    Mode
	// Filter, if set, drops rules that it does not keep. The others keep their scores.
	Filter *grammar.Filter

	// The rest has no effect on the rules.
	Threads int    // 0 is all cores
	Memory  int64  // bytes, apart from the corpus and its word translation table
	TempDir string // for what exceeds Memory; empty is the system's folder
	// Progress, if set, is told the fraction of the work done, by one goroutine at a time.
	Progress func(done float64) `json:"-"`
}

// Chiang returns the settings of Chiang (2007).
func Chiang() Options {
	return Options{MaxSpan: 10, MaxSourceSymbols: 5, MaxGaps: 2, MinGapWords: 1, MeanLexical: true}
}

// Moses returns the settings of Moses's hierarchical training, with Good-Turing smoothing.
func Moses() Options {
	return Options{MaxSpan: 10, MaxSourceSymbols: 5, MaxGaps: 2, MinGapWords: 2, Loose: true, GoodTuring: true}
}

// Check reports a setting that is out of range.
func (o *Options) Check() error {
	switch {
	case o.MaxSpan < 1 || o.MaxSpan > MaxSpan:
		return fmt.Errorf("the longest phrase must have from 1 to %d words, not %d", MaxSpan, o.MaxSpan)
	case o.MaxSourceSymbols < 1 || o.MaxSourceSymbols > MaxSpan:
		return fmt.Errorf("the longest source side must have from 1 to %d symbols, not %d", MaxSpan, o.MaxSourceSymbols)
	case o.MaxGaps < 0 || o.MaxGaps > MaxGaps:
		return fmt.Errorf("a rule may have from 0 to %d gaps, not %d", MaxGaps, o.MaxGaps)
	case o.MaxGaps > 0 && o.MinGapWords < 1:
		return fmt.Errorf("the shortest gap must cover at least 1 word, not %d", o.MinGapWords)
	case o.MaxGaps > 0 && o.Reordering:
		return errors.New("lexicalised reordering is only for rules without gaps")
	case o.Mode < Canonical || o.Mode > Preference:
		return fmt.Errorf("unknown labelling mode %d", o.Mode)
	case o.Memory < 0:
		return fmt.Errorf("the memory limit must not be negative, as %d is", o.Memory)
	}
	return nil
}

func (o *Options) labelled() bool { return o.Labeler != nil && !o.Labeler.Plain() }
func (o *Options) strict() bool   { return o.labelled() && o.Mode == Strict }
