package server

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/cmd/stele/internal/demo"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/train"
)

// rawConfig gives a German-English model that takes raw text.
func rawConfig(t *testing.T) Config {
	if testing.Short() {
		t.Skip("it trains a model")
	}
	dir := t.TempDir()
	job := train.Job{Data: train.Data{Corpus: testdir.Write(t, "corpus.tsv", demo.Corpus()), SourceLanguage: "de", TargetLanguage: "en"}}
	job.NoTuning = true
	_, err := train.Train(t.Context(), job, dir, t.TempDir())
	check.OK(t, err)
	return configFor(dir)
}

func TestRawText(t *testing.T) {
	s := start(t, rawConfig(t))
	s.send(t.Context(), "POST /v1/split", `{"text": ["Das Haus ist klein.  (Ich bin müde.)\n- Wo ist er?", ""]}`).
		want(t, http.StatusOK, `{"sentences":[["Das Haus ist klein.  ","(Ich bin müde.)\n","- Wo ist er?"],[""]]}`)
	s.send(t.Context(), libreRoute, "source=de&target=en&q=Das+Haus+ist+klein.%0A%0AIch+bin+m%C3%BCde.").
		want(t, http.StatusOK, `"The house is small.\n\nI am tired."`)
	s.send(t.Context(), libreRoute, "source=auto&target=en&format=html&q=<p>Das+<b>Haus</b>+ist+klein.</p>").
		want(t, http.StatusOK, asJSON(t, "<p>The <b>house</b> is small.</p>"))
}

func TestLongTextsAreTheSameOnAnyNumberOfThreads(t *testing.T) {
	var text strings.Builder
	for _, pair := range demo.Unseen() {
		text.WriteString(pair.German + " ")
	}
	body := asJSON(t, request{Text: []string{text.String()}, NBest: 5, Links: true, Tree: true})
	config := rawConfig(t)
	config.Threads = 1
	want := start(t, config).send(t.Context(), translateRoute, body).body
	config.Threads = 4
	s := start(t, config)
	var clients sync.WaitGroup
	for range 3 {
		clients.Go(func() { s.send(t.Context(), translateRoute, body).want(t, http.StatusOK, want) })
	}
	clients.Wait()
}

func TestLongTextBorrowsIdleThreads(t *testing.T) {
	config, _ := endlessConfig(t)
	config.Threads = 3
	s := start(t, config)
	ctx, cancel := context.WithCancel(t.Context())
	answer := s.sendLater(ctx, asJSON(t, request{Text: []string{strings.Repeat("a ", 4*stele.MaxWords)}}))
	s.await(t, "stele_searches_in_flight 3")
	cancel()
	<-answer
	s.await(t, "stele_searches_in_flight 0")
}
