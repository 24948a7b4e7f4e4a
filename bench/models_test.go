package bench

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/synthetic"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
)

// subject is a model that is written and compiled when a benchmark first needs it.
type subject struct {
	synthetic.Files
	dir   string
	model *stele.Model
}

func (s *subject) open(b *testing.B) *stele.Model {
	if s.model == nil {
		check.OK(b, s.Compile(b.Context(), s.dir, compile.Options{}))
		var err error
		s.model, err = stele.Open(s.dir)
		check.OK(b, err)
	}
	return s.model
}

func lines(b *testing.B, path string) []string {
	all, err := textio.ReadLines(path)
	check.OK(b, err)
	return all
}

func size(b *testing.B, path string) int64 {
	info, err := os.Stat(path)
	check.OK(b, err)
	return info.Size()
}

// each reports the time of one of the n things that an iteration handles.
func each(b *testing.B, n int, thing string) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/"+thing)
}

func BenchmarkSynthetic(b *testing.B) {
	files, err := synthetic.Write(b.Context(), b.TempDir(), synthetic.Size{Words: 50_000, Corpus: 60_000, Inputs: 200})
	check.OK(b, err)
	runSuites(b, files)
}

func BenchmarkReal(b *testing.B) {
	in := func(name string) string { return testdir.Data(b, "decode-bench", name) }
	runSuites(b, synthetic.Files{Rules: in("rules"), ARPA: in("lm.arpa"), Weights: in("weights"), Input: in("input.fr"), Text: in("reference.en")})
}

func runSuites(b *testing.B, files synthetic.Files) {
	s := &subject{Files: files, dir: filepath.Join(b.TempDir(), "model")}
	b.Run("Trie", s.benchmarkTrie)
	b.Run("LM", s.benchmarkLM)
	b.Run("Compile", s.benchmarkCompiler)
	b.Run("Decode", s.benchmarkDecoder)
	if s.model != nil {
		check.OK(b, s.model.Close())
	}
}
