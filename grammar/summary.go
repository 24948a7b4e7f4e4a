package grammar

import "slices"

// Summary describes a compiled grammar.
type Summary struct {
	Rules       int64 `json:"rules"`
	Sides       int64 `json:"sides"` // distinct unlabelled source sides
	GoalRules   int64 `json:"goal_rules"`
	MaxGaps     int   `json:"max_gaps"`
	MaxSource   int   `json:"max_source"` // symbols
	Labeled     bool  `json:"labeled"`    // some label is neither X nor Goal
	Preferences bool  `json:"preferences"`
	// UnaryLabels are the left-hand sides of rules whose source is one gap.
	UnaryLabels []Label `json:"unary_labels"`
	// Ranges holds the lowest and highest value of each dense feature, 0 included.
	Ranges [][2]float32 `json:"ranges"`
}

func (s *Summary) add(r *Rule) {
	s.Rules++
	s.MaxGaps, s.MaxSource = max(s.MaxGaps, len(r.Gaps)), max(s.MaxSource, len(r.Source))
	s.Labeled = s.Labeled || r.LHS > X || slices.ContainsFunc(r.Gaps, func(l Label) bool { return l > X })
	s.Preferences = s.Preferences || len(r.Labelings) > 0
	if r.LHS == Goal {
		s.GoalRules++
	}
	if len(r.Source) == 1 && len(r.Gaps) == 1 {
		if at, found := slices.BinarySearch(s.UnaryLabels, r.LHS); !found {
			s.UnaryLabels = slices.Insert(s.UnaryLabels, at, r.LHS)
		}
	}
	for _, f := range r.Features {
		if f.ID < DenseFeatures {
			if bounds := &s.Ranges[f.ID]; f.Value < bounds[0] {
				bounds[0] = f.Value
			} else if f.Value > bounds[1] {
				bounds[1] = f.Value
			}
		}
	}
}
