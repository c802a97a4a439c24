package scale

import (
	"maps"
	"time"
)

const ledgerVersion = 1

// ledger is what the next leader must know. It is stored before anything is done about it.
type ledger struct {
	Version int `json:"version"`
	// Wanted is nil until the fleet has been seen.
	Wanted *int `json:"wanted,omitempty"`
	// NodeSeats is what a new node is expected to bring, or 0 if none has been seen.
	NodeSeats int       `json:"node_seats"`
	GrownAt   time.Time `json:"grown_at,omitzero"`
	// Departures tells our own drains from an operator's, which are left alone.
	Departures map[string]departure `json:"departures,omitempty"`
}

type departure struct {
	Stage stage     `json:"stage"`
	Since time.Time `json:"since"`
}

type stage string

const (
	draining stage = "draining"
	// calledOff lasts until the node says that it drains no more.
	calledOff stage = "called_off"
	// removed lasts until the provider lists the node no more. There is no way back.
	removed stage = "removed"
)

// memory is what one decision hands to the next. A new leader has only the ledger, so each of
// its waits begins anew, which errs on the side of keeping nodes.
type memory struct {
	ledger
	termBegan time.Time
	// absences are those of managed nodes that are not linked.
	absences map[string]absence
	lull     lull
	// cappedAt is when Policy.Max was last in the way.
	cappedAt time.Time
}

type absence struct {
	since     time.Time
	wasLinked bool
	// hadUnsent says that the node held saves when it was last linked.
	hadUnsent bool
	// isNew is set for a node that came in this term and has never linked, so has no games.
	isNew bool
}

// lull is an unbroken time in which the fleet could have shrunk.
type lull struct {
	since time.Time
	// peak is the most seats that were in use.
	peak int
}

func (l lull) extended(now time.Time, inUse int) lull {
	if l.since.IsZero() {
		l.since = now
	}
	return lull{l.since, max(l.peak, inUse)}
}

// recall begins a term. The last leader's clock may have been ahead of ours.
func recall(stored ledger, now time.Time) memory {
	m := memory{ledger: stored, termBegan: now}.clone()
	m.Version = ledgerVersion
	if m.GrownAt.After(now) {
		m.GrownAt = now
	}
	for name, d := range m.Departures {
		if d.Since.After(now) {
			m.Departures[name] = departure{d.Stage, now}
		}
	}
	return m
}

func (m memory) clone() memory {
	departures := map[string]departure{}
	maps.Copy(departures, m.Departures)
	m.Departures = departures
	return m
}
