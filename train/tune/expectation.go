package tune

import (
	"math"
)

// negligible is how far below the best score of its list a hypothesis counts as impossible.
const negligible = 16

// softmax turns scores into probabilities, in place.
func softmax(scores []float64) {
	if len(scores) == 0 {
		return
	}
	highest, sum := math.Inf(-1), 0.0
	for _, score := range scores {
		if score > highest {
			highest = score
		}
	}
	for i, score := range scores {
		scores[i] = 0
		if score > highest-negligible {
			scores[i] = math.Exp(score - highest)
			sum += scores[i]
		}
	}
	for i := range scores {
		scores[i] /= sum
	}
}

// expectation is the smoothed metric of some sentences, when each draws its
// translation from the softmax of the scores in its list.
type expectation struct {
	metric metric
	lists  []*candidates
	// constant is added to the expected statistics. It stands for the sentences with no hypothesis.
	constant stats
	values   [][]float64 // by list and hypothesis: scores, and then probabilities
	expected []stats     // by list
}

func newExpectation(p *pool, includes func(sentence int) bool) *expectation {
	e := &expectation{metric: p.metric}
	for s := range p.sentences {
		switch c := &p.sentences[s]; {
		case !includes(s):
		case len(c.Ends) == 0:
			empty := p.metric.measure(s, "")
			e.constant.add(&empty, 1)
		default:
			e.lists, e.values = append(e.lists, c), append(e.values, make([]float64, len(c.Ends)))
		}
	}
	e.expected = make([]stats, len(e.lists))
	return e
}

func (e *expectation) score(weights []float64) {
	for s, c := range e.lists {
		for i := range c.Ends {
			e.values[s][i] = c.vector(i).dot(weights)
		}
	}
}

// expect returns the expected statistics, and sets values and expected.
func (e *expectation) expect(weights []float64) stats {
	e.score(weights)
	total := e.constant
	for s, c := range e.lists {
		softmax(e.values[s])
		e.expected[s] = stats{}
		for i, probability := range e.values[s] {
			if probability > 0 {
				e.expected[s].add(&c.Stats[i], probability)
			}
		}
		total.add(&e.expected[s], 1)
	}
	return total
}

// evaluate returns the smoothed metric times the number of lists, so that more
// sentences weigh more against a penalty, and sets its gradient.
func (e *expectation) evaluate(weights []float64, aim float64, gradient []float64) float64 {
	total := e.expect(weights)
	value, slopes := smoothAt(e.metric, total, aim)
	count := float64(len(e.lists))
	clear(gradient)
	for s, c := range e.lists {
		mean := slopes.dot(&e.expected[s])
		for i, probability := range e.values[s] {
			if probability == 0 {
				continue
			}
			pull := count * probability * (slopes.dot(&c.Stats[i]) - mean)
			for _, t := range c.vector(i) {
				gradient[t.ID] += pull * float64(t.Value)
			}
		}
	}
	return count * value
}

// spreads returns for each feature its root mean square in the hypotheses that
// have it, which serves as its unit, and the sum of its variances in the lists.
func (e *expectation) spreads(weights []float64) (units, variances []float64) {
	e.expect(weights)
	units, variances = make([]float64, len(weights)), make([]float64, len(weights))
	counts, means := make([]float64, len(weights)), make([]float64, len(weights))
	for s, c := range e.lists {
		for i, probability := range e.values[s] {
			for _, t := range c.vector(i) {
				value := float64(t.Value)
				units[t.ID] += value * value
				counts[t.ID]++
				variances[t.ID] += probability * value * value
				means[t.ID] += probability * value
			}
		}
		for _, t := range c.Terms {
			variances[t.ID] -= means[t.ID] * means[t.ID]
			means[t.ID] = 0
		}
	}
	for id, count := range counts {
		units[id], variances[id] = math.Sqrt(units[id]/max(count, 1)), max(variances[id], 0)
	}
	return units, variances
}
