package stele_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/model"
)

// generated compiles count rules over the words 0 to 1999. fill changes the rule "0 -> 0 0" into each.
func generated(t *testing.T, count int, fill func(i int, rule *grammar.Rule)) *stele.Model {
	draft, err := model.Begin(t.TempDir())
	check.OK(t, err)
	defer draft.Discard()
	file, err := compile.AddSorted(t.Context(), draft, compile.Options{}, func(add func(*grammar.Rule) error) (*grammar.Names, error) {
		names := grammar.NewNames()
		for word := range 2000 {
			names.Source.Add(fmt.Sprint(word))
			names.Target.Add(fmt.Sprint(word))
		}
		rule := grammar.Rule{LHS: grammar.X, Source: []grammar.Symbol{0}, Target: []grammar.Symbol{0, 0}, Features: []grammar.Feature{{ID: names.Features.Add("F")}}}
		for i := range count {
			fill(i, &rule)
			if err := add(&rule); err != nil {
				return nil, err
			}
		}
		return names, nil
	})
	check.OK(t, err)
	config := model.NewConfig()
	config.Grammars = []model.Grammar{{File: file}}
	check.OK(t, compile.Commit(t.Context(), draft, config, model.Weights{"F": 1}, 0))
	return open(t, draft.Dir)
}

func TestMillionsOfRulesOnOneSourceSide(t *testing.T) {
	const count, best = 2_000_000, 1_234_567
	m := generated(t, count, func(i int, rule *grammar.Rule) {
		rule.Target[0], rule.Target[1] = grammar.Symbol(i/1000), grammar.Symbol(i%1000)
		rule.Features[0].Value = -float32((i - best + count) % count)
	})
	for _, limit := range []int{0, stele.Unlimited} {
		if got := translate(t, m, "0", stele.Options{NBest: 2, TableLimit: limit}); got.Text() != "1234 567" || got.Hypotheses[1].Text != "1234 568" {
			t.Errorf("table limit %d: got %+v", limit, got)
		}
	}
}

func TestGrammarPast4GiB(t *testing.T) {
	if os.Getenv("STELE_LARGE") == "" {
		t.Skip("STELE_LARGE is not set; the test writes 8 GB")
	}
	const count = 2000
	// Links are the cheapest way to make a rule large: each takes 11 bits.
	ballast := slices.Repeat([]grammar.Link{{Target: 1}}, 1_600_000)
	m := generated(t, count, func(i int, rule *grammar.Rule) {
		word := grammar.Symbol(i)
		if rule.Source[0], rule.Target, rule.Links = word, slices.Repeat([]grammar.Symbol{word}, grammar.MaxSymbols), ballast; i == count-1 {
			rule.Target, rule.Links = []grammar.Symbol{7, 8}, nil
		}
	})
	if size, got := oracle.Rules(t, m.Dir()).Grammars[0].Size(), translate(t, m, "1999", stele.Options{}); size <= 1<<32 || got.Text() != "7 8" {
		t.Errorf("a grammar of %d bytes gives %+v", size, got)
	}
}
