package demo

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train"
)

// The files in testdata are model-written. extra.tsv has pairs that would teach
// a model to damage numbers and brackets; text.tsv has a kind, an input and its output.

func trainWithExtras(t *testing.T, system string) *stele.Model {
	t.Helper()
	extra, dir := check.Must(os.ReadFile("testdata/extra.tsv")), t.TempDir()
	job := train.Job{Data: train.Data{Corpus: testdir.Write(t, "corpus.tsv", Corpus()+string(extra))}}
	job.System, job.NoTuning, job.Seed = system, true, 1
	check.Must(train.Train(t.Context(), job, filepath.Join(dir, "model"), filepath.Join(dir, "stages")))
	m := check.Must(stele.Open(filepath.Join(dir, "model")))
	t.Cleanup(func() { check.OK(t, m.Close()) })
	return m
}

func translate(t *testing.T, m *stele.Model, line string, options stele.Options) string {
	t.Helper()
	result := check.Must(m.Translate(t.Context(), line, options))
	check.OK(t, result.Failure)
	return result.Text()
}

func TestRawTextComesBackIntact(t *testing.T) {
	systems := []string{model.Hiero, model.Phrase, model.Chunk, model.HRSCFG}
	if testing.Short() {
		systems = systems[:1]
	}
	for _, system := range systems {
		t.Run(system, func(t *testing.T) {
			m := trainWithExtras(t, system)
			checkInsertions(t, m)
			if system == model.Hiero {
				checkCases(t, m)
				checkSentences(t, m)
			}
		})
	}
	t.Run("stored without class tokens", func(t *testing.T) {
		m := check.Must(stele.Open("../../../../testdata/format-1/hiero"))
		checkInsertions(t, m)
		check.OK(t, m.Close())
	})
}

func checkCases(t *testing.T, m *stele.Model) {
	sameWord := strings.NewReplacer("This is", "That is", "The is", "That is") // the choice of a word is not what is tested
	for _, line := range check.Must(textio.ReadLines("testdata/text.tsv")) {
		cells := strings.Split(line, "\t")
		if got := translate(t, m, cells[1], stele.Options{}); sameWord.Replace(got) != cells[2] {
			t.Errorf("%s: %q gives %q, want %q", cells[0], cells[1], got, cells[2])
		}
	}
	for _, c := range [][4]string{
		{"Essen", "food", "Wir essen Brot.", translate(t, m, "Wir essen Brot.", stele.Options{})},
		{"Windows 10", "TERM", "Ich habe Windows 10. Das Haus ist klein.", "I have TERM. The house is small."},
		{"McDonald's", "TERM", "Ich mag McDonald’s.", "I like TERM."},
		{"Haus", "npm", "Haus ist groß.", "npm is big."},
		{"x", "(%s) sind", "x", "(%s) sind"},
	} {
		glossary := check.Must(stele.NewGlossary([]stele.Term{{Source: c[0], Target: c[1]}}))
		if got := translate(t, m, c[2], stele.Options{Glossary: glossary}); got != c[3] {
			t.Errorf("with the term %s, %q gives %q, want %q", c[0], c[2], got, c[3])
		}
	}
}

// checkSentences compares a line of several sentences with each on its own.
func checkSentences(t *testing.T, m *stele.Model) {
	options := stele.Options{NBest: 3, Links: true, Tree: true}
	var line, want string
	var score float64
	for i, pair := range Unseen()[:4] {
		blanks := []string{" ", "\n", "  ", "\r\n\r\n"}[i]
		alone := check.Must(m.Translate(t.Context(), pair.German, options))
		line, want, score = line+pair.German+blanks, want+alone.Text()+blanks, score+alone.Hypotheses[0].Score
	}
	result := check.Must(m.Translate(t.Context(), line, options))
	best := result.Hypotheses[0]
	last := best.Links[len(best.Links)-1]
	if best.Text != want || best.Score != score || len(result.Hypotheses) != 3 || len(best.Tree.Children) != 4 ||
		last.Source != len(result.Source)-1 || last.Target != strings.Count(best.Tokens, " ") {
		t.Errorf("got %+v, want %q with the score %v", best, want, score)
	}
}

// checkInsertions puts random protected spans, tags and frames into sentences.
func checkInsertions(t *testing.T, m *stele.Model) {
	spans := []string{"%%%d$s", "%%(Haus%d)s", "{das%d}", "${ist%d}", "https://a.de/das?ich=%d", "ich%d@das.de", "/das/Haus%d", "--das-%d", "das_Haus%d", "&#%d;", "9%d", "<br id=%d/>"}
	frames := [][2]string{{"", ""}, {"  ", "\t"}, {"• ", ""}, {"3) ", ""}, {"— ", " "}, {"(", ")"}, {"<li>", "</li>"}}
	r, pairs := rand.New(rand.NewPCG(1, 2)), Unseen()
	for range 200 {
		words, id := strings.Fields(pairs[r.IntN(len(pairs))].German), 100
		var inserted []string
		for range 1 + r.IntN(3) {
			id++
			inserted = append(inserted, fmt.Sprintf(spans[r.IntN(len(spans))], id))
			words = slices.Insert(words, r.IntN(len(words)), inserted[len(inserted)-1])
		}
		from := r.IntN(len(words))
		to, frame := from+r.IntN(len(words)-from), frames[r.IntN(len(frames))]
		words[from] = "<b>" + words[from]
		words[to] += "</b>"
		line := frame[0] + strings.Join(words, " ") + frame[1]
		got := translate(t, m, line, stele.Options{})
		isLost := func(span string) bool { return strings.Count(got, span) != 1 }
		if slices.ContainsFunc(append(inserted, "<b>", "</b>"), isLost) || strings.Index(got, "<b>") > strings.Index(got, "</b>") ||
			!strings.HasPrefix(got, frame[0]) || !strings.HasSuffix(got, frame[1]) {
			t.Fatalf("%q gives %q", line, got)
		}
	}
}
