package scale

import (
	"maps"
	"slices"
	"time"

	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// tellingCPU is the share of its cores from which an agent's use of them says more about its games than about itself.
const tellingCPU = 0.25

// view is the fleet at one moment.
type view struct {
	now time.Time
	// linked is in the order of names.
	linked  []node
	waiting int
	pool    Pool
}

// node sums up the agents of one name.
type node struct {
	name         string
	seats, inUse int
	// usable leaves out the idle seats of agents that are full.
	usable int
	// room also leaves out those for which, by the games so far, the CPU would not do.
	room int
	full bool
	// unsent counts the saves of which it has the only copy.
	unsent int
	// agents counts all, and draining those that say that they drain.
	agents, draining int
}

func (n node) drained() bool { return n.draining == n.agents && n.inUse == 0 && n.unsent == 0 }

func nodesOf(agents []ctlpb.LinkedAgent) []node {
	byName := map[string]node{}
	for _, agent := range agents {
		inUse := 0
		for _, seat := range agent.Seats {
			if seat.Status.GetState() != ctlpb.SeatState_SEAT_STATE_IDLE {
				inUse++
			}
		}
		n := byName[agent.Name]
		n.name = agent.Name
		n.agents++
		n.seats += len(agent.Seats)
		n.inUse += inUse
		n.unsent += agent.Unsent
		usable := len(agent.Seats)
		if agent.Load.GetFull() {
			usable, n.full = inUse, true
		}
		n.usable += usable
		if cpu := float64(agent.Load.GetCpu()); cpu >= tellingCPU {
			n.room += min(usable, max(inUse, int(float64(inUse)*nodeapi.FullAt/cpu)))
		} else {
			n.room += usable
		}
		if agent.Load.GetPhase().Draining() {
			n.draining++
		}
		byName[agent.Name] = n
	}
	nodes := make([]node, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		nodes = append(nodes, byName[name])
	}
	return nodes
}
