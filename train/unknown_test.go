package train_test

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/train"
)

// In this corpus a third of the words are names, spelled letter by letter, and the others are unrelated to their translations.
func namesCorpus() string {
	r := rand.New(rand.NewPCG(1, 2))
	spell := strings.NewReplacer("а", "a", "о", "o", "и", "i", "у", "u", "м", "m", "н", "n", "ш", "sh", "к", "k", "т", "t", "ж", "zh", "р", "r", "б", "b")
	word := func() (letters string) {
		for range 3 {
			letters += string([]rune("мншктжрб")[r.IntN(8)]) + string([]rune("аоиу")[r.IntN(4)])
		}
		return letters
	}
	corpus := strings.Repeat("это большой дом\tthis is a big house\nэто дом\tthis is a house\nбольшой\tbig\n", 5)
	for i := range 900 {
		source, target := word(), word()
		if i%3 == 0 {
			target = source
		}
		corpus += "вот " + source + "\there " + spell.Replace(target) + "\n"
	}
	return corpus
}

func TestUnknownWordsAreGuessedOrSpelled(t *testing.T) {
	corpus := testdir.Write(t, "corpus.tsv", namesCorpus())
	for _, job := range []train.Job{{}, {System: "phrase"}, {UnknownWords: train.CopyUnknown}} {
		job.Corpus, job.Tokenized, job.NoTuning = corpus, true, true
		out := filepath.Join(t.TempDir(), "model")
		check.Must(train.Train(t.Context(), job, out, ""))
		m := check.Must(stele.Open(out))
		for line, want := range map[string]string{"вот Жумашитобан": "here Zhumashitoban", "это большому дом": "this is a big house", "вот Smith": "here Smith"} {
			got := check.Must(m.Translate(t.Context(), line, stele.Options{})).Hypotheses[0].Text
			if copies := job.UnknownWords != ""; !copies && got != want || copies && !strings.Contains(got, strings.Fields(line)[1]) {
				t.Errorf("%q with %q: %s gives %q", job.System, job.UnknownWords, line, got)
			}
		}
		check.OK(t, m.Close())
	}
}
