package force

import (
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/train/extract"
)

// frequencyFeatures holds the ids of log P(source|target) and log P(target|source).
type frequencyFeatures struct {
	plain, labeled [2]int32
	hasLabeled     bool // the grammar keeps every labelling
}

func findFrequencyFeatures(find func(name string) (int32, bool)) (f frequencyFeatures, ok bool) {
	both := func(backward, forward string) ([2]int32, bool) {
		first, hasFirst := find(backward)
		second, hasSecond := find(forward)
		return [2]int32{first, second}, hasFirst && hasSecond
	}
	f.labeled, f.hasLabeled = both(extract.LogPLabelledSourceGivenTarget, extract.LogPLabelledTargetGivenSource)
	f.plain, ok = both(extract.LogPSourceGivenTarget, extract.LogPTargetGivenSource)
	return f, ok
}

// valueOf returns a feature's value, which it adds to the rule as 0 if need be.
// The pointer lives until the next call.
func valueOf(r *grammar.Rule, id int32) *float32 {
	for i := range r.Features {
		if r.Features[i].ID == id {
			return &r.Features[i].Value
		}
	}
	r.Features = append(r.Features, grammar.Feature{ID: id})
	return &r.Features[len(r.Features)-1].Value
}
