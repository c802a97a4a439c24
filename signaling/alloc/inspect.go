package alloc

import (
	"slices"
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Ready reports whether any agent for games in general is connected, heard from and not draining. It may be full.
// As with Agents, Waiting and Drain, only the leading replica has any.
func (al *Allocator) Ready() bool {
	al.mu.Lock()
	defer al.mu.Unlock()
	now := time.Now()
	return slices.ContainsFunc(al.agents, func(a *agent) bool {
		return a.only == nil && !a.silent(now) && !a.load.GetPhase().Draining()
	})
}

// Agents returns the connected agents, oldest first, with the seats that are in use or may be filled.
func (al *Allocator) Agents() []ctlpb.LinkedAgent {
	al.mu.Lock()
	defer al.mu.Unlock()
	var agents []ctlpb.LinkedAgent
	for _, a := range al.agents {
		free := a.free()
		view := ctlpb.LinkedAgent{ID: a.id, Name: a.name, Labels: a.labels, Load: a.load, Only: a.only, Lacks: a.lacks}
		view.Seats = make([]ctlpb.LinkedSeat, 0, a.inUse+free)
		view.Unsent, view.DiskFailing = len(a.backlog.refused), a.backlog.diskFailing
		for _, seat := range a.seats {
			if seat.idle() {
				free--
			}
			if !seat.idle() || free >= 0 {
				view.Seats = append(view.Seats, ctlpb.LinkedSeat{Number: int(seat.number), Status: seat.status, Since: seat.since})
			}
		}
		agents = append(agents, view)
	}
	return agents
}

// IsIdle reports whether no seat is in use.
func (al *Allocator) IsIdle() bool {
	al.mu.Lock()
	defer al.mu.Unlock()
	return !slices.ContainsFunc(al.agents, func(a *agent) bool { return a.inUse > 0 })
}

// Waiting counts the players in the queue.
func (al *Allocator) Waiting() int {
	al.mu.Lock()
	defer al.mu.Unlock()
	al.queue.prune(time.Now())
	return len(al.queue.waiters)
}
