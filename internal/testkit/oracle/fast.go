package oracle

import (
	"testing"

	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/search"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/model"
)

// Rules maps the model in dir until the test ends, for a test that looks inside it.
func Rules(t testing.TB, dir string) (m *rules.Weighted) {
	t.Helper()
	check.OK(t, model.Read(dir, func(config model.Config, weights model.Weights) (err error) {
		m, err = rules.OpenFiles(dir, config, weights)
		return err
	}))
	t.Cleanup(func() { check.OK(t, m.Close()) })
	return m
}

// Parsed returns some words as the real parser leaves them for a search.
func Parsed(m *rules.Weighted, words []string, options search.Options) *rules.Sentence {
	options = check.Must(search.Complete(options, m.Config.Search))
	s := rules.NewSentence(m)
	s.Parse(rules.Input{Words: words}, &options)
	return s
}
