package tune

import (
	"cmp"
	"math"
	"slices"
)

const (
	// narrowest is the least width of an interval worth stepping into. Narrower
	// ones come from rounding, where several hypotheses change places at once.
	narrowest = 1e-6
	// overshoot is how far a step goes into an interval with no end.
	overshoot = 0.1
)

// surface is the pool as MERT reads it: the hypotheses of all sentences end to
// end, with a column for each tuned feature.
type surface struct {
	columns      [][]float32
	held         []float64 // the score from the other features
	metric       metric
	lists        [][]stats // by sentence, for those with hypotheses
	untranslated stats
}

func newSurface(p *problem) *surface {
	s := &surface{metric: p.pool.metric, untranslated: p.pool.untranslated()}
	columns, held := make([][]float32, len(p.start)), slices.Clone(p.start)
	for _, id := range p.dense {
		columns[id], held[id] = make([]float32, p.pool.size), 0
		s.columns = append(s.columns, columns[id])
	}
	for _, c := range p.pool.sentences {
		for i := range c.Ends {
			for _, t := range c.vector(i) {
				if column := columns[t.ID]; column != nil {
					column[len(s.held)] = t.Value
				}
			}
			s.held = append(s.held, c.vector(i).dot(held))
		}
		if len(c.Stats) > 0 {
			s.lists = append(s.lists, c.Stats)
		}
	}
	return s
}

// addScores adds to each hypothesis's score its tuned features times weights.
func (s *surface) addScores(scores, weights []float64) {
	for axis, weight := range weights {
		if weight == 0 {
			continue
		}
		for i, value := range s.columns[axis][:len(scores)] {
			scores[i] += weight * float64(value)
		}
	}
}

// quality returns the metric of the hypotheses with the highest scores.
func (s *surface) quality(scores []float64) float64 {
	total := s.untranslated
	for _, list := range s.lists {
		best := 0
		for i, score := range scores[:len(list)] {
			if score > scores[best] {
				best = i
			}
		}
		total.add(&list[best], 1)
		scores = scores[len(list):]
	}
	return s.metric.score(&total)
}

// climber is a point on a surface, with the scratch space to move it.
type climber struct {
	*surface
	point          []float64
	quality        float64
	scores, slopes []float64 // by hypothesis: at the point, and along the direction
	lines, hull    []line
	crossings      []crossing
}

// line is the score of a hypothesis as a function of the step.
type line struct {
	slope, height float64
	index         int
}

// meets returns the step at which a steeper line overtakes l.
func (l line) meets(steeper line) float64 {
	return (l.height - steeper.height) / (steeper.slope - l.slope)
}

// crossing is a step at which a sentence's best hypothesis changes.
type crossing struct {
	at       float64
	from, to *stats
}

func newClimber(s *surface, point []float64) *climber {
	c := &climber{surface: s, point: point, scores: slices.Clone(s.held), slopes: make([]float64, len(s.held))}
	s.addScores(c.scores, point)
	c.quality = s.quality(c.scores)
	return c
}

// improve moves to the best point along direction, if that raises the metric.
func (c *climber) improve(direction []float64) {
	step, quality := c.search(direction)
	if quality <= c.quality {
		return
	}
	c.quality = quality
	for axis := range c.point {
		c.point[axis] += step * direction[axis]
	}
	for i, slope := range c.slopes {
		c.scores[i] += step * slope
	}
}

// search returns the step along direction with the highest metric; of equal ones,
// the shortest.
func (c *climber) search(direction []float64) (step, quality float64) {
	clear(c.slopes)
	c.addScores(c.slopes, direction)
	total, first := c.untranslated, 0
	c.crossings = c.crossings[:0]
	for _, list := range c.lists {
		hull := c.envelope(c.slopes[first:first+len(list)], c.scores[first:first+len(list)])
		total.add(&list[hull[0].index], 1)
		for k, next := range hull[1:] {
			c.crossings = append(c.crossings, crossing{hull[k].meets(next), &list[hull[k].index], &list[next.index]})
		}
		first += len(list)
	}
	if len(c.crossings) == 0 {
		return 0, c.metric.score(&total)
	}
	slices.SortFunc(c.crossings, func(a, b crossing) int { return cmp.Compare(a.at, b.at) })

	step, quality = c.crossings[0].at-overshoot, c.metric.score(&total)
	for k, here := range c.crossings {
		total.add(here.from, -1)
		total.add(here.to, 1)
		middle := here.at + overshoot
		if k+1 < len(c.crossings) {
			next := c.crossings[k+1].at
			if next-here.at < narrowest*max(1, math.Abs(next)) {
				continue
			}
			middle = (here.at + next) / 2
		}
		if score := c.metric.score(&total); score > quality || score == quality && math.Abs(middle) < math.Abs(step) {
			step, quality = middle, score
		}
	}
	return step, quality
}

// envelope returns the lines that are highest for some step, from left to right.
// Few are, so it discards the others as Quickhull does and sorts nothing.
func (c *climber) envelope(slopes, heights []float64) []line {
	left := line{slopes[0], heights[0], 0}
	right, top := left, left
	for i, slope := range slopes {
		l := line{slope, heights[i], i}
		if slope < left.slope || slope == left.slope && l.height > left.height {
			left = l
		}
		if slope > right.slope || slope == right.slope && l.height > right.height {
			right = l
		}
		if l.height > top.height {
			top = l
		}
	}
	c.hull = append(c.hull[:0], left)
	// The line on top at step 0 splits the work, and rules out most others.
	for _, next := range [...]line{top, right} {
		last := c.hull[len(c.hull)-1]
		if next.slope == last.slope {
			continue
		}
		at := last.meets(next)
		level := last.height + at*last.slope
		c.lines = c.lines[:0]
		for i, slope := range slopes {
			if heights[i]+at*slope > level {
				c.lines = append(c.lines, line{slope, heights[i], i})
			}
		}
		c.extendHull(last, next, c.lines)
	}
	return c.hull
}

// extendHull appends the part of the envelope after left, up to and including
// right, given all lines that may lie on it. It reorders them.
func (c *climber) extendHull(left, right line, lines []line) {
	at := left.meets(right)
	level := left.height + at*left.slope
	above, top, highest := 0, line{}, level
	for i, l := range lines {
		height := l.height + at*l.slope
		if height <= level || l.slope <= left.slope || l.slope >= right.slope {
			continue
		}
		if height > highest || height == highest && l.index < top.index {
			top, highest = l, height
		}
		lines[above], lines[i] = l, lines[above]
		above++
	}
	if above == 0 {
		c.hull = append(c.hull, right)
		return
	}
	c.extendHull(left, top, lines[:above])
	c.extendHull(top, right, lines[:above])
}
