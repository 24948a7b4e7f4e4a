package phrase_test

import (
	"io"
	"math"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/boundary"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/model"
)

func open(t testing.TB, dir string) *stele.Model {
	t.Helper()
	m, err := stele.Open(dir)
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, m.Close()) })
	return m
}

func translate(t testing.TB, m *stele.Model, words []string, options stele.Options) []stele.Hypothesis {
	t.Helper()
	result, err := m.Translate(t.Context(), strings.Join(words, " "), options)
	check.OK(t, err)
	check.OK(t, result.Failure)
	return result.Hypotheses
}

func derivations(t testing.TB, m *stele.Model, words []string, options stele.Options) (found []oracle.Derivation) {
	t.Helper()
	options.Links = true
	for _, h := range translate(t, m, words, options) {
		found = append(found, oracle.Found(h.Tokens, h.Features, h.Score, h.Links, nil))
	}
	return found
}

// cutOdds gives the log odds that a chunk starts at a word, whatever is around it.
type cutOdds map[string]float32

const otherCutOdds = -1

func (c cutOdds) probabilities(words []string) (cut []float64) {
	for _, word := range words {
		cut = append(cut, 1/(1+math.Exp(-otherCutOdds-float64(c[word]))))
	}
	return cut
}

// addChunks turns the phrase system of slow, compiled in dir, into a chunk system.
func addChunks(t testing.TB, slow *oracle.Model, dir string, odds cutOdds, maxWords int) {
	t.Helper()
	var weights []boundary.Weight
	for word, value := range odds {
		const wordAfter = 1
		weights = append(weights, boundary.Weight{Context: boundary.ContextsAt([]boundary.Word{{}, boundary.Describe(word)}, 1)[wordAfter], Value: value})
	}
	check.OK(t, model.Read(dir, func(config model.Config, _ model.Weights) error {
		draft, err := model.Begin(dir)
		check.OK(t, err)
		defer draft.Discard()
		file, err := draft.Add("chunks", func(w io.Writer) error { return boundary.Write(w, otherCutOdds, weights) })
		check.OK(t, err)
		config.AddChunks(file)
		config.Phrases.Chunks.MaxWords, slow.Config.Phrases = maxWords, config.Phrases
		return compile.Commit(t.Context(), draft, config, slow.Weights, 1)
	}))
}
