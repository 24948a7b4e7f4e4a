// Package tune finds feature weights that raise BLEU or word accuracy on a development set.
//
// Run alternates between decoding the set and optimising over all k-best lists
// seen so far, by minimum risk training, batch MIRA or MERT. It knows the decoder
// only as a function, whose ranking must not change when all weights are scaled.
// docs/tuning.md describes the methods.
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
	Score      float64 // the metric of the decoder's best translations
	Length     float64 // of those, as a percentage of the references'
	Expected   float64 // the metric of these weights on the pool they came from; 0 in round 0
	Tuned      int     // features that the optimiser was free to change
	Added      int     // hypotheses that were new to the pool
	Pool       int     // hypotheses in the pool afterwards
	Checkpoint bool    // read from the checkpoint folder, not decoded
}

// Result is the outcome of tuning.
type Result struct {
	Metric  eval.Metric
	Weights map[string]float64 // those of the best round
	Best    Round              // in which they were decoded
	Rounds  []Round
}

// Run tunes from the initial weights. references holds one or more whole
// translations of the development set, with one string a sentence.
//
// It stops when the optimiser keeps the weights, or after decoding those of the last
// optimisation. MIRA and MERT also stop when a round adds nothing to the pool. The
// result does not depend on the number of threads or on an interruption.
func Run(ctx context.Context, decode Decode, references [][]string, initial map[string]float64, options Options) (Result, error) {
	options, err := options.complete(initial)
	if err != nil {
		return Result{}, err
	}
	pool, err := newPool(options.Metric, references, options.Threads)
	if err != nil {
		return Result{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(initial)) {
		if !finite(initial[name]) {
			return Result{}, fmt.Errorf("the initial weight of %s is %v", name, initial[name])
		}
		pool.features.Add(name)
	}
	saved := newCheckpoints(options.Checkpoint, string(options.Metric)+options.CheckpointKey, references)

	result := Result{Metric: options.Metric}
	var risk risk
	var bestMerit float64
	weights, round := maps.Clone(initial), Round{}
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
		round.Pool, round.Score, round.Length = pool.size, pool.metric.score(&news.Best), news.Best.lengthRatio()
		result.Rounds = append(result.Rounds, round)
		merit := round.Score
		if options.Method == Risk {
			merit, _ = pool.metric.smooth(&news.Best) // which is stricter about length
		}
		if round.Number == 0 || merit > bestMerit && round.Score >= result.Rounds[0].Score {
			bestMerit = merit
			result.Weights, result.Best = weights, round
		}
		if options.Progress != nil {
			options.Progress(round)
		}
		// Risk takes short steps, so it may have further to go on the same pool.
		if round.Added == 0 && options.Method != Risk || round.Number == options.Rounds {
			return result, nil
		}
		round = Round{Number: round.Number + 1}
		problem := newProblem(pool, weights, initial, options)
		var found []float64
		switch options.Method {
		case Risk:
			found, err = risk.minimize(ctx, problem, result.Rounds)
		case MIRA:
			found, err = problem.mira(ctx, uint64(round.Number))
		case MERT:
			found, err = problem.mert(ctx, uint64(round.Number))
		}
		if err != nil {
			return Result{}, err
		}
		if slices.Equal(found, problem.start) {
			return result, nil
		}
		problem.normalize(found)
		round.Tuned = len(problem.dense) + len(problem.sparse)
		if round.Expected, err = pool.score(ctx, found); err != nil {
			return Result{}, err
		}
		weights = pool.byName(found, initial)
	}
}

func finite(value float64) bool { return math.Abs(value) <= math.MaxFloat32 }
