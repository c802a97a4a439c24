package emu

import "time"

// ChargeKind says what a game sells. The values are stored, and shown in the API.
type ChargeKind string

// The kinds of charge.
const (
	// Registration unlocks the whole game, and is bought once.
	Registration ChargeKind = "registration"
	// Item is anything else. The game keeps it, in its memory and its saves.
	Item ChargeKind = "item"
)

// Charge says that the game asks for money. It stands still until it is settled, and presses
// from before the settlement never reach it. A restored machine emits an open charge again.
type Charge struct {
	// Number counts from 1 in a machine's life, and is part of its snapshots.
	Number uint32
	Kind   ChargeKind
	// PriceFen is as the game states it. For SMS it is 0, and the price is Messages times the tariff of SMSNumber.
	PriceFen  int
	SMSNumber string
	// Messages is 0 unless the game charges by SMS.
	Messages int
	// Title and Text are the game's own words, which may be empty.
	Title, Text string
}

// RefusalLeaked says that a declined charge could not be undone, so the game may hand over the goods all the same.
type RefusalLeaked struct{}

func (Charge) event()        {}
func (RefusalLeaked) event() {}

// Settlement is the answer to a Charge. One that does not have the number of the open charge is ignored.
type Settlement struct {
	Number uint32
	Paid   bool
}

// Account is what a game may know of its player.
type Account struct {
	// Registered says that they own this game's registration.
	Registered bool
	// Elapsed is how long ago they first played this game, so that its calendar goes on.
	Elapsed time.Duration
}

// Seller is a Machine whose game can charge. Both methods queue inputs with a time, as Input does, and
// what is queued is part of a snapshot. No message of a player can reach them. They may be called from inside emit.
//
// The machine never answers "paid" by itself, other than for the later parts and resends of an SMS purchase that
// was settled as paid. So the host must also settle a charge that is free, and a registration that is owned.
type Seller interface {
	// SetAccount is called after every Start and Restore, before the first Step, and on a change.
	SetAccount(at time.Duration, account Account)
	Settle(at time.Duration, settlement Settlement)
}
