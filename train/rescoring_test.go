package train

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/sequence"
	"github.com/stele-mt/stele/internal/swap"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/lm"
	"github.com/stele-mt/stele/model"
)

func opened[File interface{ Close() error }](t *testing.T, open func(string) (File, error), path ...string) File {
	file := check.Must(open(filepath.Join(path...)))
	t.Cleanup(func() { check.OK(t, file.Close()) })
	return file
}

func unitsOf(words []string, classes *sequence.Classes) (units []sequence.Unit) {
	for _, word := range words {
		units = append(units, sequence.UnitOf(word, classes))
	}
	return units
}

// slowRescoring returns what computes the rescoring features of a translation from the model's files, with nothing remembered.
func slowRescoring(t *testing.T, m *stele.Model) func(source []string, h stele.Hypothesis) map[string]float64 {
	config, dir := m.Config().Rescoring, m.Dir()
	sourceClasses, targetClasses := opened(t, sequence.OpenClasses, dir, config.SourceClasses), opened(t, sequence.OpenClasses, dir, config.TargetClasses)
	swaps, ngrams := opened(t, swap.Open, dir, config.Orientation.File), map[string]*lm.Model{}
	for _, c := range []*model.SequenceModel{config.ClassLM, config.ClassOperations, config.WordOperations} {
		ngrams[c.File] = opened(t, lm.Open, dir, c.File)
	}
	return func(source []string, h stele.Hypothesis) map[string]float64 {
		values, target := map[string]float64{}, strings.Fields(h.Tokens)
		words := &sequence.Pair{Source: unitsOf(source, nil), Target: unitsOf(target, nil), Links: h.Links}
		classes := &sequence.Pair{Source: unitsOf(source, sourceClasses), Target: unitsOf(target, targetClasses), Links: h.Links}
		add := func(c *model.SequenceModel, tokens []sequence.Token, suffixes [sequence.Parts]string) {
			ngram := ngrams[c.File]
			state := ngram.BeginState()
			for _, token := range tokens {
				before, spelling := state, token.Spelling()
				values[c.Feature+suffixes[token.Part]] += float64(ngram.Score(&before, ngram.Index(spelling[:]), &state))
			}
			values[c.Feature+suffixes[0]] += float64(ngram.Score(&state, ngram.End, new(lm.State))) + c.WordBonus*float64(len(target))
		}
		add(config.ClassLM, sequence.Words{}.Append(nil, classes), [3]string{})
		add(config.ClassOperations, (&sequence.Operations{Split: true}).Append(nil, classes), [3]string{"Target", "Source", "Jump"})
		add(config.WordOperations, new(sequence.Operations).Append(nil, words), [3]string{})
		firsts := slices.CompactFunc(slices.Clone(h.Links), func(a, b stele.Link) bool { return a.Source == b.Source })
		for _, left := range firsts {
			for _, right := range firsts {
				if distance := right.Source - left.Source; 0 < distance && distance <= swap.Reach && right.Target < left.Target {
					logOdds := swaps.LogOdds(&swap.Sentence{Words: words.Source, Classes: classes.Source}, left.Source, right.Source)
					values["Orientation"] += float64(logOdds) / float64(distance)
					values["OrientationSwaps"] += 1 / float64(distance)
				}
			}
		}
		return values
	}
}

func TestRescoringAgreesWithItsTwin(t *testing.T) {
	job, path := toyJob(t, 200)
	job.Rescoring, job.NoTuning = strings.Join(RescoringModels(), ","), true
	lines := check.Must(textio.ReadLines(path("test.src")))[:9]
	lines = append(lines, strings.Join(lines[:4], " "), "a1 new n2 v3", "")
	for _, job.System = range []string{model.Hiero, model.Phrase, model.Chunk} {
		check.Must(Train(t.Context(), job, path(job.System), path("work")))
		m := opened(t, stele.Open, path(job.System))
		slow := slowRescoring(t, m)
		for _, line := range lines {
			result := check.Must(m.Translate(t.Context(), line, stele.Options{NBest: 8, Links: true}))
			for _, h := range result.Hypotheses {
				got := map[string]float64{}
				for _, f := range h.Features {
					got[f.Name] = f.Value
				}
				for name, want := range slow(result.Source, h) {
					if line != "" && math.Abs(got[name]-want) > 1e-3 {
						t.Fatalf("%s: %s of %q is %v, want %v", job.System, name, h.Text, got[name], want)
					}
				}
			}
			if best := check.Must(m.Translate(t.Context(), line, stele.Options{})); best.Text() != result.Text() {
				t.Errorf("%s: the best is %q, but the list starts with %q", job.System, best.Text(), result.Text())
			}
		}
	}
}

func TestRescoringReadsAPathOfALatticeAsASentence(t *testing.T) {
	job, path := toyJob(t, 200)
	job.Rescoring, job.NoTuning = strings.Join(RescoringModels(), ","), true
	check.Must(Train(t.Context(), job, path("model"), ""))
	m := opened(t, stele.Open, path("model"))
	// The first word jumps over a node, which only a hopeless path takes.
	lattice := "((('a1',1,2),('x',1e-30,1),),(('y',1e-30,1),),"
	for _, word := range strings.Fields("n2 a3 n4 v5") {
		lattice += fmt.Sprintf("(('%s',1,1),),", word)
	}
	var options stele.Options
	plain := check.Must(m.Translate(t.Context(), "a1 n2 a3 n4 v5", options)).Hypotheses[0]
	options.Input.Lattices = true
	got := check.Must(m.Translate(t.Context(), lattice+")", options)).Hypotheses[0]
	for _, f := range plain.Features {
		if !slices.Contains(got.Features, f) {
			t.Errorf("%q has the features %v, which lack %v", got.Text, got.Features, f)
		}
	}
}

func TestRescoringModelsAreChosenByName(t *testing.T) {
	job, path := toyJob(t, 100)
	job.NoTuning = true
	for names, want := range map[string]int{"": 0, NoRescoring: 0, WordOperations: 1, ClassLM: 3, Orientation + "," + ClassLM: 4} {
		job.Rescoring = names
		check.Must(Train(t.Context(), job, path("model"), path("work")))
		translate(t, path("model"), "a1 n2 v3")
		config := opened(t, stele.Open, path("model")).Config()
		files := config.Files()
		config.Rescoring = model.Rescoring{}
		if got := len(files) - len(config.Files()); got != want {
			t.Errorf("%q adds %d files, want %d", names, got, want)
		}
	}
	job.Rescoring = "class-lm,neural"
	_, err := job.Complete()
	check.Fails(t, err, `"neural"`, WordOperations)
}

func TestDamageToARescoringFileIsReported(t *testing.T) {
	job, path := toyJob(t, 100)
	job.Rescoring, job.NoTuning = strings.Join(RescoringModels(), ","), true
	check.Must(Train(t.Context(), job, path("model"), ""))
	for name, content := range contents(path("model")) {
		if !slices.Contains([]string{"classes", "classlm", "operations", "orientation"}, strings.Split(name, "-")[0]) {
			continue
		}
		file, damaged := filepath.Join(path("model"), name), []byte(content)
		damaged[70]++
		check.OK(t, os.WriteFile(file, damaged, 0o666))
		_, err := stele.Open(path("model"))
		check.Fails(t, err, name)
		check.OK(t, os.WriteFile(file, []byte(content), 0o666))
	}
}
