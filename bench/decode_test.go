package bench

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/rules"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
	"github.com/stele-mt/stele/model"
	"github.com/stele-mt/stele/train"
	"github.com/stele-mt/stele/train/label"
)

func (s *subject) benchmarkDecoder(b *testing.B) {
	m, input := s.open(b), lines(b, s.Input)
	b.Run("FirstTranslation", func(b *testing.B) {
		for b.Loop() {
			fresh, err := stele.Open(s.dir)
			check.OK(b, err)
			_, err = fresh.Translate(b.Context(), input[0], stele.Options{})
			check.OK(b, err)
			check.OK(b, fresh.Close())
		}
	})
	pass := func(name string, options stele.Options, threads int) {
		b.Run(name, func(b *testing.B) { benchmarkPass(b, m, input, options, threads) })
	}
	pass("Best", stele.Options{}, 1)
	pass("100Best", stele.Options{NBest: 100}, 1)
	pass("Cube100", stele.Options{Search: stele.Cube, PopLimit: 100}, 1)
	for threads := 2; threads <= runtime.GOMAXPROCS(0); threads *= 2 {
		pass(fmt.Sprint("Threads", threads), stele.Options{}, threads)
	}
	b.Run("ShortLines", func(b *testing.B) {
		var short []string
		for i, line := range input {
			for words := range slices.Chunk(textio.Fields(line), 1+i%5) {
				short = append(short, strings.Join(words, " "))
			}
		}
		benchmarkPass(b, m, short, stele.Options{}, 1)
	})
	// No search can be faster than matching the rules and fetching each side's best score.
	b.Run("ParseAndFetch", func(b *testing.B) {
		s := oracle.Parsed(oracle.Rules(b, m.Dir()), nil, stele.Options{})
		var bests []float32
		for b.Loop() {
			for _, line := range input {
				s.Parse(rules.Input{Words: textio.Fields(line)}, s.Options)
				bests = s.AppendBests(bests[:0], 0)
			}
		}
		each(b, len(input), "sentence")
	})
	// An iteration is one sentence, so allocs/op is the figure for a warm decoder.
	b.Run("Allocations", func(b *testing.B) {
		_, err := m.TranslateAll(b.Context(), input, stele.Options{}, 1)
		check.OK(b, err)
		b.ReportAllocs()
		for i := 0; b.Loop(); i++ {
			_, err := m.Translate(b.Context(), input[i%len(input)], stele.Options{})
			check.OK(b, err)
		}
	})
}

// benchmarkPass takes one pass over the input as an iteration.
func benchmarkPass(b *testing.B, m *stele.Model, input []string, options stele.Options, threads int) {
	var total float64
	for b.Loop() {
		results, err := m.TranslateAll(b.Context(), input, options, threads)
		check.OK(b, err)
		for _, result := range results {
			total += result.Hypotheses[0].Score
		}
	}
	each(b, len(input), "sentence")
	b.ReportMetric(total/float64(b.N*len(input)), "mean-score")
}

// BenchmarkTrained decodes news with untuned models of each kind, filtered for the input.
func BenchmarkTrained(b *testing.B) {
	in := func(name string) string { return testdir.Data(b, "news-de-en", name) }
	input, work := lines(b, in("dev.de"))[:300], b.TempDir()
	data := train.Data{
		Source: in("train.de"), Target: in("train.en"), Alignment: in("train.align"), Tokenized: true,
		Filters: []string{testdir.Write(b, "input", strings.Join(input, "\n"))},
	}
	for _, system := range []struct{ name, system, labels, rescoring string }{
		{name: "Default"},
		{name: "Hiero", labels: label.None, rescoring: train.NoRescoring},
		{name: "SoftLabels", labels: label.Boundary, rescoring: train.NoRescoring},
		{name: "Phrases", system: model.Phrase, rescoring: train.NoRescoring},
	} {
		b.Run(system.name, func(b *testing.B) {
			job, out := train.Job{Data: data, System: system.system, Rescoring: system.rescoring}, filepath.Join(b.TempDir(), "model")
			job.Labels, job.NoTuning = system.labels, true
			check.Must(train.Train(b.Context(), job, out, work))
			m := check.Must(stele.Open(out))
			benchmarkPass(b, m, input, stele.Options{}, 1)
			check.OK(b, m.Close())
		})
	}
}
