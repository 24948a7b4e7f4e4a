package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stele-mt/stele"
)

// withModel opens a model for use, and reports weights and features that lack each other.
func withModel(cmd *cobra.Command, dir string, use func(*stele.Model) error) error {
	m, err := stele.Open(dir)
	if err != nil {
		return err
	}
	noteWeights(cmd, m)
	return errors.Join(use(m), m.Close())
}

func noteWeights(cmd *cobra.Command, m *stele.Model) {
	scorer := m.Scorer()
	if unused := scorer.UnusedWeights(); len(unused) > 0 {
		note(cmd, "warning: these weights name no feature of the model: %s", abridged(unused))
	}
	unweighted := slices.DeleteFunc(scorer.FeatureNames(), func(name string) bool {
		_, ok := scorer.Weights[name]
		return ok
	})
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
