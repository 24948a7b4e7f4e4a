package bench

import (
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/model"
)

func (s *subject) benchmarkCompiler(b *testing.B) {
	for threads := 1; threads <= runtime.GOMAXPROCS(0); threads *= 2 {
		b.Run(fmt.Sprint("Rules/Threads", threads), func(b *testing.B) {
			b.SetBytes(size(b, s.Rules))
			dir := b.TempDir()
			for b.Loop() {
				draft, err := model.Begin(dir)
				check.OK(b, err)
				file, err := compile.AddTable(b.Context(), draft, s.Table(), compile.Options{Threads: threads})
				check.OK(b, err)
				b.ReportMetric(float64(size(b, filepath.Join(dir, file)))/1e6, "MB-compiled")
				draft.Discard()
			}
		})
		b.Run(fmt.Sprint("Export/Threads", threads), func(b *testing.B) {
			dir := s.open(b).Dir()
			for b.Loop() {
				check.Must(compile.Export(b.Context(), io.Discard, dir, grammar.Cdec, compile.ExportOptions{Threads: threads}))
			}
		})
	}
	b.Run("Rank", func(b *testing.B) {
		rules := oracle.Rules(b, s.open(b).Dir()).Grammars[0].Rules
		for b.Loop() {
			check.OK(b, compile.Reweigh(b.Context(), s.dir, nil, 1))
		}
		each(b, int(rules), "rule")
		b.ReportMetric(float64(rules), "rules")
	})
}
