package server

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/testkit/check"
)

func learningConfig(t testing.TB) Config {
	config := toyConfig(t)
	config.Learn = true
	return config
}

func TestSuggestLearnsWithTheKey(t *testing.T) {
	config := learningConfig(t)
	config.Key = "k"
	s := start(t, config)
	for body, want := range map[string]response{
		"q=chat&s=puss":                                      {status: http.StatusForbidden, body: "Invalid API key"},
		"api_key=k&q=chat":                                   {status: http.StatusBadRequest, body: "missing s parameter"},
		"api_key=k&q=chat&s=+":                               {status: http.StatusBadRequest, body: "its target is empty"},
		"api_key=k&q=chat&s=%FF":                             {status: http.StatusBadRequest, body: "not UTF-8"},
		"api_key=k&q=a&q=b&s=puss":                           {status: http.StatusBadRequest, body: "one text"},
		"api_key=k&q=chat&s=Katze&source=fr&target=de":       {status: http.StatusBadRequest, body: "de"},
		"api_key=k&q=chat&s=" + strings.Repeat("a", 100_000): {status: http.StatusRequestEntityTooLarge, body: "limit"},
	} {
		s.send(t.Context(), "POST /suggest", body).want(t, want.status, want.body)
	}
	s.send(t.Context(), "POST /suggest", "api_key=k&q=chat&s=puss", "Sec-Fetch-Site", "cross-site").want(t, http.StatusForbidden, "")
	if pairs := check.Must(stele.Learnt(config.Dirs[0])); len(pairs) > 0 {
		t.Errorf("refused suggestions were learnt: %q", pairs)
	}
	s.send(t.Context(), "POST /suggest", "api_key=k&q=chat&s=puss&source=fr&target=en").want(t, http.StatusOK, `{"success":true}`)
	s.send(t.Context(), "POST /translate", "api_key=k&q=le+chat+noir+dort&source=fr&target=en").want(t, http.StatusOK, "the black puss sleeps")
	s.send(t.Context(), "GET /frontend/settings", "").want(t, http.StatusOK, `"suggestions":true`)
}

func TestReloadTakesUpWhatOthersLearnt(t *testing.T) {
	config := toyConfig(t)
	s := start(t, config)
	check.OK(t, stele.Learn(t.Context(), config.Dirs[0], stele.Pair{Source: "chat", Target: "puss"}))
	s.send(t.Context(), translateRoute, `{"text": "chat"}`).want(t, http.StatusOK, `"text":"cat"`)
	s.Reload()
	s.send(t.Context(), translateRoute, `{"text": "chat"}`).want(t, http.StatusOK, `"text":"puss"`)
}

func TestLearningWhileServingAndReloading(t *testing.T) {
	s := start(t, learningConfig(t))
	var clients sync.WaitGroup
	for client := range 4 {
		clients.Go(func() {
			for i := range 10 {
				source, target := fmt.Sprint("le chat ", client, i), fmt.Sprint("The cat ", i, client)
				s.send(t.Context(), "POST /suggest", fmt.Sprintf(`{"q": %q, "s": %q}`, source, target)).want(t, http.StatusOK, "true")
				s.send(t.Context(), translateRoute, fmt.Sprintf(`{"text": [%q, "le chat dort"], "tree": true}`, source)).want(t, http.StatusOK, target)
				if i%4 == client {
					s.Reload()
				}
			}
		})
	}
	clients.Wait()
}
