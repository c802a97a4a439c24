package signaling

import (
	"maps"
	"time"
)

const (
	// relinkTime is enough for a living agent to dial again, and tell who sits on its seats.
	relinkTime = 2500 * time.Millisecond
	// yieldTime is the most that an agent takes to store a game that gives way.
	yieldTime   = 4 * time.Second
	absenceLife = 2 * time.Minute
)

// absence is what is known of a player who has lost a seat through no act of their own.
type absence struct {
	// Before unsettledUntil, a new seat might begin from an older state than their game has reached.
	unsettledUntil time.Time
	// displaced players were in a game, and go to the front of the line.
	displaced bool
	// unlinked says that their agent's link was lost, so it may still have the game.
	unlinked bool
	expires  time.Time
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
