package telemetry

import (
	"bytes"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

// observe makes a few requests, each with SECRET wherever a caller can put it.
func observe(level slog.Level, outcomes ...string) (logged, metrics string) {
	var written bytes.Buffer
	log := slog.New(slog.NewTextHandler(&written, &slog.HandlerOptions{Level: level}))
	m := New(log)
	m.CountOutcomes("POST /seats/{session}", "seats_total", "Seats.")
	router := chi.NewRouter()
	router.Use(m.Observe)
	router.Post("/seats/{session}", httpapi.HandlerFunc(log, func(_ http.ResponseWriter, r *http.Request) error {
		return map[string]error{
			"full":   api.NoSeat.Errorf("SECRET has no seat"),
			"broken": errors.New("the disk is gone"),
		}[r.URL.Query().Get("outcome")]
	}))
	send := func(method, target string) {
		request := httptest.NewRequest(method, target, nil)
		request.Header.Set("Authorization", "Bearer SECRET")
		router.ServeHTTP(httptest.NewRecorder(), request)
	}
	for _, outcome := range outcomes {
		send(http.MethodPost, "/seats/SECRET?q=SECRET&outcome="+outcome)
	}
	send("SECRET", "/SECRET")
	scraped := httptest.NewRecorder()
	m.Handler().ServeHTTP(scraped, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return written.String(), scraped.Body.String()
}

func TestRequestsAreCountedAndLoggedByRouteAlone(t *testing.T) {
	logged, metrics := observe(slog.LevelDebug, "fine", "full", "full", "broken")
	for _, want := range []string{
		`seats_total{outcome="ok"} 1`,
		`seats_total{outcome="no_seat"} 2`,
		`seats_total{outcome="internal"} 1`,
		`tilecast_http_requests_total{method="POST",route="/seats/{session}",status="503"} 2`,
		`tilecast_http_requests_total{method="other",route="other",status="405"} 1`,
		`tilecast_http_request_duration_seconds_count{route="/seats/{session}"} 4`,
		`msg=request method=POST route=/seats/{session} status=503 outcome=no_seat`,
		`msg="request failed" method=POST route=/seats/{session} error="the disk is gone"`,
	} {
		if !strings.Contains(logged+metrics, want) {
			t.Errorf("there is no %s", want)
		}
	}
	if strings.Contains(logged+metrics, "SECRET") {
		t.Errorf("a secret came out:\n%s%s", logged, metrics)
	}
}

func TestRequestsAreNotLoggedByDefault(t *testing.T) {
	if logged, _ := observe(slog.LevelInfo, "fine", "full"); logged != "" {
		t.Errorf("logged %s", logged)
	}
}
