package server

import (
	"encoding/json"
	"encoding/xml"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

func FuzzRequests(f *testing.F) {
	s, err := New(toyConfig(f))
	check.OK(f, err)
	f.Cleanup(func() { check.OK(f, s.Close()) })
	handler := s.handler()
	f.Add(`{"text": ["le chat noir dort", ""], "nbest": 2, "links": true, "tree": true, "pop_limit": 5, "glossary": [{"source": "chat", "target": "puss"}]}`)
	f.Add(`<?xml version="1.0" encoding="latin1"?><methodCall><methodName>translate</methodName><params><param><value><struct>
		<member><name>text</name><value>le chat gras</value></member><member><name>nbest</name><value><i4>2</i4></value></member>
		<member><name>align</name><value><boolean>1</boolean></value></member><member><name>word-align</name><value>true</value></member>
		</struct></value></param></params></methodCall>`)
	f.Add(`{"q": ["<p>le <b>chat</b></p>", ""], "source": "auto", "target": "en", "format": "html", "alternatives": "2"}`)
	f.Add("q=le+chat%0Anoir&source=fr&target=en-GB&alternatives=1")
	f.Add(`{"text": ` + strings.Repeat("[", 20_000))
	f.Add("<methodCall>" + strings.Repeat("<params>", 20_000))
	f.Fuzz(func(t *testing.T, body string) {
		post := func(path string) *httptest.ResponseRecorder {
			reply := httptest.NewRecorder()
			handler.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://localhost"+path, strings.NewReader(body)))
			return reply
		}
		for _, path := range []string{"/v1/translate", "/v1/split", "/translate", "/detect"} {
			if reply := post(path); reply.Code >= http.StatusInternalServerError || !json.Valid(reply.Body.Bytes()) {
				t.Errorf("%s: got %d %s", path, reply.Code, reply.Body)
			}
		}
		var fault struct {
			Code int `xml:"fault>value>struct>member>value>int"`
		}
		if reply := post("/RPC2"); xml.Unmarshal(reply.Body.Bytes(), &fault) != nil || fault.Code >= http.StatusInternalServerError {
			t.Errorf("got %s", reply.Body)
		}
	})
}
