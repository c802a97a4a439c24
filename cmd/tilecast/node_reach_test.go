package main

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/api"
)

func TestATokenReachesOnlyItsOwnNodeAndItsGames(t *testing.T) {
	t.Parallel()
	control := startControlProcess(t)
	admin := shellOn(t, control)
	secret := func(flags ...string) string {
		return adminJSON[struct{ Secret string }](admin, append([]string{"tokens", "create", "rack", "--role", "node"}, flags...)...).Secret
	}
	download := nodeapi.PackagePath + adminJSON[struct{ Package string }](admin, "games", "show", "demo").Package
	stranger := newCaller(t, control.URL, secret())
	stranger.must(http.MethodGet, download, nil)

	admin.wants([]string{"assignments", "set", "demo", "--nodes", "a,spare", "--labels", "trusted=yes"}, "spare")
	spare := newCaller(t, control.URL, secret("--node", "spare", "--label", "trusted=yes"))
	node := startNode(t, control.URL, "a", "--node-token", secret())
	sitDown(t, control.URL, "demo")
	spare.must(http.MethodGet, download+"?node=spare", nil)
	spare.must(http.MethodGet, download+"?label=trusted%3Dyes", nil)
	for _, query := range []string{"", "?node=b", "?node=a", "?node=spare", "?node=b&label=trusted%3Dyes"} {
		if reply := stranger.send(http.MethodGet, download+query, nil); reply.status != http.StatusForbidden {
			t.Errorf("a download with %q gives %d", query, reply.status)
		}
	}
	goodbye := api.NodeReport{Stopped: true}
	goodbye.Labels, goodbye.Agents, goodbye.Problems = map[string]string{}, []api.AgentProcess{}, []api.Problem{}
	if reply := stranger.send(http.MethodPut, nodeapi.StatusPath+"a", goodbye); reply.status != http.StatusForbidden {
		t.Errorf("a report in another's name gives %d", reply.status)
	}

	// A node that waits for the name gets it when the first has stopped.
	next := launchNode(t, control.URL, "a")
	next.awaitLog(regexp.MustCompile("another token is using the name a"))
	if err := node.Stop(); err != nil {
		t.Fatal(err)
	}
	next.awaitReady()
}
