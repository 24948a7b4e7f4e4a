package extract

import (
	"testing"

	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/train/corpus"
	"github.com/stele-mt/stele/train/label"
)

// The sizes of Moses's tables for news-de-en.
const (
	mosesPhrasePairs = 3_386_657
	mosesHieroRules  = 23_213_677
)

func news(t testing.TB, name string) string { return testdir.Data(t, "news-de-en", name) }

func readNews(t testing.TB) *corpus.Parallel {
	return readCorpus(t, news(t, "train.de"), news(t, "train.en"), news(t, "train.align"))
}

func discardAll(t testing.TB, text *corpus.Parallel, options Options) Stats {
	t.Helper()
	options.TempDir = t.TempDir()
	e, err := New(text, options)
	check.OK(t, err)
	stats, err := e.Run(t.Context(), func(*grammar.Rule) error { return nil })
	check.OK(t, err)
	return stats
}

func TestAsManyPhrasePairsAsMoses(t *testing.T) {
	if got := discardAll(t, readNews(t), phraseOptions(7)).Rules; got != mosesPhrasePairs {
		t.Errorf("got %d, want %d", got, mosesPhrasePairs)
	}
}

// newsFilter keeps what the dev and test sets can use.
func newsFilter(b *testing.B, vocabulary *grammar.Vocabulary) *grammar.Filter {
	var sentences [][]string
	for _, name := range []string{"dev.de", "test.de"} {
		input, err := corpus.ReadText(news(b, name))
		if err != nil {
			b.Fatal(err)
		}
		for n := range input.Len() {
			var words []string
			for _, word := range input.Sentence(n) {
				words = append(words, input.Vocabulary.Name(word))
			}
			sentences = append(sentences, words)
		}
	}
	return grammar.NewFilter(sentences, vocabulary, 20)
}

func BenchmarkNews(b *testing.B) {
	text := readNews(b)
	for _, c := range []struct {
		name     string
		options  Options
		labels   string
		mode     Mode
		filtered bool
		rules    int64 // if known
	}{
		{name: "phrases", options: phraseOptions(7), rules: mosesPhrasePairs},
		{name: "moses", options: Moses(), rules: mosesHieroRules},
		{name: "chiang", options: Chiang()},
		{name: "canonical", options: Moses(), labels: label.Reorder1, rules: mosesHieroRules},
		{name: "strict", options: Moses(), labels: label.SAMT, mode: Strict},
		{name: "filtered", options: Moses(), filtered: true},
		{name: "filtered-canonical", options: Moses(), labels: label.Reorder1, filtered: true},
		{name: "filtered-strict", options: Moses(), labels: label.SAMT, mode: Strict, filtered: true},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				options := c.options
				if options.Mode = c.mode; c.labels != "" {
					var err error
					options.Labeler, err = label.New(b.Context(), c.labels, text,
						label.Options{MaxSpan: options.MaxSpan, TargetTrees: news(b, "train.en.tree")})
					if err != nil {
						b.Fatal(err)
					}
				}
				if c.filtered {
					options.Filter = newsFilter(b, text.Source.Vocabulary)
				}
				stats := discardAll(b, text, options)
				if c.rules != 0 && stats.Rules != c.rules {
					b.Errorf("got %d rules, want %d", stats.Rules, c.rules)
				}
				b.ReportMetric(float64(stats.Rules), "rules")
				b.ReportMetric(float64(stats.Occurrences), "occurrences")
			}
		})
	}
}
