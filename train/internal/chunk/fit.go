package chunk

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/stele-mt/stele/train/internal/lbfgs"
)

// examples are boundaries as rows of feature values.
type examples struct {
	width  int
	values []float64
	cuts   []bool
	offset float64 // the log odds when all weights are 0
}

func (e *examples) row(i int) []float64 { return e.values[i*e.width:][:e.width] }

// loss returns the negative log posterior under a standard normal prior, for each example, and sets its gradient.
func (e *examples) loss(weights, gradient []float64) float64 {
	loss := floats.Dot(weights, weights) / 2
	copy(gradient, weights)
	for i, cut := range e.cuts {
		sign := 1.0
		if cut {
			sign = -1
		}
		wrong := sign * (e.offset + floats.Dot(weights, e.row(i))) // the log odds of the wrong class
		cost := max(wrong, 0) + math.Log1p(math.Exp(-math.Abs(wrong)))
		loss += cost
		floats.AddScaled(gradient, sign*math.Exp(wrong-cost), e.row(i))
	}
	share := 1 / float64(len(e.cuts)+1)
	floats.Scale(share, gradient)
	return share * loss
}

func (e *examples) fit(ctx context.Context) ([]float64, error) {
	weights, err := lbfgs.Minimize(ctx, make([]float64, e.width), optimize.Settings{GradientThreshold: 1e-4, MajorIterations: 200}, e.loss)
	if err != nil {
		return nil, fmt.Errorf("fitting the chunk scorer: %w", err)
	}
	return weights, nil
}

func (e *examples) accuracy(weights []float64) (accuracy, majority float64) {
	var right, cuts int
	for i, cut := range e.cuts {
		if cut == (e.offset+floats.Dot(weights, e.row(i)) > 0) {
			right++
		}
		if cut {
			cuts++
		}
	}
	total := float64(max(len(e.cuts), 1))
	return float64(right) / total, float64(max(cuts, len(e.cuts)-cuts)) / total
}
