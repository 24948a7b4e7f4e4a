package stele_test

import (
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/oracle"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *stele.Model {
	t.Helper()
	m, err := stele.Open(dir)
	must(t, err)
	t.Cleanup(func() { must(t, m.Close()) })
	return m
}

func translate(t testing.TB, m *stele.Model, line string, options stele.Options) stele.Result {
	t.Helper()
	result, err := m.Translate(t.Context(), line, options)
	must(t, err)
	return result
}

// unpruned turns all pruning off.
func unpruned(options stele.Options) stele.Options {
	options.PopLimit, options.TableLimit = stele.Unlimited, stele.Unlimited
	return options
}

// derivations translates words into the oracle's terms. There are none if there is no parse.
func derivations(t testing.TB, m *stele.Model, words []string, options stele.Options) (found []oracle.Derivation) {
	t.Helper()
	options.Links, options.Tree = true, true
	if result := translate(t, m, strings.Join(words, " "), options); result.Failure == nil {
		for _, h := range result.Hypotheses {
			found = append(found, oracle.Found(h.Tokens, h.Features, h.Score, h.Links, h.Tree))
		}
	}
	return found
}
