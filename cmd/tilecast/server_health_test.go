package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/db/dbtest"
)

func TestHealthNeedsADatabaseThatWritesAndANodeThatTakesPlayers(t *testing.T) {
	t.Parallel()
	url, outage := dbtest.OwnPostgres(t)
	control := startControlProcess(t, "--db", url)
	startNode(t, control.URL, "a")
	admin, anybody := shellOn(t, control), newCaller(t, control.URL, "")
	await := func(status int, cause string) {
		t.Helper()
		awaitTrue(t, "/healthz says "+http.StatusText(status)+" "+cause, func() bool {
			reply := anybody.send(http.MethodGet, "/healthz", nil)
			return reply.status == status && strings.Contains(string(reply.body), cause)
		})
		anybody.must(http.MethodGet, "/livez", nil)
	}
	await(http.StatusOK, "")
	admin.wants([]string{"nodes", "drain", "a"}, "draining")
	await(http.StatusServiceUnavailable, "no node")
	admin.wants([]string{"nodes", "undrain", "a"}, "again")
	await(http.StatusOK, "")
	outage(func() { await(http.StatusServiceUnavailable, "database") })
	await(http.StatusOK, "")
}
