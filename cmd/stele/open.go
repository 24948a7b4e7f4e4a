package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/model"
)

// withModel opens a model for use, and reports weights and features that lack each other.
func withModel(cmd *cobra.Command, dir string, use func(*stele.Model) error) error {
	m, err := stele.Open(dir)
	if err != nil {
		return err
	}
	noteWeights(cmd, m.Weights(), m)
	return errors.Join(use(m), m.Close())
}

// featured is an open model, as far as its features go.
type featured interface {
	Scores() []feature.Score
	UnusedWeights() []string
}

func noteWeights(cmd *cobra.Command, weights model.Weights, m featured) {
	if unused := m.UnusedWeights(); len(unused) > 0 {
		note(cmd, "warning: these weights name no feature of the model: %s", abridged(unused))
	}
	var unweighted []string
	for _, score := range m.Scores() {
		if _, ok := weights[score.Name]; !ok && !score.Optional {
			unweighted = append(unweighted, score.Name)
		}
	}
	if len(unweighted) > 0 {
		note(cmd, "these features have no weight, and so count 0: %s", abridged(unweighted))
	}
}

func abridged(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
