package train

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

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

func TestHeldOutPairsReachNeitherRulesNorLanguageModel(t *testing.T) {
	job, path := toyJob(t, 600)
	job.DevSource, job.DevTargets, job.TargetTrees, job.Labels = "", nil, path("train.tgt.tree"), "samt"
	job.LMTexts = []string{job.Target}
	p := &pipeline{Job: check.Must(job.Complete()), Trained: newTrained(job, check.Must(stage.Open(path("work"))))}
	for _, run := range []step{(*pipeline).readCorpus, (*pipeline).alignWords, (*pipeline).extractGrammar} {
		check.Must(0, run(p, t.Context()))
	}
	dev, text, lmText := check.Must(p.loadDev()), check.Must(p.loadAligned()), check.Must(p.lmText(t.Context()))
	if len(dev.Source) != 60 || text.Len() != 600 || lmText.Len() != 2*p.corpus.Summary.Pairs {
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
