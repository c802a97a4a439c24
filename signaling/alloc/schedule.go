package alloc

import (
	"cmp"
	"slices"
	"time"
)

// busyAt is the share of its cores from which an agent is spared while others have room.
const busyAt = 0.5

// Constraints says which agents can take a player, and which are preferred.
type Constraints struct {
	Game, Region string
	// Assigned is nil if the game is for every node.
	Assigned func(node string, labels map[string]string) bool
	// refusedBy holds the ids of the agents that have turned this request down.
	refusedBy []string
	// holder has the player's newest save, so no other agent will do. It is nil if the store has that.
	holder *agent
}

func (c Constraints) isMetBy(a *agent) bool {
	return !a.full[c.Game] && c.mayBeMetBy(a)
}

// mayBeMetBy also counts an agent that is full for the game, even if that made it refuse this request.
func (c Constraints) mayBeMetBy(a *agent) bool {
	willing := a.full[c.Game] || !slices.Contains(c.refusedBy, a.id)
	return a.hasGame(c.Game) && willing && (c.holder == nil || c.holder == a) && (c.Assigned == nil || c.Assigned(a.name, a.labels))
}

// schedule returns the best agent with room for a new player, or nil. It changes nothing.
func schedule(agents []*agent, c Constraints, now time.Time) *agent {
	var best *agent
	for _, a := range agents {
		if a.room(now) > 0 && (best == nil || c.compare(a, best) < 0) && c.isMetBy(a) {
			best = a
		}
	}
	return best
}

// compare puts the better agent first: one in the region, with an idle seat, that is not busy.
// Of those it takes the fullest, so that others empty and can be removed.
func (c Constraints) compare(a, b *agent) int {
	if c.Region != "" {
		if order := preferring(a.labels["region"] == c.Region, b.labels["region"] == c.Region); order != 0 {
			return order
		}
	}
	return cmp.Or(
		preferring(a.free() > a.promised, b.free() > b.promised),
		cmp.Compare(max(a.load.GetCpu(), busyAt), max(b.load.GetCpu(), busyAt)),
		cmp.Compare(b.inUse+b.promised, a.inUse+a.promised),
	)
}

func preferring(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// freeSeat returns an idle seat, or else the one held longest among those whose game can be stored whole.
func (a *agent) freeSeat() *seat {
	var yielding *seat
	for _, s := range a.seats {
		if s.idle() && a.free() > 0 {
			return s
		}
		if s.status.GetCanYield() && (yielding == nil || s.since.Before(yielding.since)) {
			yielding = s
		}
	}
	return yielding
}
