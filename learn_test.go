package stele_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/eval"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train"
)

func learn(t testing.TB, m *stele.Model, source, target string) {
	t.Helper()
	check.OK(t, m.Learn(t.Context(), stele.Pair{Source: source, Target: target}))
}

func wantText(t testing.TB, m *stele.Model, source, want string) {
	t.Helper()
	if r := translate(t, m, source, stele.Options{Links: true, Tree: true, NBest: 3}); r.Text() != want {
		t.Errorf("%q gives %q, want %q", source, r.Text(), want)
	}
}

// learner has no language model and no word links, as a compiled model may not.
func learner(t *testing.T) *stele.Model {
	var rules string
	for pair := range strings.FieldsSeq("le=the chat=cat chien=dog dort=sleeps mange=eats ne=not peut=can voir=see") {
		rules += "[X] ||| " + strings.Replace(pair, "=", " ||| ", 1) + " ||| Cost=0.5\n"
	}
	return textModel{rules: []string{rules}, weights: model.Weights{"Cost": -1, "PassThrough": -1}}.open(t)
}

func TestALearntSourceGivesItsLatestTarget(t *testing.T) {
	m := learner(t)
	learn(t, m, "le chat", "first")
	learn(t, m, "le chat", " the  Cat\n\t|||")
	learn(t, m, "le chien\n", "one\ntwo\n")
	learn(t, m, " le chien", "later")
	for _, m := range []*stele.Model{m, open(t, m.Dir())} {
		wantText(t, m, "le chat", " the  Cat\n\t|||")
		wantText(t, m, "le  chat ", "the  Cat ||| ")
		wantText(t, m, "le chien\n", "one\ntwo\n")
		wantText(t, m, "le chien", "later")
	}
	if r := translate(t, m, "le chat", stele.Options{IgnoreLearnt: true}); r.Text() != "the cat" {
		t.Errorf("without the pairs: %q", r.Text())
	}
	check.Fails(t, m.Learn(t.Context(), stele.Pair{Source: "a", Target: "b"}, stele.Pair{Source: "c", Target: "\xff"}), "target is not UTF-8")
	if pairs := check.Must(stele.Learnt(m.Dir())); len(pairs) != 3 {
		t.Errorf("the pairs are %q", pairs)
	}
}

func TestLearntWordsAndPhrasesServeOtherSentences(t *testing.T) {
	m := learner(t)
	learn(t, m, "le hérisson dort", "the hedgehog sleeps")
	wantText(t, m, "hérisson mange", "hedgehog eats")
	learn(t, m, "le chien mange", "the terrier eats")
	wantText(t, m, "chien dort", "terrier sleeps")
	learn(t, m, "le chien mange", "the spaniel eats")
	wantText(t, m, "chien dort", "spaniel sleeps")
	learn(t, m, "ne peut voir chat", "can cat not see")
	wantText(t, m, "ne peut voir hérisson", "can hedgehog not see")
}

func TestStoredModelsOfEverySystemLearn(t *testing.T) {
	for _, name := range []string{"chunk", "hiero", "hr-scfg", "strict"} {
		dir := t.TempDir()
		check.OK(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "format-1", name))))
		m := open(t, dir)
		if m.NeedsTrees() {
			continue
		}
		learn(t, m, "zwiebelturm", "Onion  dome")
		wantText(t, m, "zwiebelturm", "Onion  dome")
		if r := translate(t, m, "zwiebelturm zwiebelturm", stele.Options{}); strings.Count(strings.ToLower(r.Text()), "onion dome") != 2 {
			t.Errorf("%s: got %q", name, r.Text())
		}
	}
}

// taught returns a model that has learnt more pairs than are aligned at each opening, and lines that are like those.
func taught(t *testing.T) (m *stele.Model, lines []string) {
	dir, _, lines := smallModel(t)
	m = open(t, dir)
	var pairs []stele.Pair
	for i := range 100 {
		words := strings.Fields(lines[i%6])
		source := strings.Join(words[i%3:min(i%3+2+i%5, len(words))], " ")
		target := translate(t, m, source, stele.Options{}).Hypotheses[0].Text
		pairs = append(pairs, stele.Pair{Source: fmt.Sprint(source, " new", i%40), Target: fmt.Sprint(target, " word", i)})
	}
	check.OK(t, m.Learn(t.Context(), pairs...))
	return m, lines
}

func TestLearntResultsDependNeitherOnThreadsNorOnTheIndex(t *testing.T) {
	m, lines := taught(t)
	options := stele.Options{NBest: 3}
	want := mustList(t, m, lines, options)
	if !strings.Contains(want, "LearntRules=") || !strings.Contains(want, "LearntCache=") || !strings.Contains(want, "(LEARNT{") {
		t.Fatalf("the pairs are not used:\n%s", want)
	}
	same := func(what string) {
		t.Helper()
		if got := check.Must(listing(t, open(t, m.Dir()), lines, options, 4)); got != want {
			t.Errorf("%s:\n%s\nwant\n%s", what, got, want)
		}
	}
	same("with no index")
	same("with the index")
	path := filepath.Join(m.Dir(), "learnt", "index")
	index := check.Must(os.ReadFile(path))
	for at := 0; at < len(index); at += len(index)/8 + 1 {
		index[at] ^= 4
		check.OK(t, os.WriteFile(path, index, 0o600))
		index[at] ^= 4
		same(fmt.Sprint("with damage at byte ", at))
	}
}

func TestLearntFeaturesAddUpAndTheSearchRanksByThem(t *testing.T) {
	m, lines := taught(t)
	weights := m.LearntWeights()
	for _, line := range lines[:6] {
		line = strings.Join(strings.Fields(line)[:3], " ")
		all := translate(t, m, line, unpruned(stele.Options{NBest: 200})).Hypotheses
		best := translate(t, m, line, unpruned(stele.Options{})).Hypotheses[0]
		var sum float64
		for _, f := range best.Features {
			sum += f.Value * (weights[f.Name] + m.Weights()[f.Name])
		}
		if math.Abs(sum-best.Score) > 1e-6 || math.Abs(all[0].Score-best.Score) > 1e-4 {
			t.Errorf("%s: the search found %v, whose features make %v, and the best is %v", line, best.Score, sum, all[0].Score)
		}
	}
}

func TestAForgottenPairLeavesTheDisk(t *testing.T) {
	m, _ := taught(t)
	learn(t, m, "confidential matter", "secret one")
	learn(t, m, "confidential  matter", "secret two")
	holder := open(t, m.Dir()) // stores the index
	if count := check.Must(stele.Forget(t.Context(), m.Dir(), "confidential matter")); count != 2 {
		t.Errorf("%d pairs were forgotten", count)
	}
	check.OK(t, m.Close()) // would store an index of its own
	for _, path := range check.Must(filepath.Glob(filepath.Join(m.Dir(), "learnt", "*"))) {
		if content := string(check.Must(os.ReadFile(path))); strings.Contains(content, "secret") || strings.Contains(content, "confidential") {
			t.Errorf("%s still has the pair", path)
		}
	}
	learn(t, holder, "other", "pair")
	wantText(t, holder, "confidential matter", "confidential matter")
	check.OK(t, stele.ForgetAll(t.Context(), m.Dir()))
	check.OK(t, holder.Refresh(t.Context()))
	wantText(t, holder, "other", "other")
}

func TestLearnersShareAFolderWhileTheyTranslate(t *testing.T) {
	const learners, each = 4, 10
	first := learner(t)
	models := []*stele.Model{first, open(t, first.Dir())}
	var group sync.WaitGroup
	for n := range learners {
		group.Go(func() {
			for i := range each {
				m, pair := models[n%2], stele.Pair{Source: fmt.Sprint("le chat ", n, i), Target: fmt.Sprint("The cat ", i, n)}
				err := m.Learn(t.Context(), pair)
				results, _ := m.TranslateAll(t.Context(), []string{pair.Source, pair.Source + " dort"}, stele.Options{}, 2)
				if err != nil || len(results) != 2 || results[0].Text() != pair.Target {
					t.Errorf("%q gives %v, %v", pair, results, err)
				}
			}
		})
	}
	group.Wait()
	if pairs := check.Must(stele.Learnt(first.Dir())); len(pairs) != learners*each {
		t.Errorf("%d pairs are left", len(pairs))
	}
}

// Each line of the test set is translated, and then its reference is learnt. Lines that came before are not scored.
func TestLearningOnlineBeatsTheFixedModel(t *testing.T) {
	data, dir := testdir.Data(t, "software-en-de"), t.TempDir()
	job := train.Job{Data: train.Data{Source: filepath.Join(data, "train.en"), Target: filepath.Join(data, "train.de")}}
	job.NoTuning = true
	check.Must(train.Train(t.Context(), job, dir, ""))
	m := open(t, dir)
	test := check.Must(textio.ReadAligned(filepath.Join(data, "test.en"), filepath.Join(data, "test.de")))
	var fixed, online, references []string
	for i, source := range test[0] {
		if _, isRepeat := m.Recall(source); !isRepeat {
			fixed = append(fixed, translate(t, m, source, stele.Options{IgnoreLearnt: true}).Hypotheses[0].Text)
			online = append(online, translate(t, m, source, stele.Options{}).Hypotheses[0].Text)
			references = append(references, test[1][i])
		}
		learn(t, m, source, test[1][i])
	}
	scorer := check.Must(eval.NewScorer(eval.BLEU, [][]string{references}, eval.Options{}))
	before, after := check.Must(scorer.Score(t.Context(), fixed)), check.Must(scorer.Score(t.Context(), online))
	t.Logf("BLEU on %d lines: %.2f fixed, %.2f learning", len(references), before, after)
	if after < before+3 {
		t.Error("learning gains too little")
	}
}
