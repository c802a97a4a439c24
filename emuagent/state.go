package emuagent

import "github.com/tilecast/tilecast/proto/ctlpb"

type state = ctlpb.SeatState

const (
	idle    = ctlpb.SeatState_SEAT_STATE_IDLE
	waiting = ctlpb.SeatState_SEAT_STATE_WAITING
	busy    = ctlpb.SeatState_SEAT_STATE_BUSY
	held    = ctlpb.SeatState_SEAT_STATE_HELD
)

// happening is something that may move a seat to another state.
type happening int

const (
	invited  happening = iota // the seat's player, or anybody if it has none, was given a ticket
	joined                    // they showed the ticket
	dropped                   // their connection ended without a goodbye
	finished                  // the game is over, for whatever reason, or the player did not come in time
)

// transition is the seat's whole state machine. What cannot happen in a state leaves it as it is.
func transition(from state, what happening) state {
	switch {
	case what == finished:
		return idle
	case what == invited && from == idle:
		return waiting
	case what == joined && from != idle:
		return busy
	case what == dropped && from == busy:
		return held
	default:
		return from
	}
}
