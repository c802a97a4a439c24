package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/db/dbtest"
)

func TestMetricsCountSeatsAllocationsAndRequests(t *testing.T) {
	t.Parallel()
	server := e2e.StartServe(t, e2e.TokenFlags...)
	for _, game := range []string{"demo", "nothing"} {
		e2e.NewCaller(t, server.URL, "").Send(http.MethodPost, "/api/v1/sessions", map[string]string{"game": game})
	}
	metrics := string(e2e.NewCaller(t, server.URL, e2e.AdminToken).Must(http.MethodGet, "/metrics", nil))
	for _, want := range []string{
		"tilecast_nodes 1",
		`tilecast_seats{state="waiting"} `,
		`tilecast_allocations_total{outcome="ok"} 1`,
		`tilecast_allocations_total{outcome="unknown_game"} 1`,
		`tilecast_http_requests_total{method="POST",route="/api/v1/sessions",status="404"} 1`,
		"tilecast_turn_allocations 0",
		"go_goroutines ",
	} {
		if !strings.Contains(metrics, "\n"+want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
}

func TestAForwardedRequestCountsOnceAtTheReplicaThatWasAsked(t *testing.T) {
	t.Parallel()
	database := dbtest.PostgresURL(t)
	var admins []e2e.Caller
	for range 2 {
		admins = append(admins, e2e.NewCaller(t, e2e.StartControl(t, "--db", database).URL, e2e.AdminToken))
	}
	// Only the leader can answer this, whichever that is.
	for _, admin := range admins {
		admin.Must(http.MethodGet, "/api/v1/admin/sessions", nil)
	}
	const want = `tilecast_http_requests_total{method="GET",route="/api/v1/admin/sessions",status="200"} 1` + "\n"
	for i, admin := range admins {
		if !strings.Contains(string(admin.Must(http.MethodGet, "/metrics", nil)), want) {
			t.Errorf("replica %d lacks %s", i, want)
		}
	}
}
