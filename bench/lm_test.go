package bench

import (
	"bytes"
	"io"
	"path/filepath"
	"testing"

	"github.com/stele-mt/stele/internal/atomicfile"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/oracle"
	"github.com/stele-mt/stele/lm"
)

func (s *subject) benchmarkLM(b *testing.B) {
	b.Run("ConvertARPA", func(b *testing.B) {
		b.SetBytes(size(b, s.ARPA))
		for b.Loop() {
			builder, err := lm.ReadARPA(b.Context(), s.ARPA)
			check.OK(b, err)
			check.OK(b, builder.Write(io.Discard))
		}
	})
	m := oracle.Rules(b, s.open(b).Dir()).LMs[0]
	var sentences [][]lm.Word
	queries := 0
	for _, line := range lines(b, s.Text) {
		var words []lm.Word
		for word := range bytes.FieldsSeq([]byte(line)) {
			words = append(words, m.Index(word))
		}
		sentences, queries = append(sentences, words), queries+len(words)+1
	}
	b.Run("Open", func(b *testing.B) {
		path := filepath.Join(b.TempDir(), "lm")
		check.OK(b, atomicfile.Write(path, func(w io.Writer) error { return lm.Convert(b.Context(), s.ARPA, w, true) }))
		for b.Loop() {
			check.OK(b, check.Must(lm.Open(path)).Close())
		}
		ngrams := 0
		for _, count := range m.Counts() {
			ngrams += count
		}
		b.ReportMetric(float64(m.Size())/float64(ngrams), "B/n-gram")
		b.ReportMetric(float64(size(b, path))/float64(ngrams), "quantized-B/n-gram")
	})
	// Words are looked up beforehand, as they are in KenLM's own benchmark.
	b.Run("RunningText", func(b *testing.B) {
		for b.Loop() {
			for _, words := range sentences {
				m.ScoreSentence(words)
			}
		}
		each(b, queries, "query")
	})
	b.Run("WordByWord", func(b *testing.B) {
		for b.Loop() {
			for _, words := range sentences {
				states := [2]lm.State{m.BeginState()}
				for i, word := range words {
					m.Score(&states[i&1], word, &states[^i&1])
				}
				m.Score(&states[len(words)&1], m.End, &states[^len(words)&1])
			}
		}
		each(b, queries, "query")
	})
}
