package feature

// The features of what a model has learnt since it was trained. They exist only where that applies.
const (
	LearntExact    = "LearntExact"    // sentences that were learnt whole, and so not searched
	LearntRules    = "LearntRules"    // rules from learnt pairs
	LearntSource   = "LearntSource"   // their source words
	LearntTarget   = "LearntTarget"   // their target words
	LearntNew      = "LearntNew"      // those that the language model lacks, less those with no link
	LearntShare    = "LearntShare"    // log10 of how often the latest pairs translate a rule's source so
	LearntAge      = "LearntAge"      // log10 of the number of pairs since a rule was seen
	LearntDoubt    = "LearntDoubt"    // how unsure the aligner was of its links
	LearntUnlinked = "LearntUnlinked" // its source words with no link
	LearntInserted = "LearntInserted" // its target words with no link
	LearntCache    = "LearntCache"    // see Cache
)

// Learnt declares those features. Their initial weights are multiples of Weights.Scale, and
// hold unless the model's weights name them. So they fit any model, before and after tuning.
func Learnt() Declared {
	scores := Declared{
		{Name: LearntExact},
		{Name: LearntRules, Initial: -2.3},
		{Name: LearntSource, Initial: 1},
		{Name: LearntTarget, Initial: 0.5},
		{Name: LearntNew, Initial: 2},
		{Name: LearntShare, Initial: 2},
		{Name: LearntAge, Initial: -0.2},
		{Name: LearntDoubt, Initial: -0.5},
		{Name: LearntUnlinked, Initial: -1.5},
		{Name: LearntInserted, Initial: -0.5},
		{Name: LearntCache, Initial: 0.5},
	}
	for i := range scores {
		scores[i].Optional = true
	}
	return scores
}
