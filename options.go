package stele

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/stele-mt/stele/cube"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/score"
)

// Search names a search algorithm.
type Search string

// The searches.
const (
	// Guided spends its effort where a first pass shows that it can matter.
	Guided Search = "guided"
	// Cube is textbook cube pruning, with the same number of pops in every cell.
	Cube Search = "cube"
)

// Validate returns an error unless s is one of the searches.
func (s Search) Validate() error {
	if s != Guided && s != Cube {
		return fmt.Errorf("unknown search %q: want %s or %s", s, Guided, Cube)
	}
	return nil
}

const (
	// Unlimited, as a pop limit or a table limit, turns that pruning off.
	Unlimited = -1
	// DefaultPopLimit and DefaultCubePopLimit are the pop limits of the two searches.
	DefaultPopLimit     = 200
	DefaultCubePopLimit = 1000
	// MaxWords is the most tokens that are translated as one sentence. A longer
	// line is translated in pieces, cut after punctuation where there is some.
	MaxWords = 200
	// MaxNBest is the longest list that can be asked for.
	MaxNBest = 1_000_000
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
	// Links and Tree fill those fields of each Hypothesis.
	Links, Tree bool

	// Tokenized bypasses a model's tokeniser and escapes: tokens go in, and Text is Tokens.
	Tokenized bool
	// Glossary, unless nil, holds terms that the output must use.
	Glossary *Glossary
	// Input says what a line may hold besides words.
	Input Input
	// SourceTrees has the parses of the lines, for an HR-SCFG. Translate takes the first.
	SourceTrees *Trees

	Search Search
	// PopLimit is the effort of the search: more is slower, with fewer search errors.
	PopLimit int
	// TableLimit is how many rules are tried for each source side.
	TableLimit int

	// Match is how labels are matched.
	Match model.Match
	// ExploreLabelings starts a cube for each tuple of gap labels of a source side.
	ExploreLabelings bool
	// Shuffle queues cubes in an order drawn from Seed and the sentence, which decides ties.
	Shuffle bool
	Seed    uint64
}

// plan is Options with the defaults filled in.
type plan struct {
	Options
	text     text
	settings score.Settings
	search   cube.Options
}

// CheckOptions returns the error that Translate would give for the options.
func (m *Model) CheckOptions(options Options) error {
	_, err := m.plan(options)
	return err
}

func (m *Model) plan(o Options) (plan, error) {
	defaults := m.scorer.Config.Search
	o.Match, o.Search = cmp.Or(o.Match, defaults.Match), cmp.Or(o.Search, Guided)
	switch {
	case o.NBest < 0 || o.NBest > MaxNBest:
		return plan{}, fmt.Errorf("the length of an n-best list must be from 1 to %d, not %d", MaxNBest, o.NBest)
	case o.SumDerivations < 0 || o.SumDerivations > MaxNBest:
		return plan{}, fmt.Errorf("the number of derivations to sum over must be from 1 to %d, not %d", MaxNBest, o.SumDerivations)
	case o.SumDerivations > 0 && o.AllDerivations:
		return plan{}, errors.New("derivations that are summed cannot also be listed apart")
	case o.PopLimit < Unlimited || o.TableLimit < Unlimited:
		return plan{}, errors.New("a limit cannot be negative")
	case o.Match == model.Preference && !m.scorer.HasPreferences():
		return plan{}, errors.New("preference matching needs a grammar that was extracted with --match preference")
	}
	o.NBest = max(o.NBest, 1)
	popLimit := DefaultPopLimit
	if o.Search == Cube {
		popLimit = DefaultCubePopLimit
	}
	var t text
	if !o.Tokenized {
		t = m.text
	}
	return plan{
		Options: o, text: t,
		settings: score.Settings{
			Match: o.Match, TableLimit: max(cmp.Or(o.TableLimit, defaults.TableLimit), 0), ExploreLabelings: o.ExploreLabelings,
		},
		search: cube.Options{PopLimit: max(cmp.Or(o.PopLimit, popLimit), 0), Textbook: o.Search == Cube, Alternatives: max(o.NBest, o.SumDerivations)},
	}, cmp.Or(o.Search.Validate(), o.Match.Validate(), m.checkInput(&o), m.checkTrees(&o))
}
