package score

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// SubstitutionWeights are the weights of soft matching for one part of the labels.
type SubstitutionWeights struct {
	Match    float64      `json:"match"`
	Mismatch float64      `json:"mismatch"`
	Pairs    []PairWeight `json:"pairs"`
}

// PairWeight is the weight of putting one label into a gap of another. Labels
// are spelled as in a Tree, and the gap of a glue rule is empty.
type PairWeight struct {
	Filler string  `json:"filler"`
	Gap    string  `json:"gap"`
	Weight float64 `json:"weight"`
}

// SubstitutionWeights returns the weights for each part of the labels: none
// without labels, and two for double labels.
func (w *Scorer) SubstitutionWeights() []SubstitutionWeights {
	parts := []SubstitutionWeights{}
	for i := range w.substitutions {
		p := &w.substitutions[i]
		pairs := []PairWeight{}
		for name, weight := range w.Weights {
			if inside, ok := p.arguments(name, pairName); ok && weight != 0 {
				filler, gap, _ := strings.Cut(inside, ",")
				pairs = append(pairs, PairWeight{unescapeLabel(filler), unescapeLabel(gap), weight})
			}
		}
		slices.SortFunc(pairs, func(a, b PairWeight) int {
			return cmp.Or(cmp.Compare(a.Gap, b.Gap), cmp.Compare(a.Filler, b.Filler), cmp.Compare(a.Weight, b.Weight))
		})
		parts = append(parts, SubstitutionWeights{w.Weights[matchName+p.suffix], w.Weights[mismatchName+p.suffix], pairs})
	}
	return parts
}

func unescapeLabel(name string) string {
	switch name {
	case glueGapName:
		return ""
	case escapeLabel(glueGapName):
		return glueGapName
	}
	if label, err := url.PathUnescape(name); err == nil {
		return label
	}
	return name
}
