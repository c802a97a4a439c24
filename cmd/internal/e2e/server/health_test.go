package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
)

func TestHealthNeedsADatabaseThatWritesAndANodeThatTakesPlayers(t *testing.T) {
	t.Parallel()
	url, outage := dbtest.OwnPostgres(t)
	control := e2e.StartControl(t, "--db", url)
	e2e.StartNode(t, control.URL, "a")
	admin, anybody := e2e.ShellOn(t, control), e2e.NewCaller(t, control.URL, "")
	await := func(status int, cause string) {
		t.Helper()
		testenv.Await(t, "/healthz says "+http.StatusText(status)+" "+cause, func() bool {
			reply := anybody.Send(http.MethodGet, "/healthz", nil)
			return reply.Status == status && strings.Contains(string(reply.Body), cause)
		})
		anybody.Must(http.MethodGet, "/livez", nil)
	}
	await(http.StatusOK, "")
	admin.Wants([]string{"nodes", "drain", "a"}, "draining")
	await(http.StatusServiceUnavailable, "no node")
	admin.Wants([]string{"nodes", "undrain", "a"}, "again")
	await(http.StatusOK, "")
	outage(func() { await(http.StatusServiceUnavailable, "database") })
	await(http.StatusOK, "")
}
