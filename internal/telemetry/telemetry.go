// Package telemetry keeps a server's Prometheus metrics, and counts and logs its HTTP requests.
// Both go by a route's pattern and never by its path, which may hold a secret.
package telemetry

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tilecast/tilecast/proto/api"
)

// Metrics has a registry of its own, so that two servers can share a process.
type Metrics struct {
	*prometheus.Registry
	log       *slog.Logger
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
	outcomes  map[string]*prometheus.CounterVec
}

// New returns the metrics of the process, of Go, and of requests.
func New(log *slog.Logger) *Metrics {
	m := &Metrics{
		Registry: prometheus.NewRegistry(),
		log:      log,
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "tilecast_http_requests_total", Help: "HTTP requests that have ended.",
		}, []string{"method", "route", "status"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "tilecast_http_request_duration_seconds", Help: "Time to answer a request, WebSockets aside.",
			Buckets: prometheus.ExponentialBuckets(0.002, 5, 6),
		}, []string{"route"}),
		outcomes: map[string]*prometheus.CounterVec{},
	}
	m.MustRegister(m.requests, m.durations, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

const succeeded = "ok"

// CountOutcomes adds a counter of the answers to one route, given as "POST /path". Its label
// outcome is "ok" or the error's code. Call it before serving.
func (m *Metrics) CountOutcomes(route, name, help string) {
	counter := prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"outcome"})
	counter.WithLabelValues(succeeded)
	m.MustRegister(counter)
	m.outcomes[route] = counter
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.Registry, promhttp.HandlerOpts{ErrorLog: slog.NewLogLogger(m.log.Handler(), slog.LevelWarn)})
}

// other stands for a method or a path that no route has, so that callers cannot invent labels.
const other = "other"

var methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// Observe is middleware for a chi router. It logs at the debug level.
func (m *Metrics) Observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, response := time.Now(), middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		failure := &failureBody{response: response}
		response.Tee(failure)
		next.ServeHTTP(response, r)

		took, status, outcome := time.Since(start), cmp.Or(response.Status(), http.StatusOK), failure.outcome()
		method, route := other, cmp.Or(chi.RouteContext(r.Context()).RoutePattern(), other)
		if slices.Contains(methods, r.Method) {
			method = r.Method
		}
		m.requests.WithLabelValues(method, route, strconv.Itoa(status)).Inc()
		if status != http.StatusSwitchingProtocols {
			m.durations.WithLabelValues(route).Observe(took.Seconds())
		}
		if counter := m.outcomes[method+" "+route]; counter != nil {
			counter.WithLabelValues(outcome).Inc()
		}
		m.log.DebugContext(r.Context(), "request", "method", method, "route", route, "status", status, "outcome", outcome,
			"bytes", response.BytesWritten(), "ms", took.Milliseconds())
	})
}

// failureBody keeps the body of an answer that is an error.
type failureBody struct {
	response middleware.WrapResponseWriter
	body     []byte
}

func (f *failureBody) failed() bool { return f.response.Status() >= http.StatusBadRequest }

func (f *failureBody) Write(data []byte) (int, error) {
	if f.failed() {
		f.body = append(f.body, data...)
	}
	return len(data), nil
}

func (f *failureBody) outcome() string {
	if !f.failed() {
		return succeeded
	}
	var answer struct{ Error api.Error }
	_ = json.Unmarshal(f.body, &answer) // An answer in another shape has no code.
	return cmp.Or(answer.Error.Code, other)
}
