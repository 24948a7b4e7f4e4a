package hrscfg

import (
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/train/extract"
)

// Scores returns the features that stand in the rules, with their initial weights.
func Scores() []feature.Score {
	return []feature.Score{
		{Name: extract.LogPSourceGivenTarget, Initial: 0.07},
		{Name: extract.LogPTargetGivenSource, Initial: -0.17}, // the derivation's probability already holds it
		{Name: extract.LogLexSourceGivenTarget, Initial: 0.05},
		{Name: extract.LogLexTargetGivenSource, Initial: 0.14},
		{Name: LogPDerivation, Initial: 0.24},
		{Name: Swaps, Initial: -0.7},
		{Name: Fallback},
	}
}
