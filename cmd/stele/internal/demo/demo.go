// Package demo trains a small German-English model on an embedded corpus. The
// corpus is model-written, and ordered by topic.
package demo

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"
	"strings"

	"github.com/stele-mt/stele/train"
)

var (
	//go:embed corpus.tsv
	corpus string
	//go:embed unseen.tsv
	unseen string
)

// Corpus returns the training text: German, a tab and English on each line.
func Corpus() string { return corpus }

// Pair is a German sentence and its English translation.
type Pair struct{ German, English string }

// Unseen returns sentences that are not in the corpus, though their words are.
func Unseen() []Pair {
	var pairs []Pair
	for line := range strings.Lines(unseen) {
		german, english, _ := strings.Cut(strings.TrimSpace(line), "\t")
		pairs = append(pairs, Pair{german, english})
	}
	return pairs
}

// Train makes the folder out hold the model, with its stages in the folder scratch.
func Train(ctx context.Context, out, scratch string, resources train.Resources) (train.Report, error) {
	job := train.Job{Data: train.Data{Corpus: filepath.Join(scratch, "corpus.tsv")}, Resources: resources}
	job.SourceLanguage, job.TargetLanguage, job.Seed = "de", "en", 1
	if err := os.WriteFile(job.Corpus, []byte(corpus), 0o666); err != nil {
		return train.Report{}, err
	}
	return train.Train(ctx, job, out, filepath.Join(scratch, "stages"))
}
