package server

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stele-mt/stele/compile"
	"github.com/stele-mt/stele/grammar"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
	"github.com/stele-mt/stele/model"
)

// In "le chat noir dort" the best derivation has two matches, and ADV in a gap for ADJ.
const toyRules = `[NP] ||| le [N,1] [ADJ,2] ||| the [2] [1] ||| Cost=0.1 ||| 0-0
[S] ||| [NP,1] dort ||| [1] sleeps ||| Cost=0.1 ||| 1-1
[N] ||| chat ||| cat ||| Cost=0.2 ||| 0-0
[N] ||| chat ||| tomcat ||| Cost=0.9 ||| 0-0
[ADV] ||| noir ||| black ||| Cost=0.2 ||| 0-0
[ADJ] ||| noir ||| dark ||| Cost=3 ||| 0-0
[ADJ] ||| noir ||| black ||| Cost=4 ||| 0-0
[<i>] ||| gras ||| <img/src=x/onerror=alert(1)> ||| <u>Cost=1 ||| 0-0
`

const toyLM = "\\data\\\nngram 1=4\n\n\\1-grams:\n-2\t<unk>\n-99\t<s>\n-1\t</s>\n-1\tthe\n\n\\end\\\n"

func toyWeights() model.Weights {
	return model.Weights{
		"Cost": -1, "<u>Cost": -0.5, "LanguageModel": 0.5, "PassThrough": -5, "Glue": -0.25, "MATCH": 0.5, "NOMATCH": -0.5,
		"subst(ADV,ADJ)": 0.25, "subst(N,ADJ)": -1, "subst(S,GLUE)": 0.125, "subst(<i>,%2C)": -0.5,
	}
}

func compileModel(t testing.TB, dir, rules, lm string, match model.Match) string {
	t.Helper()
	config := model.NewConfig()
	config.Search.Match, config.Languages = match, model.Languages{Source: "fr", Target: "en"}
	check.OK(t, compile.Model(t.Context(), compile.Sources{
		Tables:  []compile.Table{{Path: testdir.Write(t, "rules", rules), Table: grammar.Table{Dialect: grammar.Cdec}}},
		LMs:     []string{testdir.Write(t, "lm.arpa", lm)},
		Weights: toyWeights(),
	}, config, dir, compile.Options{}))
	return dir
}

func configFor(dirs ...string) Config {
	return Config{Dirs: dirs, Limits: DefaultLimits(), Version: "test", Log: log.New(io.Discard, "", 0)}
}

func toyConfig(t testing.TB) Config {
	return configFor(compileModel(t, t.TempDir(), toyRules, toyLM, model.Soft))
}

// running is a Server on a loopback port of its own.
type running struct {
	*Server
	url    string
	client *http.Client
	// interrupt begins a graceful stop, and stop also waits for its end.
	interrupt func()
	stop      func() error
}

func start(t testing.TB, config Config) *running {
	t.Helper()
	s, err := New(config)
	check.OK(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check.OK(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- s.Serve(ctx, listener) }()
	r := &running{
		Server: s, url: "http://" + listener.Addr().String(), interrupt: cancel,
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
	}
	r.stop = sync.OnceValue(func() error { r.client.CloseIdleConnections(); cancel(); return <-served })
	t.Cleanup(func() { check.OK(t, r.stop()); check.OK(t, s.Close()) })
	return r
}

// response has the status 0, and an error as its body, if there was no answer.
type response struct {
	status int
	header http.Header
	body   string
}

// send takes a route such as "GET /healthz", and the names and values of any headers.
func (r *running) send(ctx context.Context, route, body string, headers ...string) response {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, r.url+path, strings.NewReader(body))
	if err != nil {
		return response{body: err.Error()}
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if request.Host = request.Header.Get("Host"); request.Header.Get("Transfer-Encoding") == "chunked" {
		request.ContentLength = -1
	}
	answer, err := r.client.Do(request)
	if err != nil {
		return response{body: err.Error()}
	}
	defer func() { _ = answer.Body.Close() }()
	var content bytes.Buffer
	if _, err := content.ReadFrom(answer.Body); err != nil {
		return response{body: err.Error()}
	}
	return response{answer.StatusCode, answer.Header, content.String()}
}

const translateRoute = "POST /v1/translate"

// sendLater sends a translation request from another goroutine.
func (r *running) sendLater(ctx context.Context, body string) <-chan response {
	answer := make(chan response, 1)
	go func() { answer <- r.send(ctx, translateRoute, body) }()
	return answer
}

func (r response) want(t testing.TB, status int, part string) {
	t.Helper()
	if r.status != status || !strings.Contains(r.body, part) {
		t.Errorf("got %d %.400s\nwant %d with %s", r.status, r.body, status, part)
	}
}

func asJSON[T any](t testing.TB, value T) string {
	t.Helper()
	text, err := json.Marshal(value)
	check.OK(t, err)
	return string(text)
}

// await waits until the metrics have the given line.
func (r *running) await(t *testing.T, line string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for !strings.Contains(r.send(ctx, "GET /metrics", "").body, "\n"+line+"\n") {
		if ctx.Err() != nil {
			t.Fatalf("the metrics never had %s", line)
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// holdThreads keeps every search waiting until release is called.
func (r *running) holdThreads(t *testing.T) (release func()) {
	for range cap(r.searches.threads) {
		r.searches.threads <- struct{}{}
	}
	release = sync.OnceFunc(func() {
		for range cap(r.searches.threads) {
			<-r.searches.threads
		}
	})
	t.Cleanup(release)
	return release
}
