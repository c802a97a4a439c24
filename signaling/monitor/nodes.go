package monitor

import (
	"maps"
	"net/http"

	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/nodeapi"
)

// node is one linked agent. Most nodes have no other.
type node struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Seats holds the state of each.
	Seats          []string          `json:"seats"`
	BytesPerSecond int               `json:"bytes_per_second"`
	Labels         map[string]string `json:"labels"`
	Draining       bool              `json:"draining"`
	Unsent         int               `json:"unsent"`
	DiskFailing    bool              `json:"disk_failing"`
	Load           *load             `json:"load,omitempty"`
}

type load struct {
	CPU         float32 `json:"cpu"`
	MemoryBytes uint64  `json:"memory_bytes"`
	Full        bool    `json:"full"`
}

// cpuOf keeps out what JSON cannot hold, which would cost the whole list.
func cpuOf(agent ctlpb.LinkedAgent) float32 {
	if cpu := agent.Load.GetCpu(); cpu > 0 {
		return min(cpu, 1)
	}
	return 0
}

func (m *Monitor) describe(agent ctlpb.LinkedAgent) node {
	n := node{ID: agent.ID, Name: agent.Name, Seats: make([]string, len(agent.Seats)), Labels: map[string]string{}, Draining: agent.Load.GetPhase().Draining()}
	n.Unsent, n.DiskFailing = agent.Unsent, agent.DiskFailing
	maps.Copy(n.Labels, agent.Labels)
	if agent.Load != nil {
		n.Load = &load{cpuOf(agent), agent.Load.GetMemoryBytes(), agent.Load.GetFull()}
	}
	for number, seat := range agent.Seats {
		n.Seats[number] = stateOf(seat)
		n.BytesPerSecond += m.rate(seatKey{agent.ID, seat.Number}, seat)
	}
	return n
}

// machine is the agents that share a name.
type machine struct {
	labels      map[string]string
	draining    bool
	cpu         float32
	memoryBytes uint64
	unsent      int
	diskFailing bool
}

func machinesOf(agents []ctlpb.LinkedAgent) (machines map[string]machine, draining int) {
	machines = make(map[string]machine, len(agents))
	for _, agent := range agents {
		before := machines[agent.Name]
		if agent.Load.GetPhase().Draining() && !before.draining {
			draining++
		}
		machines[agent.Name] = machine{
			labels: agent.Labels, draining: before.draining || agent.Load.GetPhase().Draining(),
			cpu: min(before.cpu+cpuOf(agent), 1), memoryBytes: before.memoryBytes + agent.Load.GetMemoryBytes(),
			unsent: before.unsent + agent.Unsent, diskFailing: before.diskFailing || agent.DiskFailing,
		}
	}
	return machines, draining
}

func (m *Monitor) listNodes(w http.ResponseWriter, r *http.Request) error {
	page, err := httpapi.ReadPage(r)
	if err != nil {
		return err
	}
	agents, paging := httpapi.Slice(m.config.Fleet.Agents(), page)
	nodes := make([]node, len(agents))
	for i, agent := range agents {
		nodes[i] = m.describe(agent)
	}
	httpapi.WriteJSON(w, http.StatusOK, struct {
		Nodes []node `json:"nodes"`
		httpapi.Paging
	}{nodes, paging})
	return nil
}

// drain begins one with PUT, and calls it off with DELETE.
func (m *Monitor) drain(w http.ResponseWriter, r *http.Request) error {
	name := nodeapi.NameIn(r)
	access.Note(r.Context(), "node", name)
	if !m.config.Drain(name, r.Method == http.MethodPut) {
		return api.UnknownNode.Errorf("no node with that name is linked")
	}
	w.WriteHeader(http.StatusAccepted)
	return nil
}
