package train

import (
	"strings"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/extract"
	"github.com/stele-mt/stele/train/label"
)

// The initial weights of the language models, which share the first. Like those
// below, they are near what tuning finds, so a corpus too small to tune on
// still gives a usable model.
const (
	lmWeight        = 0.3
	lmUnknownWeight = -0.02
)

// initialWeights returns the weights of all features but the language models'.
func (j *Job) initialWeights(options extract.Options) model.Weights {
	config := model.NewConfig()
	weights := model.Weights{
		config.WordPenalty.Feature:      -0.6,
		config.Glue.Feature:             0.08,
		config.Copy.Feature:             -0.05,
		extract.LogPSourceGivenTarget:   0.08,
		extract.LogPTargetGivenSource:   0.12,
		extract.LogLexSourceGivenTarget: 0.06,
		extract.LogLexTargetGivenSource: 0.02,
		extract.RuleCount:               -0.02,
	}
	if j.Characters == BothSides {
		// A character has few translations, and the rules know them better than the LM does.
		weights[extract.LogPSourceGivenTarget], weights[extract.LogPTargetGivenSource] = 0.17, 0.15
		weights[config.WordPenalty.Feature] = -0.15
	} else if options.MaxGaps == 0 {
		// Without glue, which a chart's longer rules avoid, more of the length falls to the word penalty.
		weights[config.WordPenalty.Feature] = -0.7
	}
	if options.Indicators {
		weights[extract.RuleSeenOnce], weights[extract.RuleSeenTwice], weights[extract.SourceSeenOnce] = 0, 0, 0
	}
	if options.Indicators && options.MaxGaps > 0 {
		weights[extract.OneGap], weights[extract.TwoGaps] = 0, 0
	}
	switch {
	case j.Labels == label.None:
	case options.Mode == extract.Strict:
		weights[extract.LogPLabelledSourceGivenTarget], weights[extract.LogPLabelledTargetGivenSource] = 0.01, 0.02
	case j.Match == model.Preference:
		weights[feature.PreferenceName], weights[feature.PreferenceMismatchName] = 0.01, -0.03
	case j.Match == model.Soft:
		// Each substitution that matches earns MATCH, so rules and copies must cost more.
		weights[extract.RuleCount], weights[config.Copy.Feature] = -0.08, -0.15
		weights[config.Glue.Feature], weights[config.WordPenalty.Feature] = 0.05, -0.68
		weights[extract.LogPSourceGivenTarget], weights[extract.LogPTargetGivenSource], weights[extract.LogLexSourceGivenTarget] = 0.07, 0.1, 0.055
		parts := []string{""}
		if strings.Contains(j.Labels, "+") {
			parts = []string{"1", "2"}
		}
		for _, part := range parts {
			weights["MATCH"+part], weights["NOMATCH"+part] = 0.07/float64(len(parts)), -0.025/float64(len(parts))
		}
	}
	return weights
}

// addLMs adds language models to the model, with their initial weights.
func (t *Trained) addLMs(files []string) {
	for _, file := range files {
		t.Config.AddLM(file)
		entry := t.Config.LMs[len(t.Config.LMs)-1]
		t.Weights[entry.Feature], t.Weights[entry.UnknownFeature] = lmWeight/float64(len(files)), lmUnknownWeight
	}
}
