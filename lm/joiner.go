package lm

import "github.com/stele-mt/stele/internal/flat"

// A larger memo would hit a little more often, but push the automaton out of the cache.
const memoBits = 11

type joined struct {
	key    uint64
	ends   Fragment
	change float32
}

// Joiner scores fragments under any number of weighted models at once, for one
// goroutine. It remembers recent joins, since a chart repeats most of them.
type Joiner struct {
	memo    [1 << memoBits]joined
	models  []automaton
	weights []float32
	states  [2]State

	// With other than one model, the ends of a Fragment number tuples that hold
	// an end, or for an open fragment both, under each model.
	tuples   []Fragment
	opens    []bool
	tupleIDs flat.Table
	parts    []Fragment
}

// NewJoiner returns a Joiner whose scores are the weighted sums over the models.
func NewJoiner(models []*Model, weights []float32) *Joiner {
	j := &Joiner{weights: weights, parts: make([]Fragment, len(models))}
	for _, model := range models {
		j.models = append(j.models, automaton{model: model})
	}
	j.reset()
	return j
}

// Recycle tells the Joiner that no Fragment of its is in use any more.
func (j *Joiner) Recycle() {
	crowded := len(j.opens) > maxTransitions
	for i := range j.models {
		crowded = crowded || j.models[i].known > maxTransitions
	}
	if crowded {
		j.reset()
		clear(j.memo[:])
	}
}

func (j *Joiner) reset() {
	for i := range j.models {
		j.models[i].reset()
	}
	j.tupleIDs.Clear()
	j.tuples, j.opens = j.tuples[:0], append(j.opens[:0], false, true, false, false)
	for _, part := range [...]Fragment{{}, Empty(), {Left: noLeftID}, {Right: noRightID}} {
		for range j.models {
			j.tuples = append(j.tuples, part)
		}
	}
}

// Phrase returns the Fragment of some words, which it takes as one slice of ids
// for each model, and their score so far.
func (j *Joiner) Phrase(words [][]Word) (Fragment, float32) {
	if len(j.models) == 1 {
		fragment, score := j.models[0].phrase(words[0])
		return fragment, j.weights[0] * score
	}
	var total float32
	for i := range j.models {
		var score float32
		j.parts[i], score = j.models[i].phrase(words[i])
		total += j.weights[i] * score
	}
	return j.internParts(true, true), total
}

// Estimate returns the score that Phrase would.
func (j *Joiner) Estimate(words [][]Word) float32 {
	var total float32
	for i := range j.models {
		total += j.weights[i] * j.estimate(j.models[i].model, words[i])
	}
	return total
}

// estimate keeps no transitions, since a caller may score any number of phrases without Recycle.
func (j *Joiner) estimate(m *Model, words []Word) (score float32) {
	j.states[0].length = 0
	for i, word := range words {
		logProb := m.Score(&j.states[i&1], word, &j.states[^i&1])
		if i > 0 || word != m.Begin {
			score += logProb
		}
	}
	return score
}

// Join returns the Fragment of a followed by b, and what that adds to the sum of their scores.
func (j *Joiner) Join(a, b Fragment) (Fragment, float32) {
	key := uint64(a.Right)<<32 | uint64(b.Left)
	memo := &j.memo[key*goldenRatio>>(64-memoBits)]
	if memo.key != key {
		j.remember(memo, key)
	}
	result := memo.ends
	if result.Left == 0 {
		result.Left = a.Left
	}
	if result.Right == 0 {
		result.Right = b.Right
	}
	return result, memo.change
}

func (j *Joiner) remember(memo *joined, key uint64) {
	a, b := uint32(key>>32), uint32(key)
	memo.key = key
	if len(j.models) == 1 {
		memo.ends, memo.change = j.models[0].join(a, b)
		memo.change *= j.weights[0]
		return
	}
	memo.change = 0
	for i := range j.models {
		first, second := j.tuples[int(a)*len(j.models)+i], j.tuples[int(b)*len(j.models)+i]
		ends, change := j.models[i].join(first.Right, second.Left)
		if ends.Left == 0 {
			ends.Left = first.Left
		}
		if ends.Right == 0 {
			ends.Right = second.Right
		}
		j.parts[i] = ends
		memo.change += j.weights[i] * change
	}
	memo.ends = j.internParts(j.opens[a], j.opens[b])
}

// internParts numbers the wanted ends of j.parts. The result is open if it is
// so under any model.
func (j *Joiner) internParts(left, right bool) Fragment {
	if len(j.models) == 0 {
		return Sealed()
	}
	for _, part := range j.parts {
		if left && right && part.isOpen() {
			id := j.internTuple(true, true)
			return Fragment{id, id}
		}
	}
	var result Fragment
	if left {
		result.Left = j.internTuple(true, false)
	}
	if right {
		result.Right = j.internTuple(false, true)
	}
	return result
}

func (j *Joiner) internTuple(left, right bool) uint32 {
	start := len(j.tuples)
	var key uint64
	for _, part := range j.parts {
		if !left {
			part.Left = 0
		}
		if !right {
			part.Right = 0
		}
		j.tuples, key = append(j.tuples, part), flat.Mix(key, flat.Pair(part.Left, part.Right))
	}
	id := j.tupleIDs.At(key)
	if *id == 0 {
		*id, j.opens = int32(len(j.opens)), append(j.opens, left && right)
	} else {
		j.tuples = j.tuples[:start]
	}
	return uint32(*id)
}
