package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/testkit/check"
)

// jsonReply is what translateJSON writes piece by piece.
type jsonReply struct {
	Generation   int            `json:"generation"`
	Translations []stele.Report `json:"translations"`
}

func TestRepliesAreTheLibrarys(t *testing.T) {
	config := toyConfig(t)
	m, err := stele.Open(config.Dirs[0])
	check.OK(t, err)
	defer func() { check.OK(t, m.Close()) }()
	lines := []string{"le chat noir dort", "", "chat ||| <s> [X,1] \"zèbre\"", strings.Repeat("chat noir . ", 100), `<seg grammar="rules">chat</seg>`, `"hypotheses":[`}
	results, err := m.TranslateAll(t.Context(), lines, stele.Options{NBest: 3, Links: true, Tree: true, PopLimit: 50}, 1)
	check.OK(t, err)
	want := jsonReply{Generation: 1}
	for i := range results {
		want.Translations = append(want.Translations, results[i].Report())
	}
	for _, config.Threads = range []int{1, 4} {
		body := asJSON(t, request{Text: lines, NBest: 3, Links: true, Tree: true, PopLimit: 50})
		start(t, config).send(t.Context(), translateRoute, body).want(t, http.StatusOK, asJSON(t, want))
	}
}

func TestTranslate(t *testing.T) {
	s := start(t, toyConfig(t))
	for _, c := range []struct{ body, want string }{
		{`{"text": "le chat noir dort"}`, `"text":"the black cat sleeps"}]`},
		{"\uFEFF{\r\n\"text\": \" le\\tchat\\r\\nnoir dort\\n\"\r\n}\r\n", `"text":"the black cat sleeps"}]`},
		{`{"text": "le chat noir dort", "glossary": [{"source": "chat", "target": "house tiger"}]}`, `"text":"the black house tiger sleeps"}]`},
		{`{"text": "chat"}`, `"text":"cat"}]`}, // the glossary does not linger
		{`{"text": "<n translation=\"dog\">chat</n>"}`, `"source":["\u003cn",`},
		{`{"text": []}`, `"translations":[]`},
	} {
		s.send(t.Context(), translateRoute, c.body).want(t, http.StatusOK, c.want)
	}
	s.await(t, "stele_sentences_total 5")
	s.await(t, `stele_requests_total{code="200",path="/v1/translate"} 6`)
}

func TestRefusals(t *testing.T) {
	config := toyConfig(t)
	config.Limits.BodyBytes, config.Limits.Batch, config.Limits.Characters = 200, 3, 10
	config.Limits.NBest, config.Limits.Hypotheses, config.Limits.PopLimit = 4, 6, 50
	s := start(t, config)
	padded := func(size int) string { return fmt.Sprintf("%-*s", size, `{"text": "chat"}`) }
	for _, c := range []struct {
		body   string
		status int
		want   string
	}{
		{padded(200), 200, "cat"},
		{padded(201), 413, "limit of 200 bytes"},
		{`{"text": ["a", "b", "éééééééééé"], "nbest": 2, "pop_limit": 50}`, 200, "éé"},
		{`{"text": ["a", "b", "c", "d"]}`, 413, "4 sentences, and the limit is 3"},
		{`{"text": ["a", "ééééééééééé"]}`, 413, "sentence 2 has 11 characters"},
		{`{"text": ["a", "b"], "nbest": 4}`, 413, "8 translations in all"},
		{`{"text": "a", "nbest": 5}`, 400, "from 1 to 4, not 5"},
		{`{"text": "a", "nbest": -1}`, 400, "not -1"},
		{`{"text": "a", "nbest": "2"}`, 400, "nbest cannot be this string"},
		{`{"text": "a", "pop_limit": 51}`, 400, "from 1 to 50"},
		{`{"text": "a", "pop_limit": -1}`, 400, "from 1 to 50"},
		{`{"text": "a", "glossary": [{"source": "a"}]}`, 400, "term 1 of the glossary"},
		{`{"text": "a", "glossary": "terms.tsv"}`, 400, "glossary cannot be this string"},
		{`{"text": "a", "weights": "weights"}`, 400, `unknown field \"weights\"`},
		{`{"text": 7}`, 400, "a string or a list of strings"},
		{`{"text": "a"} {"text": "b"}`, 400, "more after"},
		{"{\"text\": \"caf\xe9\"}", 400, "not UTF-8"},
		{`{"text": "a"`, 400, "unexpected EOF"},
		{`["a"]`, 400, "the body cannot be this array"},
		{`{"text": null}`, 400, "is missing"},
		{``, 400, "is missing"},
	} {
		s.send(t.Context(), translateRoute, c.body).want(t, c.status, c.want)
	}
	s.send(t.Context(), translateRoute, padded(201), "Transfer-Encoding", "chunked").want(t, 413, "limit of 200 bytes")
	s.await(t, "stele_requests_in_flight 0")
}

// The names below are only ever values of headers: every request goes to the test's own port.
func TestOtherSitesAreRefused(t *testing.T) {
	config := toyConfig(t)
	config.Hosts = []string{"mt.example"}
	s := start(t, config)
	for _, host := range []string{"localhost", "LOCALHOST:8080", "127.0.0.1:1", "[::1]:8080", "mt.example:443", "mt.example."} {
		s.send(t.Context(), "GET /healthz", "", "Host", host).want(t, http.StatusOK, "ok")
	}
	for route := range s.routes() {
		for _, host := range []string{"other.example", "localhost.other.example:8080", "127.0.0.1.other.example"} {
			s.send(t.Context(), route, "", "Host", host).want(t, http.StatusForbidden, "--allow-host")
		}
		if strings.HasPrefix(route, "POST") {
			for _, header := range [][]string{{"Origin", "http://other.example"}, {"Origin", "null"}, {"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}} {
				s.send(t.Context(), route, "", header...).want(t, http.StatusForbidden, "other sites")
			}
		}
	}
	s.send(t.Context(), translateRoute, `{"text": "chat"}`, "Origin", s.url).want(t, http.StatusOK, "cat")
	for _, path := range []string{"/model.toml", "/weights", "/page/main.js"} {
		s.send(t.Context(), "GET "+path, "").want(t, http.StatusNotFound, "")
	}
}

func TestDescriptionSpellsLabelsAsTreesDo(t *testing.T) {
	start(t, toyConfig(t)).send(t.Context(), "GET /v1/model", "").want(t, http.StatusOK, `"substitutions":[{"match":0.5,"mismatch":-0.5,"pairs":[`+
		`{"filler":"S","gap":"","weight":0.125},{"filler":"\u003ci\u003e","gap":",","weight":-0.5},`+
		`{"filler":"ADV","gap":"ADJ","weight":0.25},{"filler":"N","gap":"ADJ","weight":-1}]}]`)
}
