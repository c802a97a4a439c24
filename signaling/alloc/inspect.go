package alloc

import (
	"slices"
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Agent is a connected agent, as it last reported. Nothing in it may be changed.
type Agent struct {
	// Name is that of its node.
	ID, Name string
	Seats    []Seat
	Labels   map[string]string
	Load     *ctlpb.Load
	// Unsent counts the saves that it holds and the store does not. With DiskFailing, some are in its memory only.
	Unsent      int
	DiskFailing bool
}

// Seat is one of an agent's seats.
type Seat struct {
	// Status must not be changed.
	Status *ctlpb.SeatStatus
	// Since is when the seat came into its state.
	Since time.Time
}

// Ready reports whether any agent for games in general is connected, heard from and not draining. It may be full.
// As with Agents, Waiting and Drain, only the leading replica has any.
func (al *Allocator) Ready() bool {
	al.mu.Lock()
	defer al.mu.Unlock()
	now := time.Now()
	return slices.ContainsFunc(al.agents, func(a *agent) bool { return len(a.only) == 0 && !a.silent(now) && !a.load.GetDraining() })
}

// Agents returns the connected agents, oldest first, with the seats that are in use or may be filled.
func (al *Allocator) Agents() []Agent {
	al.mu.Lock()
	defer al.mu.Unlock()
	var agents []Agent
	for _, a := range al.agents {
		free := a.free()
		view := Agent{ID: a.id, Name: a.name, Labels: a.labels, Load: a.load, Seats: make([]Seat, 0, a.inUse+free)}
		view.Unsent, view.DiskFailing = len(a.backlog.refused), a.backlog.diskFailing
		for _, seat := range a.seats {
			if seat.idle() {
				free--
			}
			if !seat.idle() || free >= 0 {
				view.Seats = append(view.Seats, Seat{seat.status, seat.since})
			}
		}
		agents = append(agents, view)
	}
	return agents
}

// Waiting counts the players in the queue.
func (al *Allocator) Waiting() int {
	al.mu.Lock()
	defer al.mu.Unlock()
	al.queue.prune(time.Now())
	return len(al.queue.waiters)
}

// Drain has a node's agents send their games elsewhere and take no more, or calls that off.
// It reports whether the node is connected.
func (al *Allocator) Drain(node string, on bool) (found bool) {
	al.mu.Lock()
	defer al.mu.Unlock()
	for _, a := range al.agents {
		if a.name == node {
			a.conn.Send(&ctlpb.Down{Kind: &ctlpb.Down_Drain{Drain: &ctlpb.Drain{On: on}}})
			found = true
		}
	}
	return found
}
