package hrscfg

import (
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/train/extract"
)

// Scores returns the features that stand in the rules, with their initial
// weights. Indicators is the option of that name for Grammar.Phrases.
func Scores(indicators bool) []feature.Score {
	scores := []feature.Score{
		{Name: extract.LogPSourceGivenTarget, Initial: 0.11},
		{Name: extract.LogPTargetGivenSource, Initial: -0.1}, // the derivation's probability already holds it
		{Name: extract.LogLexSourceGivenTarget, Initial: 0.1},
		{Name: extract.LogLexTargetGivenSource, Initial: 0.11},
		// Each emission costs the log of the number of all phrase pairs. Only this weight can offset that.
		{Name: extract.RuleCount, Initial: 0.18},
		{Name: LogPDerivation, Initial: 0.16},
		{Name: Swaps, Initial: -0.62},
		{Name: Fallback},
	}
	if indicators {
		scores = append(scores,
			feature.Score{Name: extract.RuleSeenOnce, Initial: -0.15},
			feature.Score{Name: extract.RuleSeenTwice, Initial: -0.03},
			feature.Score{Name: extract.SourceSeenOnce, Initial: -0.25})
	}
	return scores
}
