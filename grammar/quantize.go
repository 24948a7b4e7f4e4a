package grammar

import "math"

// Quantising only rounds. Values that are then equal share a short code, as any equal values do.

// LogStep is the precision that a log probability needs. The counts behind one are far less certain.
const LogStep = 0.25

func round(value, step float32) float32 {
	return float32(math.Round(float64(value)/float64(step)) * float64(step))
}

// stepFor returns the step for a feature of unknown scale, whose values lie within
// bounds: LogStep, halved until there are at least 32 steps between them.
func stepFor(bounds [2]float32) float32 {
	const leastSteps = 32
	step := float32(LogStep)
	for spread := bounds[1] - bounds[0]; spread > 0 && step*leastSteps > spread && step/2 > 0; {
		step /= 2
	}
	return step
}
