package train

import (
	"maps"

	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/extract"
)

// addScores gives the values that stand in a grammar's rules their initial weights.
func (t *Trained) addScores(scores []feature.Score) {
	for _, score := range scores {
		t.Weights[score.Name] = score.Initial
	}
}

// addInitialWeights gives the other features theirs, once the model is whole. The model's files are in dir.
func (p *pipeline) addInitialWeights(dir string) error {
	m, err := rules.Open(dir, p.Config)
	if err != nil {
		return err
	}
	maps.Copy(p.Weights, m.InitialWeights())
	for name, weight := range p.adjustedWeights() {
		if _, ok := p.Weights[name]; ok {
			p.Weights[name] = weight
		}
	}
	return m.Close()
}

// adjustedWeights returns the initial weights that differ from the features' own because of what else the model has.
func (p *pipeline) adjustedWeights() model.Weights {
	config, weights := &p.Config, model.Weights{}
	if p.Characters == BothSides {
		// A character has few translations, and the rules know them better than the LM does.
		weights[extract.LogPSourceGivenTarget], weights[extract.LogPTargetGivenSource] = 0.17, 0.15
		weights[config.WordPenalty.Feature] = -0.15
	}
	if p.Match == model.Soft {
		// Each substitution that matches earns MATCH, so rules and copies must cost more.
		weights[extract.RuleCount], weights[config.Copy.Feature] = -0.08, -0.15
		weights[config.Glue.Feature], weights[config.WordPenalty.Feature] = 0.05, -0.68
		weights[extract.LogPSourceGivenTarget], weights[extract.LogPTargetGivenSource], weights[extract.LogLexSourceGivenTarget] = 0.07, 0.1, 0.055
	}
	if config.Rescoring.ClassOperations != nil && config.System != model.HRSCFG && p.Characters == "" {
		// The rescoring models act much as more language models, so the rules must weigh more against the first.
		weights[extract.LogPSourceGivenTarget], weights[extract.LogPTargetGivenSource], weights[extract.LogLexSourceGivenTarget] = 0.11, 0.18, 0.08
		weights[extract.RuleSeenOnce], weights[extract.RuleSeenTwice], weights[extract.SourceSeenOnce] = -0.07, -0.06, -0.07
		weights[extract.RuleCount], weights[config.Glue.Feature], weights[config.WordPenalty.Feature] = -0.08, 0.04, -0.6
	}
	return weights
}

func (t *Trained) addLMs(files []string) {
	for _, file := range files {
		t.Config.AddLM(file)
	}
}
