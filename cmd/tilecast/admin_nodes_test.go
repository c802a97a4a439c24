package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/tilecast/tilecast/internal/controlconn"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestANodeWithAnUnsentSaveIsNotCalledDrained(t *testing.T) {
	t.Parallel()
	control := startControlProcess(t)
	admin := shellOn(t, control)
	//nolint:bodyclose // Dial closes the body itself.
	socket, _, err := websocket.Dial(context.WithoutCancel(t.Context()), control.URL+"/api/v1/node/link",
		&websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + fixedNodeToken}}})
	if err != nil {
		t.Fatal(err)
	}
	link := controlconn.New(t.Context(), socket)
	defer link.Close()
	link.Send(&ctlpb.Up{Kind: &ctlpb.Up_Hello{Hello: &ctlpb.Hello{
		Version: ctlpb.Version, Agent: "1", Name: "a", Load: &ctlpb.Load{Phase: ctlpb.Phase_PHASE_DRAINING},
		Backlog: &ctlpb.Backlog{Waiting: []uint64{7}, Refused: []uint64{8}, DiskFailing: true},
	}}})
	if err := link.Receive(new(ctlpb.Down)); err != nil {
		t.Fatal(err)
	}
	admin.wants([]string{"nodes"}, "2 (disk failing)")
	_, err = tilecast(t, "admin", "--server", control.URL, "--admin-token", fixedAdminToken, "nodes", "drain", "a", "--wait", "1ms")
	if !strings.Contains(fmt.Sprint(err), "saves that the database has not taken (2)") {
		t.Errorf("the drain ends with %v", err)
	}
	link.Send(&ctlpb.Up{Kind: &ctlpb.Up_Backlog{Backlog: &ctlpb.Backlog{}}})
	admin.wants([]string{"nodes", "drain", "a", "--wait", "1m"}, "drained a")
}

func TestTheNodeInsideServeIsShownAndItsDrainOutlivesARestart(t *testing.T) {
	t.Parallel()
	flags := append([]string{"--data", t.TempDir()}, fixedTokenFlags...)
	first := startServe(t, flags...)
	admin := adminShell{t, first}
	name := adminJSON[api.AgentList](admin, "nodes").Nodes[0].Name
	admin.wants([]string{"nodes", "show", name}, "state serving")
	admin.fails("the one inside serve", "nodes", "packages", name)
	admin.wants([]string{"nodes", "drain", name, "--wait", "1m"}, "drained "+name)
	first.Stop()

	admin = adminShell{t, startServe(t, flags...)}
	awaitTrue(t, "the new agent is drained", func() bool { return adminJSON[api.Node](admin, "nodes", "show", name).State == api.NodeDrained })
	admin.wants([]string{"nodes", "show", name}, "drain by the operator")
	admin.wants([]string{"nodes", "undrain", name}, "takes players again")
	admin.wants([]string{"nodes"}, "serving")
}
