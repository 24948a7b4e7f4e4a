package train

import (
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train/extract"
)

func TestPruningFollowsTheJobAndTheCorpus(t *testing.T) {
	for name, c := range map[string]struct {
		job         Job
		words, span int
		want        extract.Pruning
	}{
		"small":          {Job{}, 5000, 10, extract.Pruning{MinPairs: 1}},
		"large":          {Job{}, 2e6, 10, extract.Pruning{MinPairs: 2, ShortPhrase: 3, ShortPair: 12, Limit: 20}},
		"huge":           {Job{}, 5e7, 7, extract.Pruning{MinPairs: 2, ShortPhrase: 2, ShortPair: 12, Limit: 20}},
		"a given length": {Job{Rules: Rules{MaxPhrase: 9}}, 5e7, 9, extract.Pruning{MinPairs: 2, ShortPhrase: 2, ShortPair: 12, Limit: 20}},
		"phrases":        {Job{System: model.Phrase, TableLimit: 50}, 2e6, 7, extract.Pruning{MinPairs: 2, ShortPhrase: 3, ShortPair: 12, Limit: 50}},
		"no table limit": {Job{TableLimit: stele.Unlimited}, 2e6, 10, extract.Pruning{MinPairs: 2, ShortPhrase: 3, ShortPair: 12}},
		"characters":     {Job{Data: Data{Characters: BothSides}}, 3e5, 10, extract.Pruning{MinPairs: 1}},
		"short pairs":    {Job{}, 5e5, 10, extract.Pruning{MinPairs: 2, ShortPhrase: 5, ShortPair: 24, Limit: 20}},
		"none":           {Job{Rules: Rules{Prune: PruneNone}}, 5e7, 10, extract.Pruning{}},
		"forced":         {Job{Forcing: Forcing{Forced: true}}, 5e7, 10, extract.Pruning{}},
	} {
		c.job.Corpus = "corpus.tsv"
		p := &pipeline{Job: check.Must(c.job.Complete())}
		p.corpus.Summary.SourceWords, p.corpus.Summary.Pairs = c.words, min(c.words/5, 50_000)
		got := p.withPruning(p.extractOptions())
		if got.Pruning != c.want || got.MaxSpan != c.span || got.Indicators != (c.want != extract.Pruning{}) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestBadPruningIsRefused(t *testing.T) {
	for want, job := range map[string]Job{
		"want counts or none": {Rules: Rules{Prune: "all"}},
		"leave out --prune":   {Rules: Rules{Prune: PruneCounts}, Forcing: Forcing{Forced: true}},
	} {
		job.Corpus = "corpus.tsv"
		if _, err := job.Complete(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyTrainingPrunes(t *testing.T) {
	job, path := toyJob(t, 300)
	job.Labels, job.NoTuning = "none", true
	extracted := check.Must(ExtractModel(t.Context(), job, path("extracted")))
	pruned := check.Must(Train(t.Context(), job, path("pruned"), path("work")))
	job.Prune = PruneNone
	whole := check.Must(Train(t.Context(), job, path("whole"), path("work")))
	if whole.Rules != extracted.Rules || pruned.Rules > whole.Rules {
		t.Errorf("got %d rules from extraction, %d unpruned and %d pruned", extracted.Rules, whole.Rules, pruned.Rules)
	}
	for dir, want := range map[string]bool{"extracted": false, "pruned": true, "whole": false} {
		if got := strings.Contains(contents(path(dir))["weights"], extract.RuleSeenOnce); got != want {
			t.Errorf("the %s model has count features: %v", dir, got)
		}
	}
}
