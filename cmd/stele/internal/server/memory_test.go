package server

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/testkit/check"
)

const leastMemory = 100_000_000

func (r *running) dial(t *testing.T) net.Conn {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(r.url, "http://"))
	check.OK(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestLargeRepliesAreRefused(t *testing.T) {
	config := toyConfig(t)
	config.Limits.Memory = 2 * leastMemory
	s := start(t, config)
	const refusal = "the limit of 10 MB"

	release := s.holdThreads(t) // so these are refused with no search
	hopeless := request{Text: []string{strings.Repeat("chat ", 620)}, NBest: 1000, Tree: true, Links: true}
	s.send(t.Context(), translateRoute, asJSON(t, hopeless)).want(t, http.StatusRequestEntityTooLarge, refusal)
	terms := request{Text: []string{"chat"}}
	for i := range 1000 {
		terms.Glossary = append(terms.Glossary, stele.Term{Source: fmt.Sprint(i, strings.Repeat(" a", 90)), Target: "b"})
	}
	s.send(t.Context(), translateRoute, asJSON(t, terms)).want(t, http.StatusRequestEntityTooLarge, refusal)
	release()

	// These are seen to be too large only as they are written.
	text := strings.Repeat("chat ", 10) + strings.Repeat("x ", 110)
	s.send(t.Context(), translateRoute, asJSON(t, request{Text: []string{text}, NBest: 500, Tree: true})).want(t, http.StatusRequestEntityTooLarge, refusal)
	s.send(t.Context(), "POST /RPC2", mosesCall(text, "nbest", "600", "word-align", "1")).want(t, http.StatusOK, refusal)
	s.await(t, "stele_held_bytes 0")
}

func TestUnreadRepliesCountUntilTheirClientsGo(t *testing.T) {
	config := toyConfig(t)
	config.Limits.Memory = 4 * leastMemory
	s := start(t, config)
	// The reply is more than the sockets buffer, and three fit in the pool.
	glossary := []stele.Term{{Source: "x", Target: strings.Repeat("<", 200)}}
	large := asJSON(t, request{Text: []string{strings.Repeat("chat ", 10) + strings.Repeat("x ", 7)}, NBest: 960, Glossary: glossary})
	var readers []net.Conn
	for range 3 {
		conn := s.dial(t)
		_, err := fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", translateRoute, len(large), large)
		check.OK(t, err)
		status := make([]byte, len("HTTP/1.1 200"))
		_, err = io.ReadFull(conn, status)
		if check.OK(t, err); !strings.HasSuffix(string(status), "200") {
			t.Fatalf("got %s", status)
		}
		readers = append(readers, conn)
	}
	s.send(t.Context(), translateRoute, large).want(t, http.StatusServiceUnavailable, "memory is taken")
	s.send(t.Context(), translateRoute, chat).want(t, http.StatusOK, "cat")
	for _, conn := range readers {
		check.OK(t, conn.Close())
	}
	s.await(t, "stele_held_bytes 0")
	s.send(t.Context(), translateRoute, large).want(t, http.StatusOK, "tomcat")
}

func TestSearchThatOutgrowsMemoryIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills the memory twice")
	}
	config, body := endlessConfig(t)
	config.Limits.Memory, config.Threads = leastMemory, 2
	s := start(t, config)
	before := liveHeap()
	answer := s.sendLater(t.Context(), body)
	for len(answer) == 0 && !t.Failed() {
		s.send(t.Context(), translateRoute, `{"text": "a a"}`).want(t, http.StatusOK, `"text":"w`)
		time.Sleep(20 * time.Millisecond)
	}
	(<-answer).want(t, http.StatusRequestEntityTooLarge, "a search needs more memory")
	s.send(t.Context(), translateRoute, `{"text": "a"}`).want(t, http.StatusOK, `"text":"w0"`)
	if kept := liveHeap() - before; kept > leastMemory/10 {
		t.Errorf("%.0f bytes are kept", kept)
	}
}

func TestSilentConnectionsMakeRoom(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits until a connection is stale")
	}
	config := toyConfig(t)
	config.Limits.Requests = 1
	s := start(t, config)
	first := s.dial(t)
	for range config.Limits.connections() - 1 {
		s.dial(t)
	}
	s.send(t.Context(), translateRoute, chat).want(t, http.StatusOK, "cat")
	check.OK(t, first.SetReadDeadline(time.Now().Add(transferTime/2)))
	if _, err := first.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the stalest connection is still open")
	}
}
