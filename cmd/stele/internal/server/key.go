package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
)

// accepts compares digests, so that its time tells nothing of the key or its length.
func (s *Server) accepts(key string) bool {
	given, wanted := sha256.Sum256([]byte(key)), sha256.Sum256([]byte(s.config.Key))
	return s.config.Key == "" || subtle.ConstantTimeCompare(given[:], wanted[:]) == 1
}

// keyInHeader is a bearer token or, since XML-RPC libraries can send nothing else, a password.
func keyInHeader(r *http.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func (s *Server) withKey(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.accepts(keyInHeader(r)) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeRefusal(w, refuse(http.StatusUnauthorized, `the key is missing or wrong: send it as "Authorization: Bearer KEY"`))
			return
		}
		next.ServeHTTP(w, r)
	})
}
