package signaling

import (
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Agent is a linked agent, as it last reported.
type Agent struct {
	ID, Name string
	Seats    []Seat
}

// Seat is one of an agent's seats.
type Seat struct {
	// Status must not be changed.
	Status *ctlpb.SeatStatus
	// Since is when the seat came into its state.
	Since time.Time
}

// Ready reports whether any agent is linked, even a full one.
func (s *Server) Ready() bool {
	s.fleet.mu.Lock()
	defer s.fleet.mu.Unlock()
	return len(s.fleet.agents) > 0
}

// Agents returns the linked agents, oldest first.
func (s *Server) Agents() []Agent {
	s.fleet.mu.Lock()
	defer s.fleet.mu.Unlock()
	var agents []Agent
	for _, a := range s.fleet.agents {
		view := Agent{ID: a.id, Name: a.name}
		for _, seat := range a.seats {
			view.Seats = append(view.Seats, Seat{seat.status, seat.since})
		}
		agents = append(agents, view)
	}
	return agents
}

// Release asks for a player's game to be stored and ended. It reports whether they have a seat.
func (s *Server) Release(player string) bool {
	c, found := s.fleet.find(func(s *seat) bool { return s.status.GetPlayer() == player })
	if found {
		c.agent.conn.Send(&ctlpb.Down{Kind: &ctlpb.Down_Release{Release: &ctlpb.Release{Seat: c.seat, Epoch: c.epoch}}})
	}
	return found
}
