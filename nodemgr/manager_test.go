package nodemgr

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

// TestMain lets the test binary act as an agent.
func TestMain(m *testing.M) {
	if !slices.Equal(os.Args[1:], []string{"agent"}) {
		m.Run()
		return
	}
	err := RunAgent(context.Background(), os.Stdin, os.Stdout, func(child *Child) (Agent, error) {
		switch child.Kind {
		case "broken":
			return nil, errors.New("no device answers")
		case "losing", "keeping", "slow", "wedged":
			return newStoppingAgent(child.Kind), nil
		case "chatty":
			fmt.Println("hello")
		}
		return &scriptedAgent{child: child}, nil
	})
	if err != nil {
		os.Exit(1)
	}
}

// scriptedAgent tells what it was given, as a problem of the node's. Of the kind "stuck", it is unresponsive.
type scriptedAgent struct {
	child     *Child
	inventory atomic.Pointer[Inventory]
}

func (a *scriptedAgent) SetInventory(inventory Inventory) { a.inventory.Store(&inventory) }
func (a *scriptedAgent) Run(ctx context.Context) error    { <-ctx.Done(); return nil }
func (a *scriptedAgent) Drain(context.Context) error      { return nil }
func (a *scriptedAgent) Responsive(context.Context) bool  { return a.child.Kind != "stuck" }

func (a *scriptedAgent) Status() nodeapi.AgentStatus {
	inventory := a.inventory.Load()
	text := fmt.Sprintf("agent %d lacks %v", a.child.Number, inventory.Lacks)
	for _, game := range slices.Sorted(maps.Keys(inventory.Games)) {
		data, _ := a.child.Fetch(context.Background(), inventory.Games[game])
		text += fmt.Sprintf(" and plays %s", data[len(data)-min(len(data), 2):])
	}
	return nodeapi.AgentStatus{Seats: 3, Linked: true, Problems: []api.Problem{{Error: text}}}
}

type testNode struct {
	*Manager
	t      *testing.T
	server *fakeServer
}

func newTestNode(t *testing.T, server *fakeServer, adjust func(*Config)) testNode {
	self, err := os.Executable()
	testenv.Must(t, err)
	config := Config{
		Server: "http://control", NodeToken: "token", Name: "a", Dir: t.TempDir(), Validate: validateByName, PollEvery: 20 * time.Millisecond,
		Command: func() *exec.Cmd { return exec.Command(self, "agent") },
		HTTP:    &http.Client{Transport: server}, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	adjust(&config)
	manager, err := New(config)
	testenv.Must(t, err)
	return testNode{manager, t, server}
}

func startManager(t *testing.T, server *fakeServer, adjust func(*Config)) testNode {
	node := newTestNode(t, server, adjust)
	var running sync.WaitGroup
	running.Go(func() {
		if err := node.Run(t.Context()); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(running.Wait)
	return node
}

func (n testNode) await(what string, done func(api.NodeReport) bool) (report api.NodeReport) {
	n.t.Helper()
	testenv.Eventually(n.t, func() error {
		n.server.change(func() { report = n.server.report })
		if !done(report) {
			return fmt.Errorf("no report says that %s; the last is %+v", what, report.NodeSummary)
		}
		return nil
	})
	return report
}

func (n testNode) awaitAgents(want ...string) api.NodeReport {
	n.t.Helper()
	return n.await(strings.Join(want, "; "), func(report api.NodeReport) bool {
		return len(report.Agents) == len(want) && slices.EqualFunc(report.Problems, want, func(p api.Problem, text string) bool { return p.Error == text })
	})
}

func TestAKindOfPackageHasAnAgentForAsLongAsItIsAssigned(t *testing.T) {
	t.Parallel()
	server := newFakeServer()
	server.publish("snake", "ordinary")
	node := startManager(t, server, func(*Config) {})
	node.awaitAgents("agent 0 lacks []")

	server.publish("app", "phone: v1")
	before := node.awaitAgents("agent 0 lacks [app]", "agent 1 lacks [] and plays v1")
	if before.Seats != 6 || before.Agents[1].Kind != "phone" || !node.Ready() {
		t.Errorf("the node is %+v", before.NodeSummary)
	}
	digest := server.publish("app", "phone: v2")
	node.awaitAgents("agent 0 lacks [app]", "agent 1 lacks [] and plays v2")
	if _, err := node.cache.choose(t.Context(), ordinary, "app", digest); err == nil {
		t.Error("the ordinary agent may play it too")
	}

	testenv.Must(t, os.WriteFile(node.cache.dir.path(digest), []byte("damaged"), 0o600))
	after := node.await("the damaged file is back", func(api.NodeReport) bool {
		_, err := node.cache.dir.read(digest)
		return err == nil
	})
	if after.Agents[1].PID != before.Agents[1].PID {
		t.Errorf("the agent was replaced: %+v", after.Agents)
	}

	server.change(func() { delete(server.games, "app") })
	if last := node.awaitAgents("agent 0 lacks []"); last.Restarts != 0 {
		t.Errorf("there were %d restarts", last.Restarts)
	}
}

func TestAFailingAgentIsRestartedAndItsCauseReported(t *testing.T) {
	for kind, cause := range map[string]string{"broken": "no device answers", "stuck": "it hung", "chatty": "garbled"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			server := newFakeServer()
			server.publish("app", kind+":")
			node := startManager(t, server, func(c *Config) {
				if kind == "stuck" {
					c.HungAfter = 300 * time.Millisecond
				}
			})
			node.await("it failed twice, as "+cause, func(r api.NodeReport) bool {
				return len(r.Agents) == 2 && r.Agents[1].Restarts >= 2 && strings.Contains(r.Agents[1].LastFailure, cause)
			})
		})
	}
}

func TestRestartsBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var starts []time.Duration
		began := time.Now()
		t.Cleanup(func() {
			if got := fmt.Sprint(starts); got != "[0s 100ms 300ms 700ms 1.5s 3.1s 6.3s 12.7s 25.5s 51.1s 1m21.1s 1m51.1s]" {
				t.Errorf("the agent was started at %s", got)
			}
		})
		node := startManager(t, newFakeServer(), func(c *Config) {
			c.PollEvery, c.Log = 5*time.Second, slog.New(slog.DiscardHandler)
			c.Command = func() *exec.Cmd {
				starts = append(starts, time.Since(began))
				return exec.Command("no-such-program-anywhere")
			}
		})
		time.Sleep(2 * time.Minute)
		node.await("it is restarting", func(r api.NodeReport) bool { return r.Restarts == 12 && r.Agents[0].State == "restarting" })
		if node.Ready() {
			t.Error("a node with no agent is ready")
		}
	})
}
