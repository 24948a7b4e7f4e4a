package server

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// contentPolicy lets the page load its own files and call its own server, and no more.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// guard keeps out the pages of other sites, which a browser lets reach loopback.
func (s *Server) guard(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		switch host := (&url.URL{Host: r.Host}).Hostname(); {
		case !s.answersTo(host):
			writeRefusal(w, refuse(http.StatusForbidden, "this server does not answer to the name %.100q: start it with --allow-host", host))
		case origins.Check(r) != nil:
			writeRefusal(w, refuse(http.StatusForbidden, "requests from the pages of other sites are refused"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// answersTo defeats DNS rebinding: any site can point a name of its own at this
// machine, but none can give its pages an address or localhost as their name.
func (s *Server) answersTo(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil || host == "" { // browsers always send one
		return true
	}
	isHost := func(name string) bool { return strings.EqualFold(name, strings.TrimSuffix(host, ".")) }
	return isHost("localhost") || slices.ContainsFunc(s.config.Hosts, isHost)
}
