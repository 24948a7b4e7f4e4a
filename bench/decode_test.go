package bench

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/testkit/check"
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
	// An iteration is one pass over the input.
	pass := func(name string, options stele.Options, threads int) {
		b.Run(name, func(b *testing.B) {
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
		})
	}
	pass("Best", stele.Options{}, 1)
	pass("100Best", stele.Options{NBest: 100}, 1)
	pass("Cube100", stele.Options{Search: stele.Cube, PopLimit: 100}, 1)
	for threads := 2; threads <= runtime.GOMAXPROCS(0); threads *= 2 {
		pass(fmt.Sprint("Threads", threads), stele.Options{}, threads)
	}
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
