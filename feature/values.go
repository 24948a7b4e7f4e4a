package feature

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/model"
)

// Weights are a model's weights, safe for concurrent use.
//
// A search sees them divided by Scale, so its beams are in units of the language
// model's log10 score, and multiplying all weights by a constant changes nothing.
type Weights struct {
	ByName model.Weights
	Scale  float64

	defaults model.Weights // for the names that ByName lacks
}

// NewWeights returns a copy of the weights of a model with the given configuration.
func NewWeights(config *model.Config, weights model.Weights) *Weights {
	// What a beam must allow for is how much a language model can change its mind.
	// A floor keeps beams useful when that model's weight is tiny.
	const floor = 0.1
	var lms, largest float64
	for _, entry := range config.LMs {
		lms += math.Abs(weights[entry.Feature])
	}
	for name, weight := range weights {
		if name != config.Copy.Feature && !isSubstitution(name) && !strings.HasPrefix(name, "Learnt") {
			largest = max(largest, math.Abs(weight))
		}
	}
	w := &Weights{ByName: maps.Clone(weights), Scale: max(lms, floor*largest)}
	if w.Scale == 0 {
		w.Scale = 1
	}
	w.defaults = model.Weights{model.InputProbability: w.Scale / math.Ln10}
	for name, weight := range learntWeights() {
		w.defaults[name] = w.Scale * weight
	}
	return w
}

// Of returns the weight of a feature, if it has one.
func (w *Weights) Of(name string) (float64, bool) {
	weight, ok := w.ByName[name]
	if !ok {
		weight, ok = w.defaults[name]
	}
	return weight, ok
}

// Scaled returns the weight of a feature as a search sees it.
func (w *Weights) Scaled(name string) float32 {
	weight, _ := w.Of(name)
	return float32(weight / w.Scale)
}

// Value is a feature's name and value.
type Value struct {
	Name  string
	Value float64
}

// ID numbers a feature's name within one Values. The ID 0 has the empty name, and never counts.
type ID int32

// Values adds up what features report, for one goroutine. It keeps their
// weighted sum or, between List and Take, each value apart.
type Values struct {
	score   float32
	listing bool
	scaled  []float32 // by ID, as are the rest

	Weights *Weights
	names   grammar.Vocabulary
	weights []float64
	sums    []float64
	present []bool
	touched []ID
}

// NewValues returns an empty Values.
func NewValues(weights *Weights) *Values {
	v := &Values{Weights: weights}
	v.ID("")
	v.scaled[0] = 0
	return v
}

// ID numbers a name for good, so names must come from the model and not from the input.
func (v *Values) ID(name string) ID { return v.known(v.names.Add(name)) }

// IDOfBytes is ID, with no allocation for a known name.
func (v *Values) IDOfBytes(name []byte) ID { return v.known(v.names.AddBytes(name)) }

func (v *Values) known(id int32) ID {
	if int(id) == len(v.weights) {
		weight, _ := v.Weights.Of(v.names.Name(id))
		v.weights, v.scaled = append(v.weights, weight), append(v.scaled, float32(weight/v.Weights.Scale))
		v.sums, v.present = append(v.sums, 0), append(v.present, false)
	}
	return ID(id)
}

// Scaled is Weights.Scaled for an ID.
func (v *Values) Scaled(id ID) float32 { return v.scaled[id] }

// Add adds to the value of a feature.
func (v *Values) Add(name string, value float64) { v.AddID(v.ID(name), value) }

// AddID is a faster Add.
func (v *Values) AddID(id ID, value float64) {
	if v.listing {
		v.list(id, value)
		return
	}
	v.score += v.scaled[id] * float32(value)
}

func (v *Values) list(id ID, value float64) {
	if !v.present[id] {
		v.present[id], v.touched = true, append(v.touched, id)
	}
	v.sums[id] += value
}

// Listing reports whether values are kept apart. If not, a feature may skip those that have no weight.
func (v *Values) Listing() bool { return v.listing }

// Score returns the scaled, weighted sum of the values added since its last call.
func (v *Values) Score() float32 {
	score := v.score
	v.score = 0
	return score
}

// List starts to keep values apart.
func (v *Values) List() { v.listing = true }

// Take returns the values since List that are not 0, by name, and their weighted sum.
func (v *Values) Take() ([]Value, float64) {
	name := func(id ID) string { return v.names.Name(int32(id)) }
	slices.SortFunc(v.touched, func(a, b ID) int { return strings.Compare(name(a), name(b)) })
	values := make([]Value, 0, len(v.touched))
	var score float64
	for _, id := range v.touched {
		if sum := v.sums[id]; sum != 0 && id != 0 {
			values = append(values, Value{name(id), sum})
			score += v.weights[id] * sum
		}
		v.sums[id], v.present[id] = 0, false
	}
	v.touched, v.listing = v.touched[:0], false
	return values, score
}
