package train

import (
	"errors"
	"math"
	"testing"

	"github.com/stele-mt/stele/internal/disk"
	"github.com/stele-mt/stele/internal/stage"
	"github.com/stele-mt/stele/internal/testkit/check"
)

func TestTooLittleDiskStopsTrainingBeforeAlignment(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("the number of words needs 64 bits")
	}
	job, path := toyJob(t, 20)
	p := &pipeline{Job: check.Must(job.Complete())}
	p.store = check.Must(stage.Open(path("work")))
	check.OK(t, p.readCorpus(t.Context()))
	words := p.corpus.Summary.SourceWords
	p.corpus.Summary.SourceWords = math.MaxInt >> 12
	var short *disk.Shortage
	if err := p.alignWords(t.Context()); !errors.As(err, &short) || short.Dir != p.store.Dir {
		t.Fatalf("got %v for a corpus that no disk holds", err)
	}
	p.corpus.Summary.SourceWords = words
	check.OK(t, p.alignWords(t.Context()))
}
