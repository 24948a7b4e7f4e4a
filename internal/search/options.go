// Package search holds what the chart searches and the phrase-based one share:
// the options of a translation, and recombination.
package search

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/tree"
	"github.com/stele-mt/stele/model"
)

// Algorithm names a search.
type Algorithm string

// The searches.
const (
	Guided Algorithm = "guided"
	Cube   Algorithm = "cube"
)

// Validate returns an error unless a is one of the searches.
func (a Algorithm) Validate() error {
	if a != Guided && a != Cube {
		return fmt.Errorf("unknown search %q: want %s or %s", a, Guided, Cube)
	}
	return nil
}

// Package stele describes these.
const (
	Unlimited           = -1
	DefaultPopLimit     = 200
	DefaultCubePopLimit = 1000
	MaxNBest            = 1_000_000
	NoMBR               = -1
)

// Options control one translation. The zero value asks for the best translation
// under the model's own settings.
type Options struct {
	// NBest is how many distinct translations to return, if there are so many.
	NBest int
	// AllDerivations lists the NBest best derivations, even if some read the same.
	AllDerivations bool
	// SumDerivations, if not 0, ranks translations by their sum over so many of
	// the best derivations. That sum is then the Score of each.
	SumDerivations int
	// MBR, if above 0, chooses the translation with the minimum Bayes risk among so many
	// of the best. The rest of an n-best list follows in order of score. At 0, the model's
	// own setting holds unless a list is asked for. NoMBR turns that off.
	MBR int
	// MBRScale, unless 0, is the factor that makes a score the natural logarithm of a probability.
	MBRScale float64
	// Links and Tree fill those fields of each Hypothesis.
	Links, Tree bool

	// Tokenized bypasses a model's tokeniser and escapes: tokens go in, and Text is Tokens.
	Tokenized bool
	// Glossary, unless nil, holds terms that the output must use.
	Glossary *input.Glossary
	// IgnoreLearnt translates as if the model had learnt nothing since it was trained.
	IgnoreLearnt bool
	// Input says what a line may hold besides words.
	Input input.Options
	// SourceTrees has the parses of the lines, for an HR-SCFG. Translate takes the first.
	SourceTrees *tree.Trees

	Search Algorithm
	// PopLimit is the effort of the search: more is slower, with fewer search errors. It can be Unlimited.
	PopLimit int
	// TableLimit is how many rules are tried for each source side. It can be Unlimited.
	TableLimit int

	// Match is how labels are matched.
	Match model.Match
	// ExploreLabelings starts a cube for each tuple of gap labels of a source side.
	ExploreLabelings bool
	// Shuffle queues cubes in an order drawn from Seed and the sentence, which decides ties.
	Shuffle bool
	Seed    uint64
}

// Complete returns the options with the model's defaults filled in, or what is wrong with them.
func Complete(o Options, defaults model.Search) (Options, error) {
	if o.MBR == 0 && o.NBest <= 1 && o.SumDerivations == 0 {
		o.MBR = defaults.MBR
	}
	o.MBRScale = cmp.Or(o.MBRScale, defaults.MBRScale)
	switch {
	case o.MBR < NoMBR || o.MBR > model.MaxMBR:
		return o, fmt.Errorf("minimum Bayes risk compares from 1 to %d translations, not %d", model.MaxMBR, o.MBR)
	case !(o.MBRScale >= 0 && o.MBRScale <= math.MaxFloat32):
		return o, fmt.Errorf("the scale of minimum Bayes risk must be a positive number, not %v", o.MBRScale)
	case o.NBest < 0 || o.NBest > MaxNBest:
		return o, fmt.Errorf("the length of an n-best list must be from 1 to %d, not %d", MaxNBest, o.NBest)
	case o.SumDerivations < 0 || o.SumDerivations > MaxNBest:
		return o, fmt.Errorf("the number of derivations to sum over must be from 1 to %d, not %d", MaxNBest, o.SumDerivations)
	case o.SumDerivations > 0 && o.AllDerivations:
		return o, errors.New("derivations that are summed cannot also be listed apart")
	case o.PopLimit < Unlimited || o.TableLimit < Unlimited:
		return o, errors.New("a limit cannot be negative")
	}
	o.NBest, o.Match, o.Search = max(o.NBest, 1), cmp.Or(o.Match, defaults.Match), cmp.Or(o.Search, Guided)
	o.TableLimit = cmp.Or(o.TableLimit, defaults.TableLimit, Unlimited)
	if o.Search == Cube {
		o.PopLimit = cmp.Or(o.PopLimit, DefaultCubePopLimit)
	}
	o.PopLimit = cmp.Or(o.PopLimit, DefaultPopLimit)
	return o, cmp.Or(o.Search.Validate(), o.Match.Validate())
}

// Exhaustive reports whether the search prunes nothing.
func (o *Options) Exhaustive() bool { return o.PopLimit == Unlimited }

// Beamed reports whether the search is the guided one, with beams.
func (o *Options) Beamed() bool { return o.Search != Cube && !o.Exhaustive() }

// Alternatives reports whether the forest must hold more than the best derivation.
func (o *Options) Alternatives() bool { return o.NBest > 1 || o.SumDerivations > 1 }
