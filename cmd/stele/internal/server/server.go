// Package server puts models behind HTTP: a JSON interface, those of
// LibreTranslate and Moses, health and metrics, and a page that draws derivations.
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
	"sync"
	"sync/atomic"
	"time"

	"github.com/stele-mt/stele"
	"github.com/stele-mt/stele/internal/parallel"
)

//go:embed openapi.json page
var files embed.FS

// transferTime is how long a client may take to send a request, or to read a short reply.
const transferTime = 30 * time.Second

// Config describes a Server.
type Config struct {
	// Dirs are the models' folders, and the only things that the server ever reads.
	Dirs []string
	// Options are those of a request that sets none.
	Options stele.Options
	// Threads is how many sentences are searched at once; 0 is all cores.
	Threads int
	Limits  Limits
	// Hosts are the names that the server answers to, besides localhost and IP addresses.
	Hosts []string
	// Key, unless empty, is what a client must know to use the models.
	Key string
	// Learn lets clients add pairs to the models.
	Learn   bool
	Version string
	// Log hears of reloads and of the server's own faults, never of users' text.
	Log *log.Logger
}

// Server serves one model for each pair of languages.
type Server struct {
	config   Config
	models   models
	metrics  *metrics
	requests tokens
	parsers  tokens // parsing takes many times the memory of a body, so large ones take turns
	pool     pool
	searches searches
	watchdog *watchdog
	sessions atomic.Uint32 // that Moses's clients have opened
}

// New opens the models. Close the Server after use.
func New(config Config) (*Server, error) {
	if err := config.Limits.validate(); err != nil {
		return nil, err
	}
	config.Options.Input.Markup = stele.PassThrough // only XML-RPC reads markup
	config.Threads = parallel.Threads(config.Threads)
	s := &Server{
		config:   config,
		requests: make(tokens, config.Limits.Requests),
		parsers:  make(tokens, 1),
		pool:     newPool(config.Limits.Memory),
		searches: newSearches(config.Threads),
	}
	s.metrics = newMetrics(s)
	opened, err := s.open(false)
	if err != nil {
		return nil, err
	}
	s.install(opened)
	warn := sync.OnceFunc(func() {
		config.Log.Print("searches were stopped for want of memory; if that is common, raise --max-memory or lower --threads")
	})
	s.watchdog = startWatchdog(&s.searches, config.Limits.Memory, s.models.freeIdleMemory, func() { s.metrics.shortages.Inc(); warn() })
	return s, nil
}

// Close closes the models. Call it once Serve and any Reload have returned.
func (s *Server) Close() error {
	s.watchdog.stop()
	s.models.retiring.Wait()
	return s.models.current.retire()
}

// Serve answers requests until ctx ends, and then finishes those under way.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	web := &http.Server{
		Handler: s.handler(),
		// A client that stalls must not keep its place among the requests for ever.
		ReadTimeout:    transferTime,
		WriteTimeout:   transferTime,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 8 << 10, // parsed, they can take thirty times as much
		ConnState:      newConnections(s.config.Limits.connections()).track,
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
		"POST /v1/translate": s.withKey(s.admitJSON((*call).translateJSON)),
		"POST /v1/split":     s.withKey(s.admitJSON((*call).splitJSON)),
		"GET /v1/model":      s.withKey(jsonHandler(s.describe)),
		"POST /v1/reload":    s.withKey(jsonHandler(s.reloadJSON)),
		"POST /RPC2":         s.withKey(http.HandlerFunc(s.serveMoses)),
		"GET /metrics":       s.withKey(s.metrics.handler()),
		"GET /healthz":       jsonHandler(s.health),
		"GET /openapi.json":  fileHandler("openapi.json", "application/json"),
		// LibreTranslate's clients send their key in the body, and none with a GET.
		"POST /translate":        s.admitJSON((*call).translateLibre),
		"POST /detect":           s.admitJSON((*call).detectLibre),
		"POST /suggest":          s.admitJSON((*call).suggestLibre),
		"GET /languages":         jsonHandler(s.listLanguages),
		"GET /frontend/settings": jsonHandler(s.frontendSettings),
		"GET /health":            jsonHandler(s.health),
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
