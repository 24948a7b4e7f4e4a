package grammar

import "math"

// Quantising only rounds. Values that are then equal share a short code, as any equal values do.

// LogStep is the precision that a high log probability needs. The counts behind one are less certain.
const LogStep = 0.125

// round rounds a value to a multiple of step. Far from 0 lie the scores of unlikely rules,
// so from 32 steps on the step doubles with the value, up to three times.
func round(value, step float32) float32 {
	const fineSteps, maxGrowth = 32, 8
	unit := float64(step)
	for math.Abs(float64(value)) >= fineSteps*unit && unit < maxGrowth*float64(step) {
		unit *= 2
	}
	return float32(math.Round(float64(value)/unit) * unit)
}

// stepFor returns the step for a feature of unknown scale, whose values lie within
// bounds: LogStep, halved until there are at least 64 steps between them.
func stepFor(bounds [2]float32) float32 {
	const leastSteps = 64
	step := float32(LogStep)
	for spread := bounds[1] - bounds[0]; spread > 0 && step*leastSteps > spread && step/2 > 0; {
		step /= 2
	}
	return step
}
