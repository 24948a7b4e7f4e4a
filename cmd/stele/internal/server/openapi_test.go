package server

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/feature"
	"github.com/stele-mt/stele/internal/testkit/check"
)

func servedDescription(t *testing.T, s *running) *openapi3.T {
	document, err := openapi3.NewLoader().LoadFromData([]byte(s.send(t.Context(), "GET /openapi.json", "").body))
	check.OK(t, err)
	check.OK(t, document.Validate(t.Context()))
	return document
}

func TestOpenAPIListsTheRoutesAndFields(t *testing.T) {
	s := start(t, toyConfig(t))
	document := servedDescription(t, s)
	same := func(what string, described, actual []string) {
		slices.Sort(described)
		if slices.Sort(actual); !slices.Equal(described, actual) {
			t.Errorf("%s: described as %v, but are %v", what, described, actual)
		}
	}
	var routes []string
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			routes = append(routes, method+" "+path)
		}
	}
	same("routes", routes, slices.Collect(maps.Keys(s.routes())))

	neverSent := []string{"", "-", "segment"} // no request can turn segments on
	for name, value := range map[string]any{
		"Request": request{}, "Term": stele.Term{}, "Reply": jsonReply{}, "Translation": stele.Report{}, "Hypothesis": stele.Hypothesis{},
		"Link": stele.Link{}, "Tree": stele.Tree{}, "Element": stele.Element{}, "Model": description{},
		"Substitutions": feature.SubstitutionWeights{}, "Status": status{}, "Error": refusal{},
		"SplitRequest": splitRequest{}, "LibreRequest": libreRequest{}, "Detection": detection{}, "Language": libreLanguage{}, "Settings": libreSettings{},
	} {
		var fields []string
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); !slices.Contains(neverSent, key) {
				fields = append(fields, key)
			}
		}
		same("fields of "+name, slices.Collect(maps.Keys(document.Components.Schemas[name].Value.Properties)), fields)
	}
}

func TestRepliesFitTheOpenAPIDescription(t *testing.T) {
	s := start(t, toyConfig(t))
	document := servedDescription(t, s)
	fits := func(content openapi3.Content, contentType, body string) {
		t.Helper()
		media := content.Get(contentType)
		if media == nil {
			t.Fatalf("the type %s is not described", contentType)
		}
		if contentType == "application/json" {
			var value any
			check.OK(t, json.Unmarshal([]byte(body), &value))
			check.OK(t, media.Schema.Value.VisitJSON(value))
		}
	}
	check := func(route, body string, headers ...string) {
		method, path, _ := strings.Cut(route, " ")
		operation := document.Paths.Value(path).GetOperation(method)
		answer := s.send(t.Context(), route, body, headers...)
		described := cmp.Or(operation.Responses.Status(answer.status), operation.Responses.Default())
		if described == nil {
			t.Fatalf("%s: the status %d is not described", route, answer.status)
		}
		fits(described.Value.Content, answer.header.Get("Content-Type"), answer.body)
		if route == translateRoute && answer.status == http.StatusOK {
			fits(operation.RequestBody.Value.Content, "application/json", body)
		}
	}
	for route := range s.routes() {
		check(route, "")
		check(route, "{}")
		check(route, "", "Host", "other.example")
	}
	for _, q := range []string{`"chat"`, `["chat", "noir"]`} {
		check(libreRoute, `{"q": `+q+`, "source": "auto", "target": "en", "alternatives": 2}`)
		check("POST /detect", `{"q": `+q+`}`)
	}
	check("POST /v1/split", chat)
	check(translateRoute, chat)
	check(translateRoute, asJSON(t, request{Text: make([]string, 1001)}))
	check(translateRoute, `{"text": ["le chat noir dort", "", "inconnu"], "nbest": 3, "all_derivations": true, "links": true, "tree": true,
		"pop_limit": 9, "glossary": [{"source": "noir", "target": "jet black"}]}`)
}
