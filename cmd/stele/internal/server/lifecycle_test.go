package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/model"
)

const chat = `{"text": "chat"}`

func TestBusyServerRefusesAtOnce(t *testing.T) {
	config := toyConfig(t)
	config.Limits.Requests = 2
	s := start(t, config)
	release := s.holdThreads(t)
	first, second := s.sendLater(t.Context(), chat), s.sendLater(t.Context(), chat)
	s.await(t, "stele_requests_in_flight 2")
	third := s.send(t.Context(), translateRoute, chat)
	if third.want(t, http.StatusServiceUnavailable, "limit of 2 requests"); third.header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	s.send(t.Context(), "GET /healthz", "").want(t, http.StatusOK, "ok")
	release()
	(<-first).want(t, http.StatusOK, "cat")
	(<-second).want(t, http.StatusOK, "cat")
}

// endlessConfig gives a model and a request whose search would take many minutes.
func endlessConfig(t *testing.T) (config Config, body string) {
	const words = 60
	var rules, unigrams, bigrams strings.Builder
	rules.WriteString("[X] ||| [X,1] [X,2] ||| [2] [1] ||| Cost=0\n")
	for i := range words {
		fmt.Fprintf(&rules, "[X] ||| a ||| w%d ||| Cost=0\n", i)
		fmt.Fprintf(&unigrams, "-2\tw%d\t-0.1\n", i)
		for j := range words {
			fmt.Fprintf(&bigrams, "-1.%03d\tw%d w%d\n", (i*131+j*j*17)%1000, i, j)
		}
	}
	lm := fmt.Sprintf("\\data\\\nngram 1=%d\nngram 2=%d\n\n\\1-grams:\n-3\t<unk>\n-99\t<s>\t0\n-1\t</s>\n%s\n\\2-grams:\n%s\n\\end\\\n",
		words+3, words*words, &unigrams, &bigrams)
	config = configFor(compileModel(t, t.TempDir(), rules.String(), lm, model.Strict))
	config.Options = stele.Options{Search: stele.Cube, PopLimit: 1_000_000, TableLimit: stele.Unlimited}
	return config, asJSON(t, request{Text: []string{strings.Repeat("a ", 100)}})
}

func TestCancellingStopsTheSearch(t *testing.T) {
	config, body := endlessConfig(t)
	s := start(t, config)
	ctx, cancel := context.WithCancel(t.Context())
	answer := s.sendLater(ctx, body)
	s.await(t, "stele_searches_in_flight 1")
	cancel()
	<-answer
	s.await(t, `stele_requests_total{code="499",path="/v1/translate"} 1`)
	s.await(t, "stele_searches_in_flight 0")
	s.await(t, "stele_sentences_total 0")
	s.send(t.Context(), translateRoute, `{"text": "a"}`).want(t, http.StatusOK, `"text":"w0"`)
}

func TestTimeoutStopsTheSearch(t *testing.T) {
	config, body := endlessConfig(t)
	config.Limits.Timeout = 20 * time.Millisecond
	start(t, config).send(t.Context(), translateRoute, body).want(t, http.StatusGatewayTimeout, "limit of 20ms")
}

func TestStopAnswersRequestsUnderWay(t *testing.T) {
	s := start(t, toyConfig(t))
	release := s.holdThreads(t)
	answer := s.sendLater(t.Context(), chat)
	s.await(t, "stele_requests_in_flight 1")
	s.interrupt()
	for s.send(t.Context(), "GET /healthz", "").status != 0 {
		time.Sleep(time.Millisecond)
	}
	release()
	check.OK(t, s.stop())
	(<-answer).want(t, http.StatusOK, "cat")
}

// replaceModel gives "chat" a translation that names the generation.
func replaceModel(t *testing.T, dir string, generation int) string {
	return compileModel(t, dir, fmt.Sprintf("[X] ||| chat ||| cat%d ||| Cost=1\n", generation), toyLM, model.Strict)
}

func TestReloadLosesNoRequest(t *testing.T) {
	s := start(t, configFor(replaceModel(t, t.TempDir(), 1)))
	first := s.models.current.all[0]
	done, finish := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer finish()
	for range 4 {
		clients.Go(func() {
			for done.Err() == nil && !t.Failed() {
				answer := s.send(t.Context(), translateRoute, `{"text": ["chat", "chat", "chat"]}`)
				var generation int
				_, err := fmt.Sscanf(answer.body, `{"generation":%d`, &generation)
				if err != nil || strings.Count(answer.body, fmt.Sprintf(`"tokens":"cat%d"`, generation)) != 3 {
					t.Errorf("got %d %s", answer.status, answer.body)
				}
			}
		})
	}
	for generation := 2; generation <= 9; generation++ {
		replaceModel(t, s.config.Dirs[0], generation)
		s.send(t.Context(), "POST /v1/reload", "").want(t, http.StatusOK, fmt.Sprintf(`"generation":%d`, generation))
		s.send(t.Context(), translateRoute, chat).want(t, http.StatusOK, fmt.Sprintf("cat%d", generation))
	}
	s.models.retiring.Wait()
	if err := first.Check(); !errors.Is(err, stele.ErrClosed) {
		t.Errorf("the first model is still open: %v", err)
	}
}

func TestWaitingRequestKeepsItsModel(t *testing.T) {
	s := start(t, configFor(replaceModel(t, t.TempDir(), 1)))
	held := s.models.acquire()
	defer held.users.Done()
	replaceModel(t, s.config.Dirs[0], 2)
	s.Reload()
	s.send(t.Context(), translateRoute, chat).want(t, http.StatusOK, "cat2")
	result, err := held.all[0].Translate(t.Context(), "chat", stele.Options{})
	if check.OK(t, err); result.Text() != "cat1" {
		t.Errorf("got %+v", result)
	}
}

func TestFailedReloadKeepsTheModel(t *testing.T) {
	s := start(t, configFor(replaceModel(t, t.TempDir(), 1)))
	other := replaceModel(t, t.TempDir(), 7)
	s.send(t.Context(), "POST /v1/reload", asJSON(t, map[string]string{"path": other})).want(t, http.StatusBadRequest, "no arguments")
	s.send(t.Context(), "POST /v1/reload?path=other", "").want(t, http.StatusBadRequest, "no arguments")

	replaceModel(t, s.config.Dirs[0], 2)
	grammars, err := filepath.Glob(filepath.Join(s.config.Dirs[0], "grammar-*"))
	check.OK(t, err)
	content, err := os.ReadFile(grammars[0])
	check.OK(t, err)
	check.OK(t, os.WriteFile(grammars[0], []byte(strings.Replace(string(content), "cat2", "cat3", 1)), 0o600))
	s.send(t.Context(), "POST /v1/reload", "").want(t, http.StatusInternalServerError, "the previous model stays")
	check.OK(t, os.Remove(filepath.Join(s.config.Dirs[0], model.ConfigFile)))
	s.Reload()

	s.send(t.Context(), translateRoute, chat).want(t, http.StatusOK, "cat1")
	s.await(t, "stele_failed_reloads_total 2")
	s.await(t, "stele_model_generation 1")
}

func TestHealthFailsFromDamageUntilAReload(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not truncate a mapped file")
	}
	s := start(t, configFor(replaceModel(t, t.TempDir(), 1)))
	s.send(t.Context(), translateRoute, chat).want(t, http.StatusOK, "cat1")
	grammars, err := filepath.Glob(filepath.Join(s.config.Dirs[0], "grammar-*"))
	check.OK(t, err)
	check.OK(t, os.Truncate(grammars[0], 0))
	s.send(t.Context(), translateRoute, chat).want(t, http.StatusInternalServerError, "damaged or truncated")
	s.send(t.Context(), "GET /healthz", "").want(t, http.StatusServiceUnavailable, "damaged or truncated")

	replaceModel(t, s.config.Dirs[0], 2)
	s.Reload()
	s.send(t.Context(), "GET /healthz", "").want(t, http.StatusOK, `"generation":2`)
}
