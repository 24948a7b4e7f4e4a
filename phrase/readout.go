package phrase

import (
	"github.com/stele-mt/stele/chart"
	"github.com/stele-mt/stele/feature"
)

// Phrases returns the phrases of a derivation in the order of their translation. A
// derivation of m phrases is m glue rules, last first, then the empty hypothesis, and then those.
func Phrases(steps []chart.Step) []chart.Step { return steps[len(steps)/2+1:] }

// OpensChunk reports whether one of the Phrases is the first of its chunk.
func (s *Search) OpensChunk(steps []chart.Step, phrase int) bool {
	return steps[len(steps)/2-1-phrase].Rule == s.glueRules[1]
}

// AddChunking reports a derivation's chunks to their feature, if the model has them.
func (s *Search) AddChunking(steps []chart.Step) {
	if !s.chunking() {
		return
	}
	var starts []int32
	for i, step := range Phrases(steps) {
		if s.OpensChunk(steps, i) {
			starts = append(starts, step.Start-1)
		}
	}
	s.chunks.Add(starts)
}

// Ending returns the application of the rule that puts </s> after a whole translation. The forest leaves it out.
func (s *Search) Ending(whole feature.Filler) *feature.Application {
	a := s.sentence.Application(s.endRule, whole.Span)
	a.Fillers = append(a.Fillers, whole)
	return a
}
