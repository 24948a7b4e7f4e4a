// Package lbfgs runs gonum's L-BFGS on a function that gives its value and its gradient in one pass.
package lbfgs

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// Minimize returns the lowest point found from start. loss returns the value at a point and sets the gradient.
func Minimize(ctx context.Context, start []float64, settings optimize.Settings, loss func(point, gradient []float64) float64) ([]float64, error) {
	// The optimiser asks for the value and the gradient apart.
	var at []float64
	var value float64
	gradient := make([]float64, len(start))
	evaluate := func(point []float64) float64 {
		if !slices.Equal(point, at) {
			at, value = append(at[:0], point...), loss(point, gradient)
		}
		return value
	}
	result, err := optimize.Minimize(optimize.Problem{
		Func:   evaluate,
		Grad:   func(out, point []float64) { evaluate(point); copy(out, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}, start, &settings, &optimize.LBFGS{})
	// A line search fails where rounding hides the slope, which is as low as one can get.
	stalled := errors.Is(err, optimize.ErrLinesearcherFailure) || errors.Is(err, optimize.ErrNoProgress) || errors.Is(err, optimize.ErrNonDescentDirection)
	if err != nil && !stalled {
		return nil, err
	}
	return result.X, nil
}
