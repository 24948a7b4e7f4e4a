package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/stele-mt/stele"
)

// metrics has no label that a client chooses, so its size is fixed.
type metrics struct {
	registry                 *prometheus.Registry
	requests                 *prometheus.CounterVec
	durations                *prometheus.HistogramVec
	sentences, words, copied prometheus.Counter
	faults, failedReloads    prometheus.Counter
	shortages                prometheus.Counter
	generation               prometheus.Gauge
}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "stele_requests_in_flight", Help: "Translation requests that hold a place."},
		func() float64 { return float64(len(s.requests)) })
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "stele_searches_in_flight", Help: "Sentences being searched."},
		func() float64 { return float64(len(s.searches.threads)) })
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "stele_held_bytes", Help: "Memory held by bodies, glossaries and unread replies."},
		func() float64 { return float64(s.pool.size()) })
	return &metrics{
		registry: registry,
		requests: with.NewCounterVec(prometheus.CounterOpts{Name: "stele_requests_total", Help: "Requests answered."}, []string{"path", "code"}),
		durations: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "stele_request_duration_seconds", Help: "Time taken to answer.", Buckets: prometheus.ExponentialBuckets(0.001, 2, 18),
		}, []string{"path"}),
		sentences:     counter("stele_sentences_total", "Sentences translated."),
		shortages:     counter("stele_memory_shortages_total", "Times that searches were stopped for want of memory."),
		words:         counter("stele_words_total", "Input tokens translated."),
		copied:        counter("stele_copied_sentences_total", "Sentences copied because they could not be translated."),
		faults:        counter("stele_xmlrpc_faults_total", "XML-RPC faults, whose HTTP status is 200."),
		failedReloads: counter("stele_failed_reloads_total", "Reloads that kept the previous model."),
		generation:    with.NewGauge(prometheus.GaugeOpts{Name: "stele_model_generation", Help: "1, plus the reloads that succeeded."}),
	}
}

func (m *metrics) handler() http.Handler {
	// A compressor would take a megabyte for each client that is slow to read.
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{DisableCompression: true})
}

func (m *metrics) instrument(path string, handler http.Handler) http.Handler {
	labels := prometheus.Labels{"path": path}
	return promhttp.InstrumentHandlerCounter(m.requests.MustCurryWith(labels),
		promhttp.InstrumentHandlerDuration(m.durations.MustCurryWith(labels), handler))
}

func (m *metrics) count(r *stele.Result) {
	m.sentences.Inc()
	m.words.Add(float64(len(r.Source)))
	if r.Failure != nil {
		m.copied.Inc()
	}
}
