package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/controlconn"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestANodeWithAnUnsentSaveIsNotCalledDrained(t *testing.T) {
	t.Parallel()
	control := e2e.StartControl(t)
	admin := e2e.ShellOn(t, control)
	//nolint:bodyclose // Dial closes the body itself.
	socket, _, err := websocket.Dial(context.WithoutCancel(t.Context()), control.URL+"/api/v1/node/link",
		&websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + e2e.NodeToken}}})
	testenv.Must(t, err)
	link := controlconn.New(t.Context(), socket)
	defer link.Close()
	link.Send(&ctlpb.Up{Kind: &ctlpb.Up_Hello{Hello: &ctlpb.Hello{
		Version: ctlpb.Version, Agent: "1", Name: "a", Load: &ctlpb.Load{Phase: ctlpb.Phase_PHASE_DRAINING},
		Backlog: &ctlpb.Backlog{Waiting: []uint64{7}, Refused: []uint64{8}, DiskFailing: true},
	}}})
	testenv.Must(t, link.Receive(new(ctlpb.Down)))
	admin.Wants([]string{"nodes"}, "2 (disk failing)")
	_, err = e2e.Run(t, "admin", "--server", control.URL, "--admin-token", e2e.AdminToken, "nodes", "drain", "a", "--wait", "1ms")
	if !strings.Contains(fmt.Sprint(err), "saves that the database has not taken (2)") {
		t.Errorf("the drain ends with %v", err)
	}
	link.Send(&ctlpb.Up{Kind: &ctlpb.Up_Backlog{Backlog: &ctlpb.Backlog{}}})
	admin.Wants([]string{"nodes", "drain", "a", "--wait", "1m"}, "drained a")
}

func TestTheNodeInsideServeIsShownAndItsDrainOutlivesARestart(t *testing.T) {
	t.Parallel()
	flags := append([]string{"--data", t.TempDir()}, e2e.TokenFlags...)
	first := e2e.StartServe(t, flags...)
	admin := e2e.AdminShell{T: t, Server: first}
	name := e2e.AdminJSON[api.AgentList](admin, "nodes").Nodes[0].Name
	admin.Wants([]string{"nodes", "show", name}, "state serving")
	admin.Fails("the one inside serve", "nodes", "packages", name)
	said, err := e2e.Command(t.Context(), admin.Args([]string{"nodes", "drain", name, "--wait", "1m"})...).CombinedOutput()
	if err != nil || !strings.Contains(string(said), "warning: no other node can run") || !strings.Contains(string(said), "drained "+name) {
		t.Errorf("draining the only node said %q (%v)", said, err)
	}
	first.Stop()

	admin = e2e.AdminShell{T: t, Server: e2e.StartServe(t, flags...)}
	testenv.Await(t, "the new agent is drained", func() bool { return e2e.AdminJSON[api.Node](admin, "nodes", "show", name).State == api.NodeDrained })
	admin.Wants([]string{"nodes", "show", name}, "drain by the operator")
	admin.Wants([]string{"nodes", "undrain", name}, "takes players again")
	admin.Wants([]string{"nodes"}, "serving")
}
