package tune

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/stele-mt/stele/train/internal/lbfgs"
)

// dampingPerSentence is the strength of a second penalty, on the step of a dense feature
// from its last weight: the lists only describe the neighbourhood of that.
const dampingPerSentence = 1e-4

const (
	// curvature is about the second derivative of the objective in a score, for each unit of its variance.
	curvature = 0.03

	maxIterations = 25
	// tolerance is the relative gain in the objective below which a fit has converged.
	tolerance = 5e-5
)

// penalty is the shape of the L2 penalty. Its slices are by feature id.
type penalty struct {
	*problem
	sharpness        float64 // the factor that makes the weights' scores log probabilities
	units, variances []float64
}

func newPenalty(p *problem, all *expectation, sharpness float64) *penalty {
	units, variances := all.spreads(scaled(sharpness, p.start))
	return &penalty{p, sharpness, units, variances}
}

// variable is a weight's distance from the centre of its penalty, times a scale
// that gives all variables about the same curvature.
type variable struct {
	id                       int32
	centre, precision, scale float64
}

// regularized is the objective on some of the sentences.
type regularized struct {
	*expectation
	*penalty
	aim  float64   // the ratio of lengths below which there is a brevity penalty
	last []float64 // the weights that damping draws to
}

// variables returns the weights that the strengths leave free, and puts the others at their initial values.
func (r *regularized) variables(s strengths, weights []float64) []variable {
	var variables []variable
	add := func(id int32, strength, damping float64) {
		weights[id] = r.initial[id]
		if math.IsInf(strength, 1) {
			return
		}
		centre := (strength*r.initial[id] + damping*r.last[id]) / (strength + damping)
		precision := (strength + damping) * r.units[id] * r.units[id]
		variables = append(variables, variable{id, centre, precision, math.Sqrt(precision + curvature*r.variances[id])})
	}
	damping := dampingPerSentence * float64(len(r.pool.sentences))
	for _, id := range r.dense {
		if r.pool.features.Name(id) == r.options.LengthFeature {
			add(id, 0, damping)
		} else {
			add(id, s.dense, damping)
		}
	}
	for _, id := range r.sparse {
		add(id, s.sparse, 0)
	}
	return variables
}

// fit returns the weights with the best penalised expectation, by L-BFGS from the given ones.
func (r *regularized) fit(ctx context.Context, s strengths, from []float64) ([]float64, error) {
	weights := slices.Clone(r.start)
	variables := r.variables(s, weights)
	if len(variables) == 0 || len(r.lists) == 0 {
		return weights, nil
	}
	sharpness := r.penalty.sharpness
	start, slopes := make([]float64, len(variables)), make([]float64, len(weights))
	for i, v := range variables {
		start[i] = (from[v.id] - v.centre) * sharpness * v.scale
	}
	place := func(point []float64) {
		for i, v := range variables {
			weights[v.id] = v.centre + point[i]/(sharpness*v.scale)
		}
	}
	settings := optimize.Settings{
		MajorIterations: maxIterations,
		Converger:       &optimize.FunctionConverge{Absolute: tolerance * float64(len(r.lists)), Iterations: 2},
	}
	point, err := lbfgs.Minimize(ctx, start, settings, func(point, gradient []float64) float64 {
		place(point)
		loss := -r.evaluate(scaled(sharpness, weights), r.aim, slopes)
		for i, v := range variables {
			distance := point[i] / v.scale
			loss += v.precision * distance * distance / 2
			gradient[i] = (v.precision*distance - slopes[v.id]) / v.scale
		}
		return loss
	})
	if err != nil {
		return nil, err
	}
	place(point)
	return weights, nil
}
