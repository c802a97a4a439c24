package alloc

import (
	"maps"
	"time"
)

const (
	// redialTimeout is enough for a living agent to dial again, and tell who sits on its seats.
	redialTimeout = 2500 * time.Millisecond
	// yieldTimeout is the most that an agent takes to store a game that gives way.
	yieldTimeout = 4 * time.Second
	absenceLife  = 2 * time.Minute
)

// absence is what is known of a player who has lost a seat through no act of their own.
type absence struct {
	// unsettledUntil is when their game can no longer turn up. Before that, a new seat might begin from an older state than their game has reached.
	unsettledUntil time.Time
	// displaced players were in a game, and go to the front of the queue.
	displaced bool
	// disconnected says that their agent's connection was lost, so it may still have the game.
	disconnected bool
	expires      time.Time
}

type absences struct {
	byPlayer map[string]absence
	pruneAt  time.Time
}

func (a *absences) note(player string, what absence, now time.Time) {
	if now.After(a.pruneAt) {
		maps.DeleteFunc(a.byPlayer, func(_ string, old absence) bool { return now.After(old.expires) })
		a.pruneAt = now.Add(absenceLife)
	}
	what.expires = now.Add(absenceLife)
	a.byPlayer[player] = what
}

func (a *absences) of(player string, now time.Time) (absence, bool) {
	if what, known := a.byPlayer[player]; known && now.Before(what.expires) {
		return what, true
	}
	return absence{}, false
}
