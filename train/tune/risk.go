package tune

// Minimum risk training raises the expected metric (see expectation), less an L2
// penalty on the distance from the initial weights. Dense and sparse features
// each have a strength of penalty, and the word penalty has none.
//
// Cross-validation chooses the strengths. It starts from an infinite one, which
// changes nothing, and weakens it for as long as sentences that took no part in
// the fit gain by that. Each fold keeps its own weights from round to round, and
// tuning stops when new ones do no better on its held-out sentences.

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stele-mt/stele/internal/parallel"
)

const (
	folds = 4

	// The strengths that are tried fall from the strongest to the weakest, by a factor each time.
	strongestDense  = 4.0
	strongestSparse = 1
	weakest         = 0.003
	weakening       = 4
	// patience is how many strengths may bring next to nothing before the search ends.
	patience = 2

	// worthwhile is the least relative gain on held-out sentences that earns another step.
	worthwhile = 0.0005
)

// strengths are those of the penalties. An infinite one holds its features at their initial weights.
type strengths struct{ dense, sparse float64 }

// trial is the outcome of cross-validating one pair of strengths.
type trial struct {
	strengths
	weights [folds][]float64
	verdict
}

// risk is what minimum risk training keeps from round to round.
type risk struct {
	last trial // with no weights before the first optimisation
}

// validation is one optimisation, with the sentences dealt into folds.
type validation struct {
	*problem
	aim     float64
	entropy float64 // see expectation.entropyShare
	all     *regularized
	fitted  [folds]*regularized
	heldOut [folds]*expectation
}

// minimize returns the start itself if no step helps held-out sentences.
func (r *risk) minimize(ctx context.Context, p *problem, rounds []Round) ([]float64, error) {
	first := r.last.weights[0] == nil
	for fold, weights := range r.last.weights {
		r.last.weights[fold] = append(weights, p.start[len(weights):]...)
	}
	v := newValidation(p, r.last, rounds)
	before := v.judge(r.last.weights)
	gains := func(t trial) bool { return t.value >= before.value+worthwhile }

	best, err := v.search(ctx, r.last, first)
	if err == nil && !gains(best) && !first && best.strengths != r.last.strengths {
		best, err = v.try(ctx, r.last.strengths, r.last) // the new lists may still call for a correction
	}
	if err != nil || !gains(best) {
		return p.start, err
	}
	found, err := v.all.fit(ctx, best.strengths, best.weights[0])
	if err != nil {
		return nil, err
	}
	r.last = best
	return found, nil
}

func newValidation(p *problem, last trial, rounds []Round) *validation {
	all := newExpectation(p.pool, func(int) bool { return true })
	v := &validation{problem: p, aim: lengthAim(rounds)}
	v.entropy = all.entropyShare(p.start)
	shape := newPenalty(p, all, all.sharpness(p.start, v.entropy))
	// The expected length is not quite that of the decoder's best translations.
	expected := all.expect(scaled(shape.sharpness, p.start))
	if decoded := rounds[len(rounds)-1].Length; decoded > 0 && expected[outputLength] > 0 {
		v.aim *= min(max(expected.lengthRatio()/decoded, 1-safeLengthStep), 1+safeLengthStep)
	}
	v.all = &regularized{all, shape, v.aim, p.start}
	for fold := range folds {
		others := newExpectation(p.pool, func(s int) bool { return s%folds != fold })
		v.fitted[fold] = &regularized{others, shape, v.aim, last.weights[fold]}
		v.heldOut[fold] = newExpectation(p.pool, func(s int) bool { return s%folds == fold })
	}
	return v
}

// search chooses the dense strength, and then the sparse one.
func (v *validation) search(ctx context.Context, last trial, first bool) (trial, error) {
	infinite := math.Inf(1)
	best, err := v.try(ctx, strengths{infinite, infinite}, last)
	if err != nil {
		return best, err
	}
	strongest := strongestDense
	if !first {
		strongest = min(strongest, weakening*last.dense) // the stronger ones have lost already
	}
	best, err = v.weaken(ctx, best, strongest, func(strength float64) strengths { return strengths{strength, infinite} })
	if err != nil || len(v.sparse) == 0 {
		return best, err
	}
	dense := best.dense
	if !first && last.sparse != infinite {
		// The lists now come from sparse weights that saw every sentence, and would favour a weaker penalty.
		return v.try(ctx, strengths{dense, last.sparse}, last)
	}
	return v.weaken(ctx, best, strongestSparse, func(strength float64) strengths { return strengths{dense, strength} })
}

// weaken tries ever weaker penalties, and returns the last that clearly beat those before it.
func (v *validation) weaken(ctx context.Context, best trial, strongest float64, at func(strength float64) strengths) (trial, error) {
	last, misses := best, 0
	for strength := strongest; strength >= weakest && misses < patience; strength /= weakening {
		next, err := v.try(ctx, at(strength), last)
		switch {
		case err != nil:
			return best, err
		case next.beats(&best.verdict):
			best, misses = next, 0
		case next.value < last.value+worthwhile:
			misses++
		}
		last = next
	}
	return best, nil
}

// try fits each fold, going on from the weights of an earlier trial.
func (v *validation) try(ctx context.Context, s strengths, from trial) (trial, error) {
	t := trial{strengths: s}
	err := parallel.For(ctx, v.options.Threads, folds, func(_, fold int) (err error) {
		t.weights[fold], err = v.fitted[fold].fit(ctx, s, from.weights[fold])
		return err
	})
	if err == nil {
		t.verdict = v.judge(t.weights)
	}
	return t, err
}

// verdict is how the sentences fare, each under weights that did not see it.
type verdict struct {
	value     float64 // the smoothed metric
	slopes    stats   // its gradient
	sentences []stats // as expected
}

// judge gives each sentence the weights of the fold that holds it out.
func (v *validation) judge(weights [folds][]float64) (judged verdict) {
	var total stats
	for fold, e := range v.heldOut {
		// At one sharpness for all: more would raise the expectation, and change no translation.
		expected := e.expect(scaled(e.sharpness(weights[fold], v.entropy), weights[fold]))
		total.add(&expected, 1)
		judged.sentences = append(judged.sentences, e.expected...)
	}
	judged.value, judged.slopes = smoothAt(v.pool.metric, total, v.aim)
	return judged
}

// beats reports whether v is above other by more than the standard error of that difference.
func (v *verdict) beats(other *verdict) bool {
	gains := make([]float64, len(v.sentences))
	for s := range gains {
		gains[s] = v.slopes.dot(&v.sentences[s]) - v.slopes.dot(&other.sentences[s])
	}
	return v.value-other.value > stat.StdDev(gains, nil)*math.Sqrt(float64(len(gains)))
}

func scaled(factor float64, weights []float64) []float64 {
	weights = slices.Clone(weights)
	floats.Scale(factor, weights)
	return weights
}
