package decode

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/stele-mt/stele/feature"
)

// Hypothesis is one translation.
type Hypothesis struct {
	Text string `json:"text"`
	// Tokens are the output tokens, joined by spaces. They differ from Text only
	// for a model that takes raw text.
	Tokens string `json:"tokens"`
	// Score is the sum of the Features times their weights.
	Score    float64  `json:"score"`
	Features Features `json:"features"`
	// Links and Tree count in tokens.
	Links []feature.Link `json:"links,omitzero"`
	Tree  *Tree          `json:"tree,omitempty"`
}

// Features lists the features that are not 0, by name. In JSON it is an object.
type Features []feature.Value

// MarshalJSON implements json.Marshaler.
func (f Features) MarshalJSON() ([]byte, error) {
	values := make(map[string]float64, len(f))
	for _, feature := range f {
		values[feature.Name] = feature.Value
	}
	return json.Marshal(values)
}

// SortByScore orders hypotheses by their scores as printed, which are more exact than a search's.
func SortByScore(hypotheses []Hypothesis) {
	slices.SortStableFunc(hypotheses, func(a, b Hypothesis) int { return cmp.Compare(b.Score, a.Score) })
}
