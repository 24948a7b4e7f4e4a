package phrase

import (
	"math"
	"slices"

	"github.com/stele-mt/stele/chart"
)

// A derivation of m phrases is m glue rules, last first, then the empty
// hypothesis, and then the phrases in the order of their translation.
func phrasesOf(steps []chart.Step) []chart.Step { return steps[len(steps)/2+1:] }

func (s *Search) opensChunk(steps []chart.Step, phrase int) bool {
	return steps[len(steps)/2-1-phrase].Rule == s.glueRules[1]
}

// AddFeatures adds the features that depend on the order of a derivation's
// phrases to those that the sentence reads next.
func (s *Search) AddFeatures(steps []chart.Step) {
	coverages, blocks := len(s.coverages), len(s.blocks)
	p, previous, jumped := s.placeList[0], s.emptyRule, int32(0)
	for _, step := range phrasesOf(steps) {
		start, end := step.Start-1, step.End-1
		jumped += distance(p.end, start)
		if len(s.models) > 0 {
			var t turn
			s.orient(&t, &p, start, end)
			s.addTurn(step.Rule, false, t.backward)
			s.addTurn(previous, true, t.forward)
		}
		p, previous = s.after(&p, start, end), step.Rule
	}
	s.coverages, s.blocks = s.coverages[:coverages], s.blocks[:blocks]
	s.sentence.AddFeature(s.config.DistortionFeature, float64(-jumped))
	s.sentence.AddFeature(s.config.CountFeature, float64(len(steps)/2))
	if s.chunking() {
		s.addChunkFeatures(steps)
	}
}

func (s *Search) addTurn(rule int32, forward bool, taken slots) {
	s.sentence.ReadColumns(rule, s.values)
	for i := range s.terms {
		if t := &s.terms[i]; t.forward == forward && (t.slot == taken[0] || t.slot == taken[1]) {
			s.sentence.AddFeature(t.feature, float64(s.values[t.column]))
		}
	}
}

func (s *Search) addChunkFeatures(steps []chart.Step) {
	var starts []int32 // in the order of translation
	for i, step := range phrasesOf(steps) {
		if s.opensChunk(steps, i) {
			starts = append(starts, step.Start-1)
		}
	}
	sorted := slices.Sorted(slices.Values(starts))
	var next, jumped int32
	for _, start := range starts {
		chunk, _ := slices.BinarySearch(sorted, start)
		next, jumped = int32(chunk+1), jumped+distance(int32(chunk), next)
	}
	var logProbability float64
	for j := int32(1); j < s.words; j++ {
		against := float64(s.chunker.logOdds[j])
		if _, cut := slices.BinarySearch(sorted, j); cut {
			against = -against
		}
		logProbability -= math.Log1p(math.Exp(against))
	}
	config := s.config.Chunks
	s.sentence.AddFeature(config.BoundaryFeature, logProbability)
	s.sentence.AddFeature(config.CountFeature, float64(len(starts)))
	s.sentence.AddFeature(config.DistortionFeature, float64(jumped))
}
