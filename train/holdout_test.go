package train

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/stage"
	"github.com/stele-mt/stele/internal/testkit/check"
)

func TestHoldOutLeavesNoCopyAndMostOfTheCorpus(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pairs, most := rapid.IntRange(0, 1500).Draw(t, "pairs"), rapid.IntRange(1, 200).Draw(t, "most")
		sources, targets := rapid.IntRange(1, 2000).Draw(t, "sources"), rapid.IntRange(1, 2000).Draw(t, "targets")
		var source, target []string
		for i := range pairs {
			source, target = append(source, fmt.Sprint("s", i%sources)), append(target, fmt.Sprint("t", i%targets))
		}
		held, withheld := holdOut(source, target, most)
		dev := map[string]bool{}
		for _, pair := range held.Pairs {
			dev[source[pair]], dev[target[pair]] = true, true
		}
		lost := 0
		for i := range pairs {
			if withheld[i] != (dev[source[i]] || dev[target[i]]) {
				t.Fatalf("pair %d is withheld: %v", i, withheld[i])
			}
			if withheld[i] {
				lost++
			}
		}
		if lost > pairs/5 || len(held.Pairs) > most {
			t.Fatalf("%d dev pairs take %d of %d", len(held.Pairs), lost, pairs)
		}
		if want := min(most, pairs/10); min(sources, targets) >= pairs && pairs >= 500 && len(held.Pairs) != want {
			t.Fatalf("%d pairs are held out, want %d", len(held.Pairs), want)
		}
	})
}

func TestWordingIgnoresCaseSpacingAndAccentForms(t *testing.T) {
	if wording("Café, s'il vous plaît!") != wording("cafe\u0301 s' il  vous plaît .") || wording("cafe") == wording("café") {
		t.Error("the wordings are wrong")
	}
}

func TestHeldOutPairsAreUnknownToTheModelThatIsTuned(t *testing.T) {
	job, path := toyJob(t, 600)
	job.DevSource, job.DevTargets, job.TargetTrees, job.Labels = "", nil, path("train.tgt.tree"), "samt"
	job.LMTexts = []string{job.Target}
	p := &pipeline{Job: check.Must(job.Complete()), Trained: newTrained(job, check.Must(stage.Open(path("work"))))}
	check.OK(t, p.run(t.Context(), []step{(*pipeline).readCorpus, (*pipeline).alignWords}))
	var rehearsal *pipeline
	keep := func(p *pipeline, _ context.Context) error { rehearsal = p; return nil }
	check.OK(t, p.rehearse(t.Context(), []step{(*pipeline).extractGrammar, keep}))

	dev, text, lmText := check.Must(rehearsal.loadDev()), check.Must(rehearsal.loadAligned()), check.Must(rehearsal.lmText(t.Context()))
	if len(dev.Source) != 60 || text.Len() != 600 || lmText.Len() != 2*(600-p.corpus.Summary.Withheld) {
		t.Fatalf("there are %d dev pairs, %d lines and %d sentences for the LM", len(dev.Source), text.Len(), lmText.Len())
	}
	for i := range text.Len() {
		if slices.Contains(dev.Source, strings.Join(text.Source.AppendWords(nil, i), " ")) {
			t.Errorf("pair %d is in the dev set", i)
		}
	}
	for i := range lmText.Len() {
		if slices.Contains(dev.References[0], strings.Join(lmText.AppendWords(nil, i), " ")) {
			t.Errorf("sentence %d of the LM's text is in the dev set", i)
		}
	}
}

func TestHeldOutPairsReachTheFinalModel(t *testing.T) {
	job, path := toyJob(t, 600)
	job.DevSource, job.DevTargets, job.LMTexts, job.NBest, job.Rounds = "", nil, []string{job.Target}, 10, 1
	tuned := check.Must(Build(t.Context(), job, path("work")))
	job.NoTuning = true
	whole := check.Must(Build(t.Context(), job, path("work")))
	// Files are named by their content.
	if got, want := tuned.Config.Files(), whole.Config.Files(); !slices.Equal(got, want) {
		t.Errorf("the model has the files %v, and one with no dev set has %v", got, want)
	}
	if r := tuned.Report; r.Corpus.Pairs != 600 || r.Corpus.Withheld < 60 || !maps.Equal(tuned.Weights, r.Tuned.Weights) {
		t.Errorf("the report is %+v, and the weights are %v", r, tuned.Weights)
	}
}

// Sparse weights are tuned by the names of labels, so the same span must have the same label in both runs.
func TestTheRehearsalHasTheFinalLabels(t *testing.T) {
	job, path := toyJob(t, 600)
	job.DevSource, job.DevTargets = "", nil
	p := &pipeline{Job: check.Must(job.Complete()), Trained: newTrained(job, check.Must(stage.Open(path("work"))))}
	check.OK(t, p.run(t.Context(), []step{(*pipeline).readCorpus, (*pipeline).alignWords}))
	pair := 0
	for slices.Contains(p.corpus.Held.Withheld, pair) {
		pair++
	}
	var labels [][]string
	collect := func(p *pipeline, ctx context.Context) error {
		extractor := check.Must(p.loadExtractor(ctx, p.extractOptions(), nil))
		var names []string
		err := extractor.NewPairExtractor().Rules(pair, func(r *grammar.Rule) error {
			names = append(names, extractor.Names().Labels.Name(int32(r.LHS)))
			return nil
		})
		labels = append(labels, slices.Sorted(slices.Values(names)))
		return err
	}
	check.OK(t, p.rehearse(t.Context(), []step{collect}))
	check.OK(t, collect(p, t.Context()))
	if len(labels[0]) == 0 || !slices.Equal(labels[0], labels[1]) {
		t.Errorf("the labels are %v", labels)
	}
}
