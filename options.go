package stele

import (
	"cmp"
	"errors"

	"github.com/stele-mt/stele/internal/decode"
	"github.com/stele-mt/stele/internal/input"
	"github.com/stele-mt/stele/internal/search"
	"github.com/stele-mt/stele/model"
)

// Options control one translation, as the flags of stele decode do. The zero value
// asks for the best translation under the model's own settings. The fields are:
//
//	NBest            int          distinct translations to return, if there are so many
//	AllDerivations   bool         list the best derivations, even if some read the same
//	SumDerivations   int          rank translations by their sum over so many derivations
//	MBR              int          choose by minimum Bayes risk among so many translations, or NoMBR
//	MBRScale         float64      the factor on scores that gives their probabilities for that
//	Links, Tree      bool         fill those fields of each Hypothesis
//	Tokenized        bool         bypass the model's tokeniser: tokens go in and come out
//	Glossary         *Glossary    terms that the output must use
//	IgnoreLearnt     bool         translate as if the model had learnt nothing
//	Input            Input        what a line may hold besides words
//	SourceTrees      *Trees       the parses of the lines, for an HR-SCFG
//	Search           Search       Guided or Cube
//	PopLimit         int          the effort of the search, or Unlimited
//	TableLimit       int          the rules tried for each source side, or Unlimited
//	Match            model.Match  how labels are matched
//	ExploreLabelings bool         start a cube for each tuple of gap labels
//	Shuffle          bool         queue cubes in an order drawn from Seed and the sentence
//	Seed             uint64
type Options = search.Options

// Search names a search algorithm.
type Search = search.Algorithm

// The searches.
const (
	// Guided spends its effort where a first pass shows that it can matter.
	Guided = search.Guided
	// Cube is textbook cube pruning, with the same number of pops in every cell.
	Cube = search.Cube
)

const (
	// Unlimited, as a pop limit or a table limit, turns that pruning off.
	Unlimited = search.Unlimited
	// DefaultPopLimit and DefaultCubePopLimit are the pop limits of the two searches.
	DefaultPopLimit     = search.DefaultPopLimit
	DefaultCubePopLimit = search.DefaultCubePopLimit
	// MaxWords is the most tokens that are translated as one sentence. A longer
	// line is translated in pieces, cut after punctuation where there is some.
	MaxWords = decode.MaxWords
	// NoMBR, as Options.MBR, takes the translation with the best score whatever the model says.
	NoMBR = search.NoMBR
	// MaxNBest is the longest list that can be asked for.
	MaxNBest = search.MaxNBest
)

// Input says what a line may hold besides words. With the zero value, all of it is words.
//
//	Markup       Markup  read Moses's tags under this policy; if empty, under the model's, should it have one
//	Lattices     bool    read each line as a lattice in Python Lattice Format
//	Segments     bool    read a line that is wrapped in <seg id="7"> and </seg>
//	GrammarFiles bool    also read the files that <seg grammar="..."> names, whatever they are
type Input = input.Options

// Markup says what becomes of the translations that Moses's tags give.
type Markup = input.Policy

// The policies for markup.
const (
	Ignore     = input.Ignore
	Inclusive  = input.Inclusive
	Exclusive  = input.Exclusive
	Constraint = input.Constraint
	// PassThrough reads no markup, even if the model asks for it.
	PassThrough = input.PassThrough
)

// Glossary holds terms that the output must use. It is safe for concurrent use, with any number of models.
type Glossary = input.Glossary

// Term is a Source phrase and a Target for it, written as the model's input and output are.
type Term = input.Term

// The limits of a glossary.
const (
	MaxTerms            = input.MaxTerms
	MaxTermLength       = input.MaxTermLength
	MaxTermTranslations = input.MaxTermTranslations
)

// NewGlossary returns a glossary of the given terms.
func NewGlossary(terms []Term) (*Glossary, error) { return input.NewGlossary(terms) }

// ReadGlossary reads a file with a source, a tab and a target on each line.
func ReadGlossary(path string) (*Glossary, error) { return input.ReadGlossary(path) }

// CheckOptions returns the error that Translate would give for the options.
func (m *Model) CheckOptions(options Options) error {
	_, err := m.complete(options)
	return err
}

// complete fills in the model's defaults.
func (m *Model) complete(options Options) (Options, error) {
	o, err := search.Complete(options, m.rules.Config.Search)
	if o.Input.Markup == "" && !o.Input.Lattices {
		o.Input.Markup = Markup(m.rules.Config.Input.Markup)
	}
	if o.Input.Markup == PassThrough {
		o.Input.Markup = ""
	}
	if err == nil && o.Match == model.Preference && !m.rules.HasPreferences() {
		err = errors.New("preference matching needs a grammar that was extracted with --match preference")
	}
	return o, cmp.Or(err, m.translator().CheckInput(&o), m.checkTrees(&o))
}
