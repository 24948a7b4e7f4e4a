package server

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/parallel"
	"github.com/stele-mt/stele/internal/testkit/check"
)

// load sends n requests from a fixed number of clients, each waiting for its answer.
func (r *running) load(t testing.TB, clients, n int, body func(i int) string) {
	check.OK(t, parallel.For(t.Context(), clients, n, func(_, i int) error {
		if answer := r.send(t.Context(), translateRoute, body(i)); answer.status != http.StatusOK {
			return fmt.Errorf("got %d %s", answer.status, answer.body)
		}
		return nil
	}))
}

// unseenWords returns a request that has, among the known words, twelve which no other number gives.
func unseenWords(t testing.TB, known string, number int) string {
	var text strings.Builder
	for i := range 12 {
		if fmt.Fprintf(&text, "unseen%08d%c ", number, 'a'+i); i == 5 {
			text.WriteString(known + " ")
		}
	}
	asked := request{Text: []string{text.String()}, Links: true, Tree: true}
	if number%4 == 0 {
		asked.Glossary = []stele.Term{{Source: fmt.Sprintf("unseen%08da", number), Target: fmt.Sprintf("term%08d", number)}}
	}
	return asJSON(t, asked)
}

func liveHeap() float64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only ages what pools hold
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc)
}

func TestUnseenWordsLeaveNothingBehind(t *testing.T) {
	const warm, requests = 500, 4000
	config := toyConfig(t)
	config.Threads = 1
	s := start(t, config)
	s.load(t, 1, warm, func(i int) string { return unseenWords(t, "le chat noir", i) })
	before := liveHeap()
	s.load(t, 1, requests, func(i int) string { return unseenWords(t, "le chat noir", warm+i) })
	// Keeping even one word of each request would take more.
	if growth := (liveHeap() - before) / requests; growth > 12 {
		t.Errorf("the heap grew by %.0f bytes a request", growth)
	}
}
