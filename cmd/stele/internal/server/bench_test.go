//go:build unix

package server

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/internal/textio"
)

// benchInputs gives the model that STELE_MODEL names, and the sentences of decode-bench.
func benchInputs(b *testing.B) (dir string, sentences []string) {
	if dir = os.Getenv("STELE_MODEL"); dir == "" {
		b.Skip("STELE_MODEL is not set")
	}
	lines, err := textio.OpenLines(testdir.Data(b, "decode-bench", "input.fr"))
	check.OK(b, err)
	defer lines.Close()
	for lines.Next() {
		sentences = append(sentences, lines.Text())
	}
	check.OK(b, lines.Err())
	return dir, sentences
}

// cost adds up the time that some work takes, on the clock and on all cores.
type cost struct{ wall, cpu time.Duration }

func (c *cost) add(b *testing.B, work func()) {
	cpu := func() time.Duration {
		var usage syscall.Rusage
		check.OK(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	began, spent := time.Now(), cpu()
	work()
	c.wall, c.cpu = c.wall+time.Since(began), c.cpu+cpu()-spent
}

// BenchmarkThroughput takes turns at decoding the input as a stream, and at
// sending it from four clients for each core. Each pass has a freshly opened
// model. The clients run in this process, so their work counts against the server.
func BenchmarkThroughput(b *testing.B) {
	dir, sentences := benchInputs(b)
	for _, size := range []int{1, 10} {
		b.Run(fmt.Sprintf("sentences=%d", size), func(b *testing.B) {
			var bodies []string
			for batch := range slices.Chunk(sentences, size) {
				bodies = append(bodies, asJSON(b, request{Text: batch}))
			}
			s := start(b, configFor(dir))
			var batch, served cost
			for b.Loop() {
				m, err := stele.Open(dir)
				check.OK(b, err)
				batch.add(b, func() {
					check.OK(b, m.TranslateStream(b.Context(), strings.NewReader(strings.Join(sentences, "\n")), "input", stele.Options{}, 0, func(r stele.Result) error {
						_, err := io.WriteString(io.Discard, r.Text())
						return err
					}))
				})
				check.OK(b, m.Close())

				fresh, err := s.open(false)
				check.OK(b, err)
				s.install(fresh)
				s.models.retiring.Wait()
				served.add(b, func() { s.load(b, 4*runtime.GOMAXPROCS(0), len(bodies), func(i int) string { return bodies[i] }) })
			}
			total := float64(b.N * len(sentences))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(total/batch.wall.Seconds(), "batch-sentences/s")
			b.ReportMetric(total/served.wall.Seconds(), "served-sentences/s")
			b.ReportMetric(100*batch.wall.Seconds()/served.wall.Seconds(), "%-of-batch")
			b.ReportMetric(100*batch.cpu.Seconds()/served.cpu.Seconds(), "%-of-batch-by-CPU")
		})
	}
}

// BenchmarkMemory reports the live heap over 100,000 requests, each with twelve
// unseen words around the first three of a real sentence.
func BenchmarkMemory(b *testing.B) {
	const rounds, requests = 5, 20_000
	dir, sentences := benchInputs(b)
	for b.Loop() {
		s := start(b, configFor(dir))
		for round := range rounds {
			s.load(b, 4*runtime.GOMAXPROCS(0), requests, func(i int) string {
				words := textio.Fields(sentences[i%len(sentences)])
				return unseenWords(b, strings.Join(words[:min(len(words), 3)], " "), round*requests+i)
			})
			b.ReportMetric(liveHeap()/1e6, fmt.Sprintf("heap-MB@%03dk", (round+1)*requests/1000))
		}
	}
}
