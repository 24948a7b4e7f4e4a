package stele_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/model"
)

func withFeatures(t *testing.T, m *stele.Model, features ...feature.Feature) *stele.Model {
	t.Helper()
	added, err := m.WithFeatures(features...)
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, added.Close()) })
	return added
}

func TestAddedFeaturesAgreeWithBruteForce(t *testing.T) {
	for _, name := range []string{"no LM", "hiero", "own glue", "strict unary", "soft sparse", "preference"} {
		for seed := range *seeds / 2 {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				slow, sentences := oracle.Random(seed, shapes()[name])
				fast := open(t, slow.Compile(t))
				searched, rescored := withFeatures(t, fast, oracle.Probes(false)...), withFeatures(t, fast, oracle.Probes(true)...)
				for _, words := range sentences {
					plain, _ := slow.Translate(words, cmp.Or(shapes()[name].Match, model.Strict))
					all := oracle.WithProbes(plain, words, false)
					for _, n := range []int{1, 7} {
						check.OK(t, oracle.CheckBest(derivations(t, searched, words, unpruned(stele.Options{NBest: n})), all, n, true))
					}
					all = oracle.WithProbes(plain, words, true)
					check.OK(t, oracle.CheckSound(derivations(t, rescored, words, stele.Options{NBest: 3}), all))
					if len(all) <= 100 { // so that rescoring sees them all
						check.OK(t, oracle.CheckBest(derivations(t, rescored, words, unpruned(stele.Options{NBest: 2, AllDerivations: true})), all, 2, false))
					}
				}
			})
		}
	}
}

// favourite is a local feature that counts one word.
type favourite struct{ word string }

func (favourite) Scores() []feature.Score { return []feature.Score{{Name: "Favourite", Initial: 50}} }

func (f favourite) ScoreRule(r *feature.Rule, v *feature.Values) {
	if r.Word(r.Target()[len(r.Target())-1]) == f.word {
		v.Add("Favourite", 1)
	}
}

func TestALocalFeatureLiftsARuleFromOutsideTheBeam(t *testing.T) {
	var rules strings.Builder
	for i := range 300 {
		fmt.Fprintf(&rules, "[X] ||| a ||| w%d ||| F=%[1]d\n", i)
	}
	m := textModel{weights: model.Weights{"F": -1}, rules: []string{rules.String()}}.open(t)
	options := stele.Options{TableLimit: stele.Unlimited}
	if got := translate(t, withFeatures(t, m, favourite{"w40"}), "a", options); got.Text() != "w40" {
		t.Errorf("got %+v", got)
	}
	_, err := m.WithFeatures(feature.Declared{{Name: "Idle"}})
	check.Fails(t, err, "not local, stateful or a rescorer")
}

func TestLabelsSpelledLikeReservedOnesAreOrdinary(t *testing.T) {
	for _, label := range []string{"OOV", "GOAL", "GLUE"} {
		m := textModel{
			weights: model.Weights{"F": 1}, rules: []string{"[S] ||| [NP,1] sleeps ||| dort [NP,1] ||| F=1\n[S] ||| sleeps ||| dort"},
			config: func(c *model.Config) { c.Copy.Label = label },
		}.open(t)
		best := translate(t, m, "zork sleeps", stele.Options{Tree: true}).Hypotheses[0]
		if best.Text != "zork dort" || best.Tree.Children[0].Children[0].Label != label {
			t.Errorf("%s: got %+v", label, best)
		}
	}
}

func TestASegmentsGrammarMayHaveLabelsAndUnaryRules(t *testing.T) {
	path := testdir.Write(t, "g", "[X] ||| [Y,1] ||| up [1] ||| F=1\n[Y] ||| w ||| W\n[Z] ||| w ||| Z ||| F=0.5")
	for match, want := range map[model.Match]string{model.Strict: "A up W", model.Soft: "up A up Z"} {
		m := textModel{weights: model.Weights{"F": 1}, rules: []string{"[X] ||| a [X,1] ||| A [1] ||| F=1"}}.open(t)
		options := stele.Options{Match: match, Input: stele.Input{GrammarFiles: true}}
		if got := translate(t, m, `<seg grammar="`+path+`">a w</seg>`, options); got.Text() != want {
			t.Errorf("%s: got %+v, want %s", match, got, want)
		}
		if got := translate(t, m, "a w", options); got.Text() != "A w" {
			t.Errorf("%s: the next line gives %+v", match, got)
		}
	}
}
