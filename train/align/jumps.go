package align

import (
	"math"

	"github.com/stele-mt/stele/train/corpus"
)

// A table of jumps has a place for each distance up to the longest sentence, either
// way, and one more, which leads from before that sentence to after it.
const (
	zeroJump   = corpus.MaxWords
	jumpPlaces = 2*corpus.MaxWords + 2
)

// jumpCounts are expected jumps in fixed point, whose sums do not depend on
// which worker took which pair.
type jumpCounts [jumpPlaces]int64

const (
	oneJump   = 1 << 20
	jumpFloor = 0.0005
)

func (c *jumpCounts) add(other *jumpCounts) {
	for place, count := range other {
		c[place] += count
	}
}

// weights returns relative frequencies, raised so that no jump is ruled out.
func (c *jumpCounts) weights() []float32 {
	total := int64(1)
	for _, count := range c {
		total += count
	}
	weights := make([]float32, jumpPlaces)
	for place, count := range c {
		weights[place] = float32(float64(count)/float64(total) + jumpFloor)
	}
	return weights
}

// initialJumps favours the next word, and those near it.
func initialJumps() []float32 {
	var counts jumpCounts
	for place := range counts {
		counts[place] = int64(oneJump / math.Pow(1+math.Abs(float64(place-zeroJump-1)), 1.5))
	}
	return counts.weights()
}
