package tune

import "math"

// Lists show which way the length should go, but understate how far a step takes
// it: the decoder finds longer and shorter translations than they hold. A step
// that mends 7% on the lists can add 70% in decoding.
const (
	// safeLengthStep is a change of length that may always be asked for.
	safeLengthStep = 0.015
	// firstResponse is how many times the change asked for is expected to come, until that is measured.
	firstResponse = 6
	maxResponse   = 10
)

// lengthAim returns the ratio of lengths that the next optimisation aims for. It
// steps towards 1 from the round that came nearest, by as much as the decoder's
// response to the last step suggests.
func lengthAim(rounds []Round) float64 {
	gap, step, response := math.Inf(1), 0.0, float64(firstResponse)
	for _, round := range rounds {
		here := 1 - round.Length/100
		if math.Abs(step) >= safeLengthStep {
			response = min(max((gap-here)/step, 1), maxResponse)
		}
		if math.Abs(here) < math.Abs(gap) {
			gap = here
		}
		step = math.Copysign(min(max(math.Abs(gap)/response, safeLengthStep), math.Abs(gap)), gap)
	}
	return 1 - gap + step
}
