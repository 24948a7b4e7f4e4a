package stele_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/compat"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

func prunedSearches() []stele.Options {
	return []stele.Options{{}, {NBest: 20}, {PopLimit: 10, TableLimit: 3}, {Search: stele.Cube, PopLimit: 20, NBest: 5, Shuffle: true}}
}

func sameOutput(t *testing.T, got, want *stele.Model, input []string) {
	t.Helper()
	for _, options := range prunedSearches() {
		if a, b := mustList(t, got, input, options), mustList(t, want, input, options); a != b {
			t.Errorf("%+v: got\n%.2000s\nwant\n%.2000s", options, a, b)
		}
	}
}

func TestOutputDependsOnNeitherThreadsNorEarlierSentences(t *testing.T) {
	dir, _, input := smallModel(t)
	for _, options := range prunedSearches() {
		var want []byte
		for id, line := range input {
			options.Links, options.Tree = true, true
			result := translate(t, open(t, dir), line, options)
			result.ID = id
			want = compat.AppendNBest(want, &result)
		}
		m := open(t, dir)
		for _, threads := range []int{1, 2, 7} {
			if got, err := listing(t, m, input, options, threads); err != nil || got != string(want) {
				t.Errorf("%+v on %d threads differs: %v", options, threads, err)
			}
		}
	}
}

func TestStoredAndComputedRankingsAgree(t *testing.T) {
	compare := func(dir string, input []string) {
		stored := open(t, dir)
		bare := t.TempDir()
		check.OK(t, os.CopyFS(bare, os.DirFS(dir)))
		rankings, _ := filepath.Glob(filepath.Join(bare, "ranking-*"))
		for _, path := range rankings {
			check.OK(t, os.Remove(path))
		}
		computed := open(t, bare)
		if !stored.IsRanked() || computed.IsRanked() {
			t.Fatal("exactly one of the models must have a stored ranking")
		}
		sameOutput(t, computed, stored, input)
	}
	dir, _, input := smallModel(t)
	compare(dir, input)
	slow, sentences := oracle.Random(1, oracle.Shape{Orders: []int{3}, Labels: []string{"NP", "VP"}, ExtraGrammars: 1})
	compare(slow.Compile(t), lines(sentences))
}

func lines(sentences [][]string) (joined []string) {
	for _, words := range sentences {
		joined = append(joined, strings.Join(words, " "))
	}
	return joined
}

func TestEditedWeightsLeaveNoStaleRanking(t *testing.T) {
	dir, files, input := smallModel(t)
	weights, err := model.ReadWeights(files.Weights)
	check.OK(t, err)
	before := mustList(t, open(t, dir), input, stele.Options{})
	weights["Direct"] = 1
	check.OK(t, os.WriteFile(filepath.Join(dir, model.WeightsFile), weights.Text(), 0o600))
	edited := open(t, dir)
	check.OK(t, compile.Reweigh(t.Context(), dir, nil, 0))
	ranked := open(t, dir)
	if edited.IsRanked() || !ranked.IsRanked() || mustList(t, edited, input, stele.Options{}) == before {
		t.Error("the edit must count at once, and be ranked only when asked")
	}
	sameOutput(t, edited, ranked, input)
}

func TestOrderOfRulesDoesNotMatter(t *testing.T) {
	_, files, input := smallModel(t)
	rules, err := textio.ReadLines(files.Rules)
	check.OK(t, err)
	// With one feature weighted and no decimals, most rules tie, even some that read the same.
	decimals := regexp.MustCompile(`\.\d+`)
	for i := range rules {
		rules[i] = decimals.ReplaceAllString(rules[i], "")
	}
	files.Weights = testdir.Write(t, "weights", "Direct -1\nPassThrough -1")
	var models []*stele.Model
	for _, options := range []compile.Options{{Threads: 1}, {Threads: 3, Memory: 100_000}} {
		files.Rules = testdir.Write(t, "rules", strings.Join(rules, "\n"))
		dir := t.TempDir()
		check.OK(t, files.Compile(t.Context(), dir, options))
		models = append(models, open(t, dir))
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(rules), func(i, j int) { rules[i], rules[j] = rules[j], rules[i] })
	}
	sameOutput(t, models[1], models[0], input)
}

func TestOrderOfLabelledRulesDoesNotMatter(t *testing.T) {
	for seed, match := range []model.Match{model.Strict, model.Soft, model.Strict, model.Soft} {
		slow, sentences := oracle.Random(uint64(seed), oracle.Shape{Orders: []int{2}, Labels: []string{"NP", "VP", "S"}, Unary: true, Match: match})
		slow.Weights = model.Weights{"LanguageModel": 1}
		forwards := open(t, slow.Compile(t))
		slices.Reverse(slow.Grammars[0].Rules)
		sameOutput(t, open(t, slow.Compile(t)), forwards, lines(sentences))
	}
}

func TestRulesThatDifferOnlyInUnweightedFeaturesTieTheSameWay(t *testing.T) {
	const first, second = "[X] ||| a ||| A ||| F=1\n", "[X] ||| a ||| A ||| G=1\n"
	sameOutput(t, textModel{rules: []string{first + second}}.open(t), textModel{rules: []string{second + first}}.open(t), []string{"a"})
}

func TestScaleOfWeightsDoesNotMatter(t *testing.T) {
	dir, _, input := smallModel(t)
	m := open(t, dir)
	for _, factor := range []float64{100, 0.01} {
		weights := m.Weights()
		for name := range weights {
			weights[name] *= factor
		}
		scaled, err := m.WithWeights(weights)
		check.OK(t, err)
		for _, options := range prunedSearches() {
			for _, line := range input {
				same := func(a, b stele.Hypothesis) bool { return oracle.Near(a.Score/factor, b.Score) }
				got, want := translate(t, scaled, line, options), translate(t, m, line, options)
				if got.Text() != want.Text() || !slices.EqualFunc(got.Hypotheses, want.Hypotheses, same) {
					t.Errorf("times %v, %+v: got %v, want %v", factor, options, got, want)
				}
			}
		}
		check.OK(t, scaled.Close())
	}
}

func TestFilteredModelTranslatesItsInputAlike(t *testing.T) {
	dir, files, input := smallModel(t)
	out := t.TempDir()
	check.OK(t, files.Compile(t.Context(), out, compile.Options{Filter: [][]string{strings.Fields(input[1]), strings.Fields(input[2])}}))
	whole, filtered := open(t, dir), open(t, out)
	if kept, all := oracle.Rules(t, filtered.Dir()).Grammars[0].Rules, oracle.Rules(t, whole.Dir()).Grammars[0].Rules; kept >= all {
		t.Errorf("the filter keeps %d of %d rules", kept, all)
	}
	sameOutput(t, filtered, whole, input[1:3])
}

func TestFewAllocationsOnceWarm(t *testing.T) {
	dir, _, input := smallModel(t)
	slow, sentences := oracle.Random(2, oracle.Shape{Orders: []int{3, 2}, Labels: []string{"NP", "VP"}, Match: model.Preference, SparseLabels: true})
	labeled := open(t, slow.Compile(t))
	expect := func(m *stele.Model, input []string, options stele.Options) {
		for _, line := range input {
			if n := testing.AllocsPerRun(3, func() { translate(t, m, line, options) }); n > 20 {
				t.Errorf("%+v: %v allocations for %q", options, n, line)
			}
		}
	}
	expect(open(t, dir), input, stele.Options{})
	expect(open(t, dir), input, stele.Options{Search: stele.Cube, PopLimit: 50})
	for _, match := range []model.Match{model.Strict, model.Soft, model.Preference} {
		expect(labeled, lines(sentences), stele.Options{Match: match, ExploreLabelings: true})
	}
}
