package fleet

import (
	"maps"
	"slices"
	"time"

	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// sources is what the server knows of one node. Any of it may be missing.
type sources struct {
	agents []ctlpb.LinkedAgent
	report *report
	record record
}

// Nodes returns, by name, every node that is linked, has reported lately, or has a stored record.
func (f *Fleet) Nodes() []api.Node { return f.nodesWith(f.config.Links.Agents()) }

func (f *Fleet) nodesWith(agents []ctlpb.LinkedAgent) []api.Node {
	byName := map[string]*sources{}
	of := func(name string) *sources {
		if byName[name] == nil {
			byName[name] = &sources{}
		}
		return byName[name]
	}
	for _, agent := range agents {
		node := of(agent.Name)
		node.agents = append(node.agents, agent)
	}
	for name, report := range f.reports.recent() {
		of(name).report = report
	}
	for name, record := range f.records.all() {
		of(name).record = record
	}
	nodes := make([]api.Node, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		nodes = append(nodes, f.join(name, byName[name]))
	}
	return nodes
}

func (f *Fleet) node(name string) (api.Node, error) {
	isOthers := func(agent ctlpb.LinkedAgent) bool { return agent.Name != name }
	for _, node := range f.nodesWith(slices.DeleteFunc(f.config.Links.Agents(), isOthers)) {
		if node.Name == name {
			return node, nil
		}
	}
	return api.Node{}, api.UnknownNode.Errorf("no node with that name is linked, or has reported in the last minute")
}

func (f *Fleet) join(name string, from *sources) api.Node {
	n := api.Node{Name: name, NodeSpec: api.NodeSpec{Drain: from.record.drain}}
	n.Links = []api.AgentLink{}
	n.NodeSummary = api.NodeSummary{Labels: map[string]string{}, Agents: []api.AgentProcess{}, Problems: []api.Problem{}}
	if from.report != nil {
		n.NodeSummary, n.SeenAt = from.report.NodeSummary, shownTime(from.report.seen)
	}
	if len(from.agents) == 0 {
		n.State, n.Draining, n.Unsent = api.NodeDown, n.Drain != nil, max(n.Unsent, from.record.unsent)
		return n
	}

	n.Seats, n.InUse, n.Unsent, n.DiskFailing = 0, 0, 0, false
	stopping := true
	for _, agent := range from.agents {
		link := f.describe(agent)
		n.Links, n.Labels = append(n.Links, link), link.Labels
		n.Seats += len(link.Seats)
		n.InUse += link.InUse()
		n.Unsent += link.Unsent
		n.BytesPerSecond += link.BytesPerSecond
		n.DiskFailing = n.DiskFailing || link.DiskFailing
		stopping = stopping && agent.Load.GetPhase() == ctlpb.Phase_PHASE_STOPPING
	}
	// A manager's figures are better, since they include the agents' child processes.
	if from.report == nil {
		n.CPU, n.MemoryBytes = loadOf(n.Links)
	}
	n.Draining = n.Drain != nil || stopping
	n.State = stateOf(n)
	for i := range n.Links {
		n.Links[i].NodeState = n.State
	}
	return n
}

// stateOf is the one rule for the state of a node that is linked.
func stateOf(n api.Node) api.NodeState {
	// An agent that has not confirmed the drain may still take a player.
	takesPlayers := func(a api.AgentLink) bool { return !a.Draining }
	hasRoom := func(a api.AgentLink) bool { return !a.Load.Full && a.InUse() < len(a.Seats) }
	switch {
	case n.Draining && (n.InUse > 0 || n.Unsent > 0 || slices.ContainsFunc(n.Links, takesPlayers)):
		return api.NodeDraining
	case n.Draining:
		return api.NodeDrained
	case slices.ContainsFunc(n.Links, hasRoom):
		return api.NodeServing
	default:
		return api.NodeFull
	}
}

func (f *Fleet) describe(agent ctlpb.LinkedAgent) api.AgentLink {
	link := api.AgentLink{
		ID: agent.ID, Name: agent.Name, Labels: map[string]string{}, Seats: make([]api.SeatState, len(agent.Seats)),
		Draining: agent.Load.GetPhase().Draining(), Unsent: agent.Unsent, DiskFailing: agent.DiskFailing,
		Load: api.AgentLoad{MemoryBytes: agent.Load.GetMemoryBytes(), Full: agent.Load.GetFull()},
	}
	maps.Copy(link.Labels, agent.Labels)
	// This keeps out a NaN, which JSON cannot hold and which would cost the whole list.
	if cpu := agent.Load.GetCpu(); cpu > 0 {
		link.Load.CPU = min(cpu, 1)
	}
	for i, seat := range agent.Seats {
		link.Seats[i] = seatState(seat)
		link.BytesPerSecond += f.traffic.rate(agent.ID, seat)
	}
	return link
}

func loadOf(links []api.AgentLink) (cpu float64, memoryBytes uint64) {
	for _, link := range links {
		cpu, memoryBytes = min(cpu+float64(link.Load.CPU), 1), memoryBytes+link.Load.MemoryBytes
	}
	return cpu, memoryBytes
}

func seatState(seat ctlpb.LinkedSeat) api.SeatState {
	switch seat.Status.GetState() {
	case ctlpb.SeatState_SEAT_STATE_IDLE:
		return api.SeatIdle
	case ctlpb.SeatState_SEAT_STATE_BUSY:
		return api.SeatBusy
	case ctlpb.SeatState_SEAT_STATE_HELD:
		return api.SeatHeld
	default:
		return api.SeatWaiting
	}
}

// totalsOf returns the part of the activity that tells of the nodes as they are now.
func totalsOf(nodes []api.Node) (totals api.Activity) {
	byState, seats := map[api.NodeState]int{}, map[api.SeatState]int{}
	for _, node := range nodes {
		byState[node.State]++
		totals.BytesPerSecond += node.BytesPerSecond
		for _, link := range node.Links {
			for _, state := range link.Seats {
				if state != api.SeatIdle || !node.Draining && !link.Draining {
					seats[state]++
				}
			}
		}
	}
	totals.Nodes, totals.Draining, totals.Drained = len(nodes)-byState[api.NodeDown], byState[api.NodeDraining], byState[api.NodeDrained]
	totals.Seats = api.SeatCounts{Idle: seats[api.SeatIdle], Waiting: seats[api.SeatWaiting], Busy: seats[api.SeatBusy], Held: seats[api.SeatHeld]}
	return totals
}

func shownTime(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }
