package model

import (
	"errors"
	"fmt"
	"slices"
)

// OperationScores is the number of scores that an OperationModel can have.
const OperationScores = 5

// OperationModel is an operation sequence model that comes from Moses.
type OperationModel struct {
	// File is an n-gram model over operations.
	File string `toml:"file"`
	// Features names its log10 probability and then, optionally, its four counts: the width
	// of gaps, the gaps made, the open gaps, and the source words that have no translation.
	Features []string `toml:"features"`
	// SourceFactor and TargetFactor are what its operations spell, in a model with Factors.
	SourceFactor int `toml:"source_factor,omitempty"`
	TargetFactor int `toml:"target_factor,omitempty"`
}

// OperationModels returns those of a phrase-based model, or none.
func (c *Config) OperationModels() []OperationModel {
	if c.Phrases == nil {
		return nil
	}
	return c.Phrases.Operations
}

func (c *Config) validateOperations() error {
	inputs := 1
	if c.Factors != nil {
		inputs = c.Factors.Input
	}
	for _, m := range c.OperationModels() {
		lacksTarget := func(g Grammar) bool { return !slices.Contains(g.TargetFactors.List(), m.TargetFactor) }
		switch {
		case len(m.Features) != 1 && len(m.Features) != OperationScores:
			return fmt.Errorf("an operation sequence model has 1 or %d features", OperationScores)
		case m.SourceFactor < 0 || m.SourceFactor >= inputs:
			return errors.New("an operation sequence model reads a factor that the input lacks")
		case slices.ContainsFunc(c.Grammars, lacksTarget):
			return errors.New("an operation sequence model reads a factor that a table does not write; " + noGeneration)
		}
	}
	return nil
}
