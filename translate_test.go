package stele_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/compat"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
)

func upperCase() textModel {
	return textModel{weights: model.Weights{"F": 1}, rules: []string{"[X] ||| a ||| A ||| F=1 ||| 0-0\n[X] ||| a ||| Ä ||| ||| 0-0\n[X] ||| b ||| B ||| ||| 0-0"}}
}

// stream returns the best translation of each line, marked if it is a copy.
func stream(t *testing.T, m *stele.Model, input string) (texts []string) {
	t.Helper()
	check.OK(t, m.TranslateStream(t.Context(), strings.NewReader(input), "input", stele.Options{}, 2, func(r stele.Result) error {
		if r.ID != len(texts) {
			t.Errorf("line %d has the id %d", len(texts), r.ID)
		}
		if texts = append(texts, r.Text()); r.Failure != nil {
			texts[r.ID] = "copy: " + r.Text()
		}
		return nil
	}))
	return texts
}

func TestOneOutputLineForEachInputLine(t *testing.T) {
	m := upperCase().open(t)
	for _, input := range []string{"a b\n\nb\n", "a b\n\nb", "a b\r\n\r\nb\r\n", "\ufeffa b\n\nb\n", " a \t b \n \nb\t\n"} {
		if got := stream(t, m, input); !slices.Equal(got, []string{"A B", "", "B"}) {
			t.Errorf("%q: got %q", input, got)
		}
	}
	if got := stream(t, m, ""); len(got) != 0 {
		t.Errorf("no input gave %q", got)
	}
}

func TestFailedSentenceIsCopiedAndTheOthersGoOn(t *testing.T) {
	m := textModel{rules: []string{"[NP] ||| a ||| A\n[VP] ||| b ||| B\n[GOAL] ||| <s> [NP,1] </s> ||| <s> [1] </s>"}}.open(t)
	got := stream(t, m, "a\nb\na a\ncaf\xe9\na\n")
	if want := []string{"A", "copy: b", "copy: a a", "copy: caf\xe9", "A"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !errors.Is(translate(t, m, "b", stele.Options{}).Failure, stele.ErrNoParse) || !errors.Is(translate(t, m, "\xff", stele.Options{}).Failure, textio.ErrEncoding) {
		t.Error("a failure does not give its cause")
	}
}

func TestEmptyFieldsKeepTheirPlaceInAList(t *testing.T) {
	result := stele.Result{Hypotheses: []stele.Hypothesis{{Links: []stele.Link{}, Tree: &stele.Tree{Label: "X"}}}}
	got := strings.Split(string(compat.AppendNBest(nil, &result)), " ||| ")
	if want := []string{"0", "", "", "0", "", "(X{0-0})\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWordsThatLookLikeSyntaxAreWords(t *testing.T) {
	const line = "[ok] [X,1] [] ((( ||| <s> </s> <unk> a|||b"
	source := upperCase()
	lm := oracle.LM{Order: 2, Entries: map[string]oracle.Entry{"<s>": {LogProb: -99, Backoff: -1}, "</s>": {LogProb: -2}, "<unk>": {LogProb: -5}, "A": {LogProb: -1}}}
	source.arpa = lm.ARPA()
	result := translate(t, source.open(t), line+" a", stele.Options{Links: true, Tree: true})
	if best := result.Hypotheses[0]; best.Text != line+" A" || featureOf(best, "LanguageModel") != -1-9*5-1-2 || len(best.Links) != 10 {
		t.Errorf("got %+v", best)
	}
	fields := strings.Split(string(compat.AppendNBest(nil, &result)), "|||")
	if len(fields) != 6 || len(strings.Fields(fields[1])) != 10 || strings.Count(fields[5], "(") != strings.Count(fields[5], ")") {
		t.Errorf("the n-best line cannot be parsed: %q", fields)
	}
}

func TestUnaryChainsParseInAnyOrderOfGrammars(t *testing.T) {
	tables := []string{
		"[D] ||| [C,1] ||| d [1]\n[B] ||| [A,1] ||| b [1]\n[GOAL] ||| <s> [D,1] </s> ||| <s> [1] </s>",
		"[C] ||| [B,1] ||| c [1]\n[A] ||| x ||| a",
	}
	for range 2 {
		slices.Reverse(tables)
		for _, options := range prunedSearches() {
			if got := translate(t, textModel{rules: tables}.open(t), "x", options); got.Text() != "d c b a" {
				t.Errorf("%+v: got %+v", options, got)
			}
		}
	}
}

func TestRewardedUnaryCycleEnds(t *testing.T) {
	m := textModel{weights: model.Weights{"F": 1}, rules: []string{"[A] ||| [B,1] ||| a [1] ||| F=1\n[B] ||| [A,1] ||| b [1] ||| F=1\n[A] ||| x ||| y"}}.open(t)
	if got := translate(t, m, "x", unpruned(stele.Options{NBest: 100})); got.Text() != "a b y" || len(got.Hypotheses) != 3 {
		t.Errorf("got %+v", got)
	}
}

func TestDistinctListOfAVeryAmbiguousForest(t *testing.T) {
	m := textModel{weights: model.Weights{"F": 1}, rules: []string{
		"[X] ||| a ||| A\n[X] ||| b ||| B\n[X] ||| b ||| C ||| F=-1\n[X] ||| [X,1] [X,2] ||| [1] [2]"}}.open(t)
	padding := strings.Repeat("a ", 20) // some 10^20 derivations for each of four translations
	for _, options := range []stele.Options{{NBest: 10}, unpruned(stele.Options{NBest: 10})} {
		var scores []float64
		for _, h := range translate(t, m, "b "+padding+padding+"b", options).Hypotheses {
			scores = append(scores, h.Score)
		}
		if !slices.Equal(scores, []float64{0, -1, -1, -2}) {
			t.Errorf("%+v: got the scores %v", options, scores)
		}
	}
}

func TestLinksAndTreeOfReorderedRules(t *testing.T) {
	m := textModel{weights: model.Weights{"PassThrough": -1}, rules: []string{`
[X] ||| [X,1] de [X,2] ||| [X,2] of [X,1] ||| ||| 1-1
[X] ||| ne [X,1] pas ||| do not [X,1] ||| ||| 0-1 2-1
[X] ||| chat noir ||| black cat ||| ||| 0-1 1-0
[X] ||| va ||| go ||| ||| 0-0`}}.open(t)
	best := translate(t, m, "ne va pas de chat noir", stele.Options{Links: true, Tree: true}).Hypotheses[0]
	const want = "black cat of do not go ||| 0-4 1-5 2-4 3-2 4-1 5-0 ||| (GOAL{0-6} (X{0-6} (X{4-6} black cat) of (X{0-3} do not (X{1-2} go))))"
	if got := string(compat.AppendExtras([]byte(best.Text), &best)); got != want {
		t.Errorf("got %s", got)
	}
}

func TestDocumentOnOneLine(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var words []string
	for range 5000 {
		words = append(words, []string{"a", "b", "Z"}[r.IntN(3)])
	}
	words[150], words[1000] = ".", ","
	output := strings.Fields(strings.ToUpper(strings.Join(words, " ")))
	slow := oracle.Model{Config: model.NewConfig(), LMs: []*oracle.LM{oracle.RandomLM(r, 3, [][]string{output})}}
	source := upperCase()
	source.arpa = slow.LMs[0].ARPA()
	result := translate(t, source.open(t), strings.Join(words, " "), stele.Options{NBest: 3, Links: true, Tree: true})
	if len(result.Hypotheses) != 3 || result.Text() != strings.Join(output, " ") {
		t.Fatalf("got %d translations, the best %.100q", len(result.Hypotheses), result.Text())
	}
	for _, h := range result.Hypotheses {
		for name, want := range slow.WordFeatures(strings.Fields(h.Text)) {
			if !oracle.Near(featureOf(h, name), want) {
				t.Errorf("%s is %v, want %v", name, featureOf(h, name), want)
			}
		}
		if len(h.Links) != len(words) || slices.ContainsFunc(h.Links, func(l stele.Link) bool { return l.Source != l.Target }) {
			t.Error("the links are not one to one")
		}
		end := 0
		for _, piece := range h.Tree.Children {
			if piece.Start != end || piece.End-piece.Start > stele.MaxWords || end == 0 && piece.End != 151 {
				t.Errorf("a piece covers %d to %d, after %d", piece.Start, piece.End, end)
			}
			end = piece.End
		}
	}
}

func TestMoreFeaturesThanAreDense(t *testing.T) {
	var rules strings.Builder
	for i := range 200 {
		fmt.Fprintf(&rules, "[X] ||| a ||| A%d ||| F%d=2\n", i, i)
	}
	for _, i := range []int{0, 63, 64, 199} {
		m := textModel{rules: []string{rules.String()}, weights: model.Weights{fmt.Sprint("F", i): 3}}.open(t)
		if best := translate(t, m, "a", stele.Options{}).Hypotheses[0]; best.Text != fmt.Sprint("A", i) || best.Score != 6 {
			t.Errorf("F%d: got %+v", i, best)
		}
	}
}

// People forbid a feature by giving it an enormous weight.
func TestEnormousPenaltyStillGivesATranslation(t *testing.T) {
	for _, feature := range []string{"PassThrough", "Glue", "F", "NOMATCH"} {
		for _, weight := range []float64{-1e6, -1e20, -3e38} {
			m := textModel{config: softAndSparse, weights: model.Weights{feature: weight, "G": 0.001},
				rules: []string{"[N] ||| a ||| A ||| F=9 G=1\n[N] ||| a [V,1] ||| [1] A ||| F=9"}}.open(t)
			for _, options := range prunedSearches() {
				if got := translate(t, m, "z a a z z", options); got.Failure != nil || len(strings.Fields(got.Text())) != 5 {
					t.Errorf("%s at %v, %+v: got %+v", feature, weight, options, got)
				}
			}
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	m := upperCase().open(t)
	for want, options := range map[string]stele.Options{
		"unknown search": {Search: "beam"}, "n-best list": {NBest: stele.MaxNBest + 1}, "negative": {PopLimit: -2},
		"unknown label matching": {Match: "fuzzy"}, "preference matching needs": {Match: model.Preference},
	} {
		if _, err := m.TranslateAll(t.Context(), nil, options, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", options, err, want)
		}
	}
}

func TestEachLineIsEmittedBeforeTheNextIsRead(t *testing.T) {
	in, out := io.Pipe()
	answers := make(chan string)
	go func() {
		for range 3 {
			_, _ = io.WriteString(out, "a\n")
			<-answers
		}
		_ = out.Close()
	}()
	check.OK(t, upperCase().open(t).TranslateStream(t.Context(), in, "pipe", stele.Options{}, 4, func(r stele.Result) error {
		answers <- r.Text()
		return nil
	}))
}

func TestCancelledCallLeavesTheModelUsable(t *testing.T) {
	dir, _, input := smallModel(t)
	m := open(t, dir)
	want := mustList(t, m, input, stele.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Translate(ctx, input[0], unpruned(stele.Options{})); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if mustList(t, m, input, stele.Options{}) != want {
		t.Error("the translations changed")
	}
}

func TestModelsThatShareFilesCloseInAnyOrder(t *testing.T) {
	m := upperCase().open(t)
	other, err := m.WithWeights(model.Weights{"F": -1})
	check.OK(t, err)
	check.OK(t, m.Close())
	if _, err := m.Translate(t.Context(), "a", stele.Options{}); !errors.Is(err, stele.ErrClosed) {
		t.Errorf("after Close, got %v", err)
	}
	if got := translate(t, other, "a", stele.Options{}); got.Text() != "Ä" {
		t.Errorf("got %+v", got)
	}
	check.OK(t, other.Close())
}
