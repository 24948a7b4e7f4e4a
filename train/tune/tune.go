// Package tune finds feature weights that raise BLEU on a development set.
//
// Run alternates between decoding the set and optimising over all k-best lists
// seen so far, by batch MIRA or by MERT. It knows the decoder only as a function,
// whose ranking must not change when all weights are scaled. docs/tuning.md
// describes the methods.
package tune

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/stele-mt/stele/eval"
)

// Feature is the value of one feature in a hypothesis.
type Feature struct {
	Name  string
	Value float64
}

// Hypothesis is one entry of a k-best list. Its text is split at white space, so
// it must be tokenised like the references. Its features may come in any order;
// a missing one is 0, and repeats add up.
type Hypothesis struct {
	Text     string
	Features []Feature
}

// Decode returns a k-best list, best first, for each development sentence. An
// empty list counts as an empty translation. Rounds count from 0. It must not
// change weights, in which a missing feature weighs 0.
type Decode func(ctx context.Context, weights map[string]float64, round int) ([][]Hypothesis, error)

// Round reports on one decoding of the development set.
type Round struct {
	Number     int     // 0 for the initial weights
	BLEU       float64 // of the decoder's best translations
	Length     float64 // of those, as a percentage of the references'
	Expected   float64 // BLEU of these weights on the pool they came from; 0 in round 0
	Tuned      int     // features that the optimiser was free to change
	Shortened  bool    // the weights go only part of the way to the optimiser's
	Added      int     // hypotheses that were new to the pool
	Pool       int     // hypotheses in the pool afterwards
	Checkpoint bool    // read from the checkpoint folder, not decoded
}

// Result is the outcome of tuning.
type Result struct {
	Weights map[string]float64 // those with the best decoded BLEU
	Best    Round              // in which they were decoded
	Rounds  []Round
}

// firstRadius is how far MIRA may move in its first round: see problem.limitStep.
// The lists show which way the weights should go, but not how far: a little
// beyond them, the decoder may find output of any length.
const firstRadius = 0.1

// setback is the share of the best BLEU below which a round has gone too far.
// The next starts from the best weights again, with half the radius.
const setback = 0.99

// Run tunes from the initial weights. references holds one or more whole
// translations of the development set, with one string a sentence.
//
// It stops when a whole step adds nothing to the pool, or after decoding the weights
// of the last optimisation. The result depends on the seed, but not on the number
// of threads or on an interruption.
func Run(ctx context.Context, decode Decode, references [][]string, initial map[string]float64, options Options) (Result, error) {
	options, err := options.complete(initial)
	if err != nil {
		return Result{}, err
	}
	pool, err := newPool(references, options.Threads)
	if err != nil {
		return Result{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(initial)) {
		if !finite(initial[name]) {
			return Result{}, fmt.Errorf("the initial weight of %s is %v", name, initial[name])
		}
		pool.features.Add(name)
	}
	saved := newCheckpoints(options.Checkpoint, options.CheckpointKey, references)

	var result Result
	weights, round, radius := maps.Clone(initial), Round{}, firstRadius
	for {
		var news *batch
		if news, round.Checkpoint = saved.load(round.Number, weights); !round.Checkpoint {
			lists, err := decode(ctx, weights, round.Number)
			if err != nil {
				return Result{}, fmt.Errorf("tuning round %d: %w", round.Number, err)
			}
			if news, err = pool.sift(ctx, lists); err != nil {
				return Result{}, fmt.Errorf("tuning round %d: %w", round.Number, err)
			}
			if err := saved.store(round.Number, news); err != nil {
				return Result{}, fmt.Errorf("saving tuning round %d: %w", round.Number, err)
			}
		}
		round.Added = pool.add(news)
		round.Pool, round.BLEU, round.Length = pool.size, news.Best.Score(), lengthRatio(news.Best)
		result.Rounds = append(result.Rounds, round)
		if round.Number == 0 || round.BLEU > result.Best.BLEU {
			result.Weights, result.Best = weights, round
		}
		if round.BLEU < setback*result.Best.BLEU {
			weights, radius = result.Weights, radius/2
		} else if round.Shortened {
			radius *= 2
		}
		if options.Progress != nil {
			options.Progress(round)
		}
		if round.Added == 0 && !round.Shortened || round.Number == options.Rounds {
			return result, nil
		}
		round = Round{Number: round.Number + 1}
		if weights, err = optimize(ctx, pool, weights, radius, options, &round); err != nil {
			return Result{}, err
		}
	}
}

// optimize returns the weights to decode in round, and notes how it found them.
func optimize(ctx context.Context, pool *pool, previous map[string]float64, radius float64, options Options, round *Round) (map[string]float64, error) {
	problem := newProblem(pool, previous, options)
	method := problem.mira
	if options.Method == MERT {
		method = problem.mert
	}
	found, err := method(ctx, uint64(round.Number))
	if err != nil {
		return nil, err
	}
	if problem.normalize(found); options.Method == MIRA {
		round.Shortened = problem.limitStep(found, radius)
	}
	round.Tuned = len(problem.dense) + len(problem.sparse)
	if round.Expected, err = pool.bleu(ctx, found); err != nil {
		return nil, err
	}
	weights := map[string]float64{}
	for id, name := range pool.features.All() {
		if _, listed := previous[name]; listed || found[id] != 0 {
			weights[name] = found[id]
		}
	}
	return weights, nil
}

func lengthRatio(stats eval.BLEUStats) float64 {
	return 100 * stats.Totals[0] / max(stats.ReferenceLength, 1)
}

func finite(value float64) bool { return math.Abs(value) <= math.MaxFloat32 }
