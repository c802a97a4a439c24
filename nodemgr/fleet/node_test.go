package fleet

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestANodesAgentsCountAsOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, labels := newBed(t, idleSeat), map[string]string{"region": "eu"}
		b.change(func() {
			b.others = []ctlpb.LinkedAgent{
				{ID: "a2", Name: "机房:1", Unsent: 2, DiskFailing: true, Labels: labels, Load: &ctlpb.Load{Cpu: 0.25, MemoryBytes: 100}},
				{ID: "a3", Name: "annex"},
				{ID: "a4", Name: "机房:1", Unsent: 1, Labels: labels, Load: &ctlpb.Load{Cpu: float32(math.NaN()), MemoryBytes: 20}},
			}
		})
		// A browser escapes the colon, and Go does not.
		for _, name := range []string{"%E6%9C%BA%E6%88%BF%3A1", "%E6%9C%BA%E6%88%BF:1"} {
			if n := get[api.Node](b, "/fleet/"+name); len(n.Links) != 2 || n.Unsent != 3 || n.MemoryBytes != 120 || n.Labels["region"] != "eu" {
				t.Errorf("the node is %+v", n)
			}
		}
		var ids string
		for _, agent := range get[api.AgentList](b, "/nodes").Nodes {
			ids += agent.ID
		}
		if nodes := get[api.NodeList](b, "/fleet").Total; ids != "a1a2a3a4" || nodes != 3 {
			t.Errorf("the agents are %s, on %d nodes", ids, nodes)
		}
		b.wantMetrics("nodes 3", `node_cpu_ratio{node="机房:1"} 0.25`, `node_memory_bytes{node="机房:1"} 120`,
			`node_label{key="region",node="机房:1",value="eu"} 1`, `node_unsent_saves{node="机房:1"} 3`,
			`node_disk_failing{node="机房:1"} 1`, `node_disk_failing{node="box"} 0`)
	})
}

func TestANodesState(t *testing.T) {
	agent := func(phase ctlpb.Phase, state ctlpb.SeatState) ctlpb.LinkedAgent {
		return ctlpb.LinkedAgent{Load: &ctlpb.Load{Phase: phase}, Seats: []ctlpb.LinkedSeat{{Status: &ctlpb.SeatStatus{State: state}}}}
	}
	const idle, held = ctlpb.SeatState_SEAT_STATE_IDLE, ctlpb.SeatState_SEAT_STATE_HELD
	open, taken := agent(ctlpb.Phase_PHASE_SERVING, idle), agent(ctlpb.Phase_PHASE_SERVING, held)
	empty, stopping := agent(ctlpb.Phase_PHASE_DRAINING, idle), agent(ctlpb.Phase_PHASE_STOPPING, held)
	strained, unsent := open, empty
	strained.Load, unsent.Unsent = &ctlpb.Load{Full: true}, 1
	type agents = []ctlpb.LinkedAgent
	for name, test := range map[string]struct {
		agents agents
		drain  *api.Drain
		want   api.NodeState
	}{
		"a free seat":                   {agents{taken, open}, nil, api.NodeServing},
		"no free seat, or no CPU":       {agents{taken, strained}, nil, api.NodeFull},
		"one agent of two is stopping":  {agents{open, stopping}, nil, api.NodeServing},
		"the node is stopping":          {agents{stopping}, nil, api.NodeDraining},
		"a drain was just called off":   {agents{empty}, nil, api.NodeServing},
		"one agent has not confirmed":   {agents{empty, open}, &api.Drain{}, api.NodeDraining},
		"a game is left":                {agents{empty, stopping}, &api.Drain{}, api.NodeDraining},
		"a save is left":                {agents{unsent}, &api.Drain{}, api.NodeDraining},
		"nothing is left":               {agents{empty, empty}, &api.Drain{}, api.NodeDrained},
		"no link, so games may be left": {nil, &api.Drain{}, api.NodeDown},
	} {
		if got := new(Fleet).join("a", &sources{agents: test.agents, record: record{drain: test.drain}}).State; got != test.want {
			t.Errorf("%s: it is %s, want %s", name, got, test.want)
		}
	}
}

func TestADrainedNodeIsNotDrainingAndItsSeatsAreNotFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, idleSeat, playing("ann", "direct", 0))
		want := func(draining, drained int, seats api.SeatCounts) {
			t.Helper()
			if now := get[api.Activity](b, "/activity"); now.Nodes != 1 || now.Draining != draining || now.Drained != drained || now.Seats != seats {
				t.Errorf("the activity is %+v", now)
			}
			b.wantMetrics(fmt.Sprint("nodes_draining ", draining), fmt.Sprint("nodes_drained ", drained), fmt.Sprint(`seats{state="idle"} `, seats.Idle))
		}
		b.call(http.MethodPut, "/nodes/box/drain")
		want(1, 0, api.SeatCounts{Busy: 1})
		b.put(1, idleSeat)
		want(0, 1, api.SeatCounts{})
		b.call(http.MethodDelete, "/nodes/box/drain")
		want(0, 0, api.SeatCounts{Idle: 2})
		if got := b.call(http.MethodPut, "/nodes/nobody/drain").Code; got != http.StatusNotFound {
			t.Errorf("draining no node = %d", got)
		}
	})
}

func TestADrainIsStoredWithWhoAskedForIt(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		first, follower := openBed(t, d), openBed(t, d)
		if got := first.call(http.MethodPut, "/nodes/box/drain").Code; got != http.StatusAccepted {
			t.Fatalf("a drain = %d", got)
		}
		noon, proceed := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC), func(*sql.Tx) error { return nil }
		removal := api.Drain{By: api.ByAutoscaler, Since: noon, RemovedAt: noon.Add(time.Minute)}
		err := errors.Join(
			first.SetDrains(t.Context(), map[string]*api.Drain{"box": {By: api.ByAutoscaler}, "old": &removal}, proceed),
			first.SetDrains(t.Context(), map[string]*api.Drain{"box": nil}, proceed),
			follower.records.refresh(t.Context()))
		testenv.Must(t, err)
		for name, b := range map[string]*bed{"the leader": first, "a follower": follower, "a new server": openBed(t, d)} {
			box, old := get[api.Node](b, "/fleet/box"), get[api.Node](b, "/fleet/old")
			if box.State != api.NodeDrained || box.Drain.By != api.ByOperator || box.Drain.Operator != "olga" || *old.Drain != removal {
				t.Errorf("%s has %+v and %+v", name, box, old)
			}
			if listed := get[api.NodeList](b, "/fleet").Total; listed != 1 {
				t.Errorf("%s lists %d nodes, of which one is gone", name, listed)
			}
		}
		first.call(http.MethodDelete, "/nodes/old/drain")
		if nodes := openBed(t, d).Nodes(); len(nodes) != 1 || first.drained["old"] {
			t.Errorf("after an undrain, the nodes are %+v", nodes)
		}
	})
}

func TestUnsentSavesAreRememberedUntilTheirNodeHasSentThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t)
		show := func(agents ...ctlpb.LinkedAgent) {
			b.change(func() { b.others = agents })
			b.pass(2 * tickEvery)
		}
		want := func(when string, of *bed, unsent int) {
			t.Helper()
			if n, _ := of.node("a"); n.Unsent != unsent {
				t.Errorf("%s, the node has %d unsent saves, want %d", when, n.Unsent, unsent)
			}
		}
		exec := func(statement string) {
			if _, err := b.config.DB.ExecContext(t.Context(), statement); err != nil {
				t.Fatal(err)
			}
		}
		exec(`ALTER TABLE nodes RENAME TO away`)
		show(ctlpb.LinkedAgent{Name: "a", Unsent: 2})
		show()
		want("while the database fails", b, 2)
		exec(`ALTER TABLE away RENAME TO nodes`)
		// A manager whose agent is down knows of none.
		b.send("a", api.NodeReport{})
		show()
		want("with no agent", b, 2)
		want("for a new leader", openBed(t, b.config.DB), 2)

		show(ctlpb.LinkedAgent{Name: "a"})
		want("once it is back and has sent them", openBed(t, b.config.DB), 0)
		show(ctlpb.LinkedAgent{Name: "a", Unsent: 1})
		b.change(func() { b.others = nil })
		b.send("a", api.NodeReport{Stopped: true})
		show()
		want("once it has sent them as it stopped", openBed(t, b.config.DB), 0)
	})
}
