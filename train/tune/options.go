package tune

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/stele-mt/stele/eval"
)

// Method is an optimiser, by its name on the command line.
type Method string

// The optimisers.
const (
	Risk Method = "risk" // raises the expected metric, and draws no random numbers
	MIRA Method = "mira"
	MERT Method = "mert" // leaves sparse features as they are
)

// Check returns an error unless m is one of the optimisers.
func (m Method) Check() error {
	if m != Risk && m != MIRA && m != MERT {
		return fmt.Errorf("unknown tuner %q: want %s, %s or %s", m, Risk, MIRA, MERT)
	}
	return nil
}

// DefaultRounds returns the most optimisations that the method makes unless told otherwise.
func (m Method) DefaultRounds() int {
	if m == Risk {
		return 4
	}
	return 10
}

// The defaults of Options.
const (
	DefaultC            = 0.01
	DefaultEpochs       = 30
	DefaultMinSentences = 1
	DefaultSparseStep   = 1
	DefaultRestarts     = 20
	DefaultDirections   = 5
)

// Options control tuning. A zero field takes its default.
type Options struct {
	Method  Method      // Risk by default
	Metric  eval.Metric // eval.BLEU, by default, or eval.Accuracy
	Rounds  int         // the most optimisations; there is one more decoding
	Seed    uint64
	Threads int // all cores if not positive

	// LengthFeature names the word penalty, if there is one.
	LengthFeature string
	// Fixed names features that keep their initial weights.
	Fixed []string
	// Sparse tells whether a feature is sparse. By default those are that the
	// initial weights do not list, so set it when going on from tuned weights.
	Sparse func(name string) bool

	C            float64 // MIRA's largest step
	Epochs       int     // MIRA's passes over the pool
	MinSentences int     // in which a sparse feature must tell hypotheses apart, to be tuned
	SparseStep   float64 // MIRA's step for sparse features, relative to dense ones
	// Unit returns the factor that brings a feature to the scale that C is meant
	// for: natural logarithms and whole counts. It is 1 by default.
	Unit func(name string) float64

	Restarts   int // MERT's random starting points, beside the current weights; none if negative
	Directions int // MERT's random directions in each sweep, beside the axes; none if negative

	// Checkpoint is a folder in which each round is saved, if not empty. A saved
	// round is used in place of decoding when its weights, the rounds before it,
	// the references and CheckpointKey are all unchanged.
	Checkpoint string
	// CheckpointKey must change with all else that Decode's answers depend on:
	// the model, the source text, the search settings.
	CheckpointKey string

	// Progress is called after each round, if not nil.
	Progress func(Round)
}

// complete checks the options and fills in the defaults.
func (o Options) complete(initial map[string]float64) (Options, error) {
	o.Method = cmp.Or(o.Method, Risk)
	o.Metric = cmp.Or(o.Metric, eval.BLEU)
	o.Rounds = cmp.Or(o.Rounds, o.Method.DefaultRounds())
	o.Epochs = cmp.Or(o.Epochs, DefaultEpochs)
	o.C = cmp.Or(o.C, DefaultC)
	o.MinSentences = cmp.Or(o.MinSentences, DefaultMinSentences)
	o.SparseStep = cmp.Or(o.SparseStep, DefaultSparseStep)
	o.Restarts = max(cmp.Or(o.Restarts, DefaultRestarts), 0)
	o.Directions = max(cmp.Or(o.Directions, DefaultDirections), 0)
	if o.Unit == nil {
		o.Unit = func(string) float64 { return 1 }
	}
	if o.Sparse == nil {
		o.Sparse = func(name string) bool {
			_, listed := initial[name]
			return !listed
		}
	}
	switch {
	case len(initial) == 0:
		return o, errors.New("tuning needs initial weights")
	case min(o.Rounds, o.Epochs, o.MinSentences) < 0:
		return o, errors.New("the numbers of rounds, epochs and sentences must be positive")
	case !finite(o.C) || !finite(o.SparseStep) || min(o.C, o.SparseStep) < 0:
		return o, errors.New("MIRA's step sizes must be positive numbers")
	}
	return o, o.Method.Check()
}
