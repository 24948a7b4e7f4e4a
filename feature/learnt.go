package feature

import "github.com/stele-mt/stele/model"

// The features of what a model has learnt since it was trained. They exist only where that applies.
const (
	LearntExact    = "LearntExact"    // sentences that were learnt whole, and so not searched
	LearntRules    = "LearntRules"    // rules from learnt pairs
	LearntSource   = "LearntSource"   // their source words
	LearntTarget   = "LearntTarget"   // their target words
	LearntNew      = "LearntNew"      // those that the language model lacks, less those with no link
	LearntWhole    = "LearntWhole"    // the rules that are a whole pair, such as a term
	LearntShare    = "LearntShare"    // log10 of how often the latest pairs translate a rule's source so
	LearntAge      = "LearntAge"      // for each source word, log10 of the number of pairs since its rule was seen
	LearntUnlinked = "LearntUnlinked" // its source words with no link
	LearntInserted = "LearntInserted" // its target words with no link
	LearntCache    = "LearntCache"    // see Cache
)

// learntWeights are multiples of Weights.Scale, and hold unless the model's weights
// name the feature. So they fit any model, before and after tuning.
func learntWeights() model.Weights {
	return model.Weights{
		LearntExact: 0, LearntRules: -3.6, LearntSource: 2.2, LearntTarget: 0.4, LearntNew: 2, LearntShare: 3,
		LearntAge: -0.8, LearntUnlinked: -2.5, LearntInserted: -0.4, LearntCache: 0.9, LearntWhole: 6,
	}
}

// Learnt declares those features. They have no initial weights, so that training stores none.
func Learnt() (scores Declared) {
	for _, name := range learntWeights().Names() {
		scores = append(scores, Score{Name: name, Optional: true})
	}
	return scores
}
