package signaling

import (
	"cmp"
	"slices"
	"time"
)

// busyAt is the share of its cores from which an agent is spared while others have room.
const busyAt = 0.5

// constraints is what a player asks of an agent.
type constraints struct {
	game, region string
	// assigned is nil if the game is for every node.
	assigned func(node string, labels map[string]string) bool
	// refusedBy holds the ids of the agents that have turned this request down.
	refusedBy []string
	// holder has the player's newest save, so no other agent will do. It is nil if the store has that.
	holder *agent
}

func (n constraints) isMetBy(a *agent) bool {
	return !a.full[n.game] && n.mayBeMetBy(a)
}

// mayBeMetBy also counts an agent that is full for the game, even if that made it refuse this request.
func (n constraints) mayBeMetBy(a *agent) bool {
	willing := a.full[n.game] || !slices.Contains(n.refusedBy, a.id)
	return a.hasGame(n.game) && willing && (n.holder == nil || n.holder == a) && (n.assigned == nil || n.assigned(a.name, a.labels))
}

// place returns the best agent with room for a new player, or nil. It changes nothing.
func place(agents []*agent, n constraints, now time.Time) *agent {
	var best *agent
	for _, a := range agents {
		if a.room(now) > 0 && (best == nil || n.compare(a, best) < 0) && n.isMetBy(a) {
			best = a
		}
	}
	return best
}

// compare puts the better agent first: one in the region, with an idle seat, that is not busy.
// Of those it takes the fullest, so that others empty and can be removed.
func (n constraints) compare(a, b *agent) int {
	if n.region != "" {
		if order := preferring(a.labels["region"] == n.region, b.labels["region"] == n.region); order != 0 {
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

// vacancy returns an idle seat, or else the one held longest among those whose game can be stored whole.
func (a *agent) vacancy() *seat {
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
