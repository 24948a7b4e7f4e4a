package server

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestKey(t *testing.T) {
	config := toyConfig(t)
	config.Key = "open sesame"
	s := start(t, config)
	const form = "q=chat&source=fr&target=en"
	public := []string{"GET /healthz", "GET /health", "GET /openapi.json", "GET /languages", "GET /frontend/settings"}
	for route := range s.routes() {
		for _, header := range []string{"", "Bearer open", "open sesame"} {
			got := s.send(t.Context(), route, form+"&api_key=wrong", "Authorization", header).status
			if refused := got == http.StatusUnauthorized || got == http.StatusForbidden; refused == slices.Contains(public, route) {
				t.Errorf("%s with %q: got %d", route, header, got)
			}
		}
	}
	s.send(t.Context(), libreRoute, form+"&api_key=open+sesame").want(t, http.StatusOK, "cat")
	for _, header := range []string{"Bearer open sesame", "Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:open sesame"))} {
		s.send(t.Context(), libreRoute, form, "Authorization", header).want(t, http.StatusOK, "cat")
		s.send(t.Context(), translateRoute, chat, "Authorization", header).want(t, http.StatusOK, "cat")
		s.send(t.Context(), "POST /RPC2", mosesCall("chat"), "Authorization", header).want(t, http.StatusOK, "cat")
	}
	if settings := s.send(t.Context(), "GET /frontend/settings", "").body; !strings.Contains(settings, `"keyRequired":true`) {
		t.Errorf("got %s", settings)
	}
}
