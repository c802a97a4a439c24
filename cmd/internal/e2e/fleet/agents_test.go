//go:build unix

package fleet

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

// awaitReport waits for the node's report of its agent.
func awaitReport(admin e2e.AdminShell, what string, done func(api.Node) bool) (report api.Node) {
	admin.T.Helper()
	testenv.Await(admin.T, what, func() bool {
		reports := e2e.AdminJSON[struct{ Reports []api.Node }](admin, "nodes", "reports").Reports
		if len(reports) > 0 {
			report = reports[0]
		}
		return len(report.Agents) == 1 && report.Agents[0].State == "running" && done(report)
	})
	return report
}

func TestCrashedAndHungAgentsAreRestartedAndADrainOutlivesThem(t *testing.T) {
	t.Parallel()
	control := e2e.StartControl(t)
	admin, node := e2e.ShellOn(t, control), e2e.StartNode(t, control.URL, "a", "--hung-after", "3s", "--label", "rack=7, disk=ssd")
	player := startPlayer(t, control.URL, "demo")
	report := awaitReport(admin, "the seat is reported", func(r api.Node) bool { return r.InUse == 1 && r.CPU > 0 })
	if report.Seats != 4 || report.MemoryBytes < 1<<20 {
		t.Errorf("the report is %+v", report)
	}
	admin.Wants([]string{"nodes"}, " a 4 1 0 0 ", "disk=ssd,rack=7")

	hit := func(signal syscall.Signal, cause string) {
		t.Helper()
		before := report
		e2e.SignalPID(before.Agents[0].PID, signal)
		report = awaitReport(admin, "the agent is back after "+cause, func(r api.Node) bool {
			return r.Restarts > before.Restarts && strings.Contains(r.Agents[0].LastFailure, cause)
		})
		if syscall.Kill(before.Agents[0].PID, 0) == nil {
			t.Errorf("after %s the old agent is still there", cause)
		}
	}
	hit(syscall.SIGSTOP, "it hung")
	// Its own drain before it leaves is no order of the operator's.
	hit(syscall.SIGTERM, "it was stopped")
	node.AwaitReady()
	player.awaitFrames(2)

	admin.Wants([]string{"nodes", "drain", "a", "--wait", "2m"}, "drained a")
	hit(syscall.SIGKILL, "killed")
	awaitReport(admin, "the new agent is drained", func(r api.Node) bool { return r.State == api.NodeDrained })
	if status := node.Probe("/readyz"); status != http.StatusServiceUnavailable || seatedOn(admin) != "" {
		t.Errorf("the drained node's /readyz is %d, with players on %q", status, seatedOn(admin))
	}

	moved := player.connection.Load()
	admin.Wants([]string{"nodes", "undrain", "a"}, "takes players again")
	node.AwaitReady()
	player.awaitFrames(moved + 1)
	admin.Fails("no node with that name", "nodes", "drain", "b")
	admin.Fails("no node with that name", "nodes", "show", "b")
}

func TestGamesMoveOnWhenANodeIsStoppedOrItsManagerIsKilled(t *testing.T) {
	t.Parallel()
	control := e2e.StartControl(t)
	admin, node := e2e.ShellOn(t, control), e2e.StartNode(t, control.URL, "a")
	player := startPlayer(t, control.URL, "demo")

	next := e2e.StartNode(t, control.URL, "b")
	node.Stop()
	player.awaitFrames(2)
	awaitReport(admin, "the stopped node is forgotten", func(r api.Node) bool { return r.Name == "b" })

	node, next = next, e2e.StartNode(t, control.URL, "c")
	node.Signal(os.Kill)
	// Wait returns only once the agent has gone too.
	_ = node.Wait()
	player.awaitFrames(3)
	session := e2e.AdminJSON[api.LiveSessionList](admin, "sessions").Sessions[0]
	admin.Wants([]string{"sessions", "end", session.Player}, "ending")
	<-player.left
	if session.NodeName != "c" || player.result.Restarts != 0 {
		t.Errorf("the player ended up on %s, after %d restarts", session.NodeName, player.result.Restarts)
	}

	e2e.SignalPID(next.AgentPIDs()[0], syscall.SIGSTOP)
	next.Signal(os.Kill)
	_ = next.Wait()
}

func TestAnAgentShowsNoSecret(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has /proc")
	}
	t.Setenv("TILECAST_NODE_TOKEN", e2e.NodeToken)
	node := e2e.StartNode(t, e2e.StartControl(t).URL, "a")
	for _, file := range []string{"cmdline", "environ"} {
		shown, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", node.AgentPIDs()[0], file))
		if err != nil || len(shown) == 0 || strings.Contains(string(shown), e2e.NodeToken) {
			t.Errorf("the agent's %s cannot be read (%v), or holds the token", file, err)
		}
	}
}

func TestAgentServesProfilesIfItsPortIsFree(t *testing.T) {
	t.Parallel()
	server := e2e.StartControl(t).URL
	first := e2e.StartNode(t, server, "a", "--profile-port", "0")
	address := first.AwaitLog(regexp.MustCompile(`msg="serving profiles" agent=\d+ url=(http://127.0.0.1:(\d+))`))
	e2e.NewCaller(t, address[1], "").Must(http.MethodGet, "/debug/pprof/heap", nil)
	e2e.StartNode(t, server, "b", "--profile-port", address[2]).AwaitLog(regexp.MustCompile("choose another --profile-port"))
}
