// Package server puts a model behind HTTP: a JSON interface, Moses's XML-RPC
// one, health and metrics, and a page that draws derivations.
package server

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/parallel"
)

//go:embed openapi.json page
var files embed.FS

// Config describes a Server.
type Config struct {
	// Dir is the model's folder, and the only thing that the server ever reads.
	Dir string
	// Options are those of a request that sets none.
	Options stele.Options
	// Threads is how many sentences are searched at once; 0 is all cores.
	Threads int
	Limits  Limits
	// Hosts are the names that the server answers to, besides localhost and IP addresses.
	Hosts   []string
	Version string
	// Log hears of reloads and of the server's own faults, never of users' text.
	Log *log.Logger
}

// Server serves one model at a time.
type Server struct {
	config  Config
	models  models
	metrics *metrics
	// Each holds a token for everything of its kind that is under way.
	requests, searches chan struct{}
}

// New opens the model. Close the Server after use.
func New(config Config) (*Server, error) {
	if err := config.Limits.validate(); err != nil {
		return nil, err
	}
	config.Threads = parallel.Threads(config.Threads)
	s := &Server{
		config:   config,
		requests: make(chan struct{}, config.Limits.Requests),
		searches: make(chan struct{}, config.Threads),
	}
	s.metrics = newMetrics(s)
	m, err := s.open(false)
	if err != nil {
		return nil, err
	}
	s.install(m)
	return s, nil
}

// Serve answers requests until ctx ends, and then finishes those under way.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	// A client that stalls must not keep its place among the requests for ever.
	const transfer = 30 * time.Second
	web := &http.Server{
		Handler:        s.handler(),
		ReadTimeout:    transfer,
		WriteTimeout:   transfer + s.config.Limits.Timeout + transfer,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       s.config.Log,
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	return errors.Join(err, web.Shutdown(context.WithoutCancel(ctx)))
}

// routes are the operations that openapi.json describes.
func (s *Server) routes() map[string]http.Handler {
	return map[string]http.Handler{
		"POST /v1/translate": jsonHandler(s.translateJSON),
		"GET /v1/model":      jsonHandler(s.describe),
		"POST /v1/reload":    jsonHandler(s.reloadJSON),
		"GET /healthz":       jsonHandler(s.health),
		"POST /RPC2":         http.HandlerFunc(s.serveMoses),
		"GET /metrics":       s.metrics.handler(),
		"GET /openapi.json":  fileHandler("openapi.json", "application/json"),
	}
}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, handler := range s.routes() {
		_, path, _ := strings.Cut(pattern, " ")
		mux.Handle(pattern, s.metrics.instrument(path, handler))
	}
	// The types are stated because Windows takes them from its registry, where they can be wrong.
	mux.Handle("GET /{$}", fileHandler("page/index.html", "text/html; charset=utf-8"))
	mux.Handle("GET /style.css", fileHandler("page/style.css", "text/css; charset=utf-8"))
	scripts, _ := fs.Glob(files, "page/*.js") // only a bad pattern fails
	for _, name := range scripts {
		mux.Handle("GET "+strings.TrimPrefix(name, "page"), fileHandler(name, "text/javascript; charset=utf-8"))
	}
	return s.guard(mux)
}

func fileHandler(name, contentType string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		http.ServeFileFS(w, r, files, name)
	})
}
