package ctlpb

import "time"

// LinkedAgent is an agent as it last reported on its link to the server. Nothing in it may be changed.
type LinkedAgent struct {
	// Name and Labels are those of its node.
	ID, Name string
	Labels   map[string]string
	// Seats has those that are in use or may be filled.
	Seats []LinkedSeat
	Load  *Load
	// Only and Lacks are its inventory, by game. Only is nil unless that is restricted.
	Only, Lacks map[string]bool
	// Unsent counts the saves that it holds and the store does not. With DiskFailing, some are in its memory only.
	Unsent      int
	DiskFailing bool
}

// HasGame reports whether the agent has what it takes to play a game.
func (a LinkedAgent) HasGame(game string) bool {
	return !a.Lacks[game] && (a.Only == nil || a.Only[game])
}

// LinkedSeat is one of an agent's seats.
type LinkedSeat struct {
	// Number is unique within the agent. It need not be the seat's index in LinkedAgent.Seats.
	Number int
	Status *SeatStatus
	// Since is when the seat came into its state.
	Since time.Time
}

// Draining reports whether an agent in this phase takes no new game, and sends away those that it has.
func (p Phase) Draining() bool { return p != Phase_PHASE_SERVING }
