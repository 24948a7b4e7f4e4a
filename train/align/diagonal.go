package align

import (
	"math"

	"github.com/stele-mt/stele/internal/flat"
)

// The defaults of Dyer, Chahuneau and Smith.
const (
	tension    = 4
	model2Null = 0.08 // the prior probability that a word comes from no word
)

// diagonal is Model 2: a word at relative position y comes from the word at
// relative position x with a prior in proportion to exp(-tension·|x-y|).
type diagonal struct {
	rising, falling []float32 // exp(±tension·x) by given word
}

func (m *diagonal) infer(d *direction) {
	given, emitted := len(d.scale), len(d.null)
	m.rising, m.falling = flat.Resized(m.rising, given), flat.Resized(m.falling, given)
	var before, after float32 // the sums of rising before the diagonal, and of falling after it
	step := math.Exp(tension / float64(given))
	for i, x := 0, math.Sqrt(step); i < given; i, x = i+1, x*step {
		m.rising[i], m.falling[i] = float32(x), float32(1/x)
		after += m.falling[i]
	}
	split := 0
	step = math.Exp(tension / float64(emitted))
	for j, at := 0, math.Sqrt(step); j < emitted; j, at = j+1, at*step {
		y := float32(at)
		for ; split < given && m.rising[split] <= y; split++ {
			before += m.rising[split]
			after -= m.falling[split]
		}
		row := d.row(j)
		left := weigh(row[:split], d.scale, m.rising)
		right := weigh(row[split:], d.scale[split:], m.falling[split:])
		prior := (1 - model2Null) / (before/y + after*y)
		posterior := prior / (prior*(left/y+right*y) + model2Null*d.null[j])
		multiply(row[:split], posterior/y)
		multiply(row[split:], posterior*y)
	}
}

// weigh multiplies each cell by its two factors and returns their sum.
func weigh(cells, a, b []float32) (sum float32) {
	a, b = a[:len(cells)], b[:len(cells)]
	for i := range cells {
		cells[i] *= a[i] * b[i]
		sum += cells[i]
	}
	return sum
}

func multiply(cells []float32, factor float32) {
	for i := range cells {
		cells[i] *= factor
	}
}
