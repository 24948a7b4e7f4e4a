package stele_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/model"
)

func softAndSparse(c *model.Config) { c.Search.Match, c.Search.SparseLabels = model.Soft, true }

func TestSubstitutionFeatures(t *testing.T) {
	m := textModel{config: softAndSparse, weights: model.Weights{"PassThrough": -1}, rules: []string{`
[S] ||| [NP,1] de [VP,2] ||| [VP,2] [NP,1]
[NP] ||| a ||| A
[S] ||| b ||| B`}}.open(t)
	glue := map[string]float64{"subst(S,GLUE)": 1, "sparse(GOAL;GLUE;monotone;S)": 1, "sparse(GOAL;GOAL;monotone;GOAL)": 1}
	for line, want := range map[string]map[string]float64{
		"a de b": {"MATCH": 1, "NOMATCH": 1, "subst(NP,NP)": 1, "subst(S,VP)": 1, "sparse(S;NP,VP;inverted;NP,S)": 1},
		"a de z": {"MATCH": 1, "PassThrough": 1, "subst(NP,NP)": 1, "subst(OOV,VP)": 1, "sparse(S;NP,VP;inverted;NP,OOV)": 1},
	} {
		maps.Copy(want, glue)
		got := derivations(t, m, strings.Fields(line), stele.Options{})[0].Features
		if delete(got, "WordPenalty"); !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", line, got, want)
		}
	}
}

// Labels with punctuation, or spelled as the reserved ones, need features of their own whose weights the search sees.
func TestAwkwardLabelsHaveTheirOwnFeatures(t *testing.T) {
	for label, spelling := range map[string]string{"NP+,": "NP+%2C", "(;)": "%28%3B%29", "a=b": "a%3Db", "OOV": "OOV'", "GLUE": "GLUE'"} {
		name := "subst(" + spelling + ",NP)"
		m := textModel{config: softAndSparse, weights: model.Weights{name: 5, "F": 1, "PassThrough": -9}, rules: []string{
			"[S] ||| de [NP,1] ||| [1]\n[NP] ||| a ||| plain ||| F=1\n[" + label + "] ||| a ||| awkward"}}.open(t)
		if best := translate(t, m, "de a", stele.Options{}).Hypotheses[0]; best.Text != "awkward" || featureOf(best, name) != 1 {
			t.Errorf("%s: got %+v", label, best)
		}
	}
}

func TestALargeSubstitutionWeightWidensTheBeams(t *testing.T) {
	rules := "[S] ||| de [NP,1] ||| [1]\n[NP] ||| a ||| plain ||| F=1\n[VP] ||| a ||| unlikely"
	for i := range 300 { // so many that the search uses beams
		rules += fmt.Sprintf("\n[NP] ||| z ||| z%d", i)
	}
	for feature, weight := range map[string]float64{"subst(VP,NP)": 2, "subst(NP,NP)": -2, "NOMATCH": 2} {
		m := textModel{config: softAndSparse, weights: model.Weights{feature: weight, "F": 1, "PassThrough": -9}, rules: []string{rules}}.open(t)
		if got := translate(t, m, "de a z", stele.Options{TableLimit: stele.Unlimited}).Hypotheses[0].Text; !strings.HasPrefix(got, "unlikely") {
			t.Errorf("%s: got %q", feature, got)
		}
	}
}

// Cube pruning starts most of a large side's cubes late, and must start each just once.
func TestStrictMatchingReachesEveryTupleOfLabels(t *testing.T) {
	const labels, fillable = 9, 5
	for _, gaps := range []int{2, 3} {
		random := rand.New(rand.NewPCG(uint64(gaps), 0))
		var rules, want []string
		for label := range fillable {
			rules = append(rules, fmt.Sprintf("[L%d] ||| a ||| a%[1]d ||| F=%v", label, random.Float32()))
		}
		for tuple := range int(math.Pow(labels, float64(gaps))) {
			source, target, text, fits := "", "", fmt.Sprint("rule", tuple), true
			for k, rest := 1, tuple; k <= gaps; k, rest = k+1, rest/labels {
				source += fmt.Sprintf(" de [L%d,%d]", rest%labels, k)
				target += fmt.Sprintf(" [%d]", k)
				text += fmt.Sprint(" a", rest%labels)
				fits = fits && rest%labels < fillable
			}
			rules = append(rules, fmt.Sprintf("[S] |||%s ||| rule%d%s ||| F=%v", source, tuple, target, random.Float32()))
			if fits {
				want = append(want, text)
			}
		}
		slices.Sort(want)
		m := textModel{weights: model.Weights{"F": 1, "PassThrough": -99}, rules: []string{strings.Join(rules, "\n")}}.open(t)
		var got []string
		for _, h := range translate(t, m, strings.Repeat("de a ", gaps), stele.Options{Search: stele.Cube, NBest: 1000, AllDerivations: true}).Hypotheses {
			if strings.HasPrefix(h.Text, "rule") {
				got = append(got, h.Text)
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%d gaps: got %q, want %q", gaps, got, want)
		}
	}
}

func TestExploringLabelingsSplitsCubesByGapLabels(t *testing.T) {
	m := textModel{rules: []string{"[S] ||| a [NP,1] ||| A [1]\n[VP] ||| a [NP,1] ||| B [1]\n[S] ||| a [N,1] ||| C [1]"}}.open(t)
	for explore, want := range map[bool]int{false: 1, true: 2} {
		sentence := oracle.Parsed(oracle.Rules(t, m.Dir()), []string{"a", "b"}, stele.Options{Match: model.Soft, ExploreLabelings: explore})
		cubes := 0
		for _, match := range sentence.Chart.Matches {
			if sentence.Chart.Sides[match.Side].Table == 0 {
				cubes += len(sentence.Heads(match.Side))
			}
		}
		if cubes != want {
			t.Errorf("exploring %v: %d cubes, want %d", explore, cubes, want)
		}
	}
}

func TestShuffleDecidesTiesRepeatably(t *testing.T) {
	m := textModel{weights: model.Weights{"PassThrough": -1, "Glue": -1}, rules: []string{
		"[X] ||| a ||| A\n[X] ||| b ||| B\n[X] ||| a [X,1] ||| left [1]\n[X] ||| [X,1] b ||| [1] right"}}.open(t)
	seen := map[string]bool{}
	for seed := range uint64(20) {
		options := stele.Options{Search: stele.Cube, PopLimit: 1, Shuffle: true, Seed: seed}
		first, second := translate(t, m, "a b", options), translate(t, m, "a b", options)
		if seen[first.Text()] = true; first.Text() != second.Text() || first.Hypotheses[0].Score != 0 {
			t.Errorf("seed %d: got %+v, then %+v", seed, first, second)
		}
	}
	if !maps.Equal(seen, map[string]bool{"left B": true, "A right": true}) {
		t.Errorf("20 seeds gave %v", seen)
	}
}

// The example of Venugopal et al. (2009): t = {S 0.35, SBAR 0.02} and phi = 0.9. An item keeps
// its two likeliest labels, so VP is given a slight lead over NP.
func TestPreferenceExample(t *testing.T) {
	word := func(w string) oracle.Token { return oracle.Token{Word: w} }
	rule := func(source string, labelings ...oracle.Labeling) *oracle.Rule {
		r := &oracle.Rule{LHS: "X", Source: []oracle.Token{word(source)}, Labelings: labelings}
		if len(labelings[0].Gaps) > 0 {
			r.Source, r.Gaps = append(r.Source, oracle.Token{Gap: 1}), []string{"X"}
		}
		r.Target = r.Source
		return r
	}
	seen := func(probability float64, lhs string, gaps ...string) oracle.Labeling {
		return oracle.Labeling{LHS: lhs, Gaps: gaps, Probability: probability}
	}
	slow := oracle.Model{Config: model.NewConfig(), Weights: model.Weights{"PassThrough": -10}, Grammars: []oracle.Grammar{{Rules: []*oracle.Rule{
		rule("r", seen(0.4, "S", "VB"), seen(0.3, "S", "VP"), seen(0.2, "SBAR", "VP"), seen(0.1, "FRAG", "AUX")),
		rule("verb", seen(0.8, "VB"), seen(0.100001, "VP"), seen(0.099999, "NP")),
		rule("noun", seen(1, "NN")),
		rule("wantsS", seen(1, "X", "S")),
	}}}}
	m := open(t, slow.Compile(t))
	for line, want := range map[string][2]float64{
		"r verb":        {math.Log(0.9), 0},
		"wantsS r verb": {math.Log(0.9) + math.Log(0.35/0.37), 0},
		"r noun":        {0, 1},
		"wantsS r noun": {math.Log(0.7), 1}, // a mismatch resets to the rule's own distribution
	} {
		best := translate(t, m, line, stele.Options{Match: model.Preference}).Hypotheses[0]
		if !oracle.Near(featureOf(best, "Preference"), want[0]) || featureOf(best, "PreferenceMismatch") != want[1] {
			t.Errorf("%s: got %v, want %v", line, best.Features, want)
		}
	}
}
