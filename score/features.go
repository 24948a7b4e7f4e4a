package score

import (
	"slices"
	"strings"

	"github.com/stele-mt/stele/grammar"
)

// Feature is a named value.
type Feature struct {
	Name  string
	Value float64
}

// featureSums adds up the features of one derivation at a time. It numbers the
// names that it meets, which are the model's and so are bounded.
type featureSums struct {
	names   grammar.Vocabulary
	weights []float64
	values  []float64
	present []bool
	touched []int32
}

func (s *Sentence) featureID(name []byte) int32 {
	sums := &s.sums
	id := sums.names.AddBytes(name)
	if int(id) == len(sums.weights) {
		weight, _ := s.WeightOf(sums.names.Name(id))
		sums.weights = append(sums.weights, weight)
		sums.values, sums.present = append(sums.values, 0), append(sums.present, false)
	}
	return id
}

func (f *featureSums) add(id int32, value float64) {
	if !f.present[id] {
		f.present[id], f.touched = true, append(f.touched, id)
	}
	f.values[id] += value
}

// addSpelled adds to the feature whose name was just built in s.spelling.
func (s *Sentence) addSpelled(name []byte, value float64) {
	s.spelling = name
	s.sums.add(s.featureID(name), value)
}

func (s *Sentence) addNamed(name string, value float64) {
	if name != "" {
		s.addSpelled(append(s.spelling[:0], name...), value)
	}
}

// take returns the features that are not 0, by name, with their weighted sum, and starts afresh.
func (f *featureSums) take() ([]Feature, float64) {
	slices.SortFunc(f.touched, func(a, b int32) int { return strings.Compare(f.names.Name(a), f.names.Name(b)) })
	features := make([]Feature, 0, len(f.touched))
	var score float64
	for _, id := range f.touched {
		if value := f.values[id]; value != 0 {
			features = append(features, Feature{f.names.Name(id), value})
			score += f.weights[id] * value
		}
		f.values[id], f.present[id] = 0, false
	}
	f.touched = f.touched[:0]
	return features, score
}
