package fleet

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/api"
)

func TestATokenReachesOnlyItsOwnNodeAndItsGames(t *testing.T) {
	t.Parallel()
	control := e2e.StartControl(t)
	admin := e2e.ShellOn(t, control)
	secret := func(flags ...string) string {
		return e2e.AdminJSON[struct{ Secret string }](admin, append([]string{"tokens", "create", "rack", "--role", "node"}, flags...)...).Secret
	}
	download := nodeapi.PackagePath + e2e.AdminJSON[struct{ Package string }](admin, "games", "show", "demo").Package
	other := e2e.NewCaller(t, control.URL, secret())
	other.Must(http.MethodGet, download, nil)

	admin.Wants([]string{"assignments", "set", "demo", "--nodes", "a,spare", "--labels", "trusted=yes"}, "spare")
	spare := e2e.NewCaller(t, control.URL, secret("--node", "spare", "--label", "trusted=yes"))
	node := e2e.StartNode(t, control.URL, "a", "--node-token", secret())
	startPlayer(t, control.URL, "demo")
	spare.Must(http.MethodGet, download+"?node=spare", nil)
	spare.Must(http.MethodGet, download+"?label=trusted%3Dyes", nil)
	for _, query := range []string{"", "?node=b", "?node=a", "?node=spare", "?node=b&label=trusted%3Dyes"} {
		if reply := other.Send(http.MethodGet, download+query, nil); reply.Status != http.StatusForbidden {
			t.Errorf("a download with %q gives %d", query, reply.Status)
		}
	}
	goodbye := api.NodeReport{Stopped: true}
	goodbye.Labels, goodbye.Agents, goodbye.Problems = map[string]string{}, []api.AgentProcess{}, []api.Problem{}
	if reply := other.Send(http.MethodPut, nodeapi.StatusPath+"a", goodbye); reply.Status != http.StatusForbidden {
		t.Errorf("a report in another's name gives %d", reply.Status)
	}

	// A node that waits for the name gets it when the first has stopped.
	next := e2e.LaunchNode(t, control.URL, "a")
	next.AwaitLog(regexp.MustCompile("another token is using the name a"))
	node.Stop()
	next.AwaitReady()
}
