//go:build unix

package main

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/tilecast/tilecast/proto/api"
)

// awaitReport waits for the node's report of its agent.
func awaitReport(admin adminShell, what string, done func(api.Node) bool) (report api.Node) {
	admin.t.Helper()
	awaitTrue(admin.t, what, func() bool {
		reports := adminJSON[struct{ Reports []api.Node }](admin, "nodes", "reports").Reports
		if len(reports) > 0 {
			report = reports[0]
		}
		return len(report.Agents) == 1 && report.Agents[0].State == "running" && done(report)
	})
	return report
}

func TestCrashedAndHungAgentsAreRestartedAndADrainOutlivesThem(t *testing.T) {
	t.Parallel()
	control := startControlProcess(t)
	admin, node := shellOn(t, control), startNode(t, control.URL, "a", "--hung-after", "3s", "--label", "rack=7, disk=ssd")
	player := sitDown(t, control.URL, "demo")
	report := awaitReport(admin, "the seat is reported", func(r api.Node) bool { return r.InUse == 1 && r.CPU > 0 })
	if report.Seats != 4 || report.MemoryBytes < 1<<20 {
		t.Errorf("the report is %+v", report)
	}
	admin.wants([]string{"nodes"}, " a 4 1 0 0 ", "disk=ssd,rack=7")

	hit := func(signal syscall.Signal, cause string) {
		t.Helper()
		before := report
		signalPID(before.Agents[0].PID, signal)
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
	node.awaitReady()
	player.awaitFrames(2)

	admin.wants([]string{"nodes", "drain", "a", "--wait", "2m"}, "drained a")
	hit(syscall.SIGKILL, "killed")
	awaitReport(admin, "the new agent is drained", func(r api.Node) bool { return r.State == api.NodeDrained })
	if status := node.Probe("/readyz"); status != http.StatusServiceUnavailable || seatedOn(admin) != "" {
		t.Errorf("the drained node's /readyz is %d, with players on %q", status, seatedOn(admin))
	}

	moved := player.connection.Load()
	admin.wants([]string{"nodes", "undrain", "a"}, "takes players again")
	node.awaitReady()
	player.awaitFrames(moved + 1)
	admin.fails("no node with that name", "nodes", "drain", "b")
	admin.fails("no node with that name", "nodes", "show", "b")
}

func TestGamesMoveOnWhenANodeIsStoppedOrItsManagerIsKilled(t *testing.T) {
	t.Parallel()
	control := startControlProcess(t)
	admin, node := shellOn(t, control), startNode(t, control.URL, "a")
	player := sitDown(t, control.URL, "demo")

	next := startNode(t, control.URL, "b")
	if err := node.Stop(); err != nil {
		t.Errorf("SIGTERM ended the node with %v", err)
	}
	player.awaitFrames(2)
	awaitReport(admin, "the stopped node is forgotten", func(r api.Node) bool { return r.Name == "b" })

	node, next = next, startNode(t, control.URL, "c")
	node.Signal(os.Kill)
	// Wait returns only once the agent has gone too.
	_ = node.Wait()
	player.awaitFrames(3)
	session := adminJSON[struct{ Sessions []api.LiveSession }](admin, "sessions").Sessions[0]
	admin.wants([]string{"sessions", "end", session.Player}, "ending")
	if <-player.left; session.NodeName != "c" || player.result.Restarts != 0 {
		t.Errorf("the player ended up on %s, after %d restarts", session.NodeName, player.result.Restarts)
	}

	signalPID(next.AgentPIDs()[0], syscall.SIGSTOP)
	next.Signal(os.Kill)
	_ = next.Wait()
}

func TestAnAgentShowsNoSecret(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has /proc")
	}
	t.Setenv("TILECAST_NODE_TOKEN", fixedNodeToken)
	node := startNode(t, startControlProcess(t).URL, "a")
	for _, file := range []string{"cmdline", "environ"} {
		shown, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", node.AgentPIDs()[0], file))
		if err != nil || len(shown) == 0 || strings.Contains(string(shown), fixedNodeToken) {
			t.Errorf("the agent's %s cannot be read (%v), or holds the token", file, err)
		}
	}
}

func TestAgentServesProfilesIfItsPortIsFree(t *testing.T) {
	t.Parallel()
	server := startControlProcess(t).URL
	first := startNode(t, server, "a", "--profile-port", "0")
	address := first.awaitLog(regexp.MustCompile(`msg="serving profiles" agent=\d+ url=(http://127.0.0.1:(\d+))`))
	newCaller(t, address[1], "").must(http.MethodGet, "/debug/pprof/heap", nil)
	startNode(t, server, "b", "--profile-port", address[2]).awaitLog(regexp.MustCompile("choose another --profile-port"))
}
