package alloc

import (
	"slices"
	"time"

	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// nodeTimeout is how long a player waits for a missing node that may hold their newest save.
const nodeTimeout = 30 * time.Second

var (
	errSavesWaiting = api.SavesWaiting.Errorf(
		"your newest save is still on its way from a node; try again in a moment")
	errSavesFull = api.SavesFull.Errorf(
		"your newest save waits on a node, since there is no room to store it; delete some saves and try again")
)

// openLease is the lease of a session that has not stored its last save, so a node may hold newer
// progress than the store. Its id is 0 if there is none.
type openLease struct {
	id uint64
	// node took the lease. It is empty if that was not recorded.
	node string
}

// backlog is the saves that an agent holds and the store does not.
type backlog struct {
	// refused has the lease of each, and says whether the store has no room for it.
	refused     map[uint64]bool
	diskFailing bool
}

func backlogOf(reported *ctlpb.Backlog) backlog {
	b := backlog{refused: map[uint64]bool{}, diskFailing: reported.GetDiskFailing()}
	for _, lease := range reported.GetWaiting() {
		b.refused[lease] = false
	}
	for _, lease := range reported.GetRefused() {
		b.refused[lease] = true
	}
	return b
}

func (b backlog) lists(lease uint64) bool {
	_, listed := b.refused[lease]
	return listed
}

func (al *Allocator) setBacklog(a *agent, reported *ctlpb.Backlog) {
	b := backlogOf(reported)
	al.mu.Lock()
	defer al.mu.Unlock()
	a.backlog = b
}

// findProgress returns the agent that holds the player's newest save, or nil if any agent can have
// that from the store. It fails with errSavesWaiting while neither is sure.
func (al *Allocator) findProgress(r Request, own *seat, now time.Time) (holder *agent, err error) {
	if r.lease.id == 0 || len(al.agents) == 0 {
		return nil, nil
	}
	nodeIsConnected := false
	for _, a := range al.agents {
		if a.silent(now) {
			continue
		}
		if a.name == r.lease.node && a.hasGame(r.Game) {
			nodeIsConnected = true
			// A seat that is being released has yet to store its game, or to list it.
			if a.hasGameOf(r, own) {
				return nil, errSavesWaiting
			}
		}
		// A node's agents share a disk, so one that cannot play the game may list the save too.
		if a.backlog.lists(r.lease.id) && (holder == nil || a.hasGame(r.Game)) {
			holder = a
		}
	}
	if holder == nil && !nodeIsConnected && now.Before(al.nodeAwaitedUntil(r)) {
		return nil, errSavesWaiting
	}
	return holder, nil
}

// nodeAwaitedUntil returns when a player stops waiting for the absent node that took their lease.
func (al *Allocator) nodeAwaitedUntil(r Request) (until time.Time) {
	seen := false
	for _, a := range slices.Concat(al.departed, al.agents) {
		listed := a.backlog.lists(r.lease.id)
		if !listed && (a.name != r.lease.node || !a.hasGame(r.Game)) {
			continue
		}
		seen = true
		// A page that reconnects has seen its game stop, and goes on from the last autosave.
		if (listed || !r.Reconnect && a.hasGameOf(r, nil)) && a.lastLoadAt.Add(nodeTimeout).After(until) {
			until = a.lastLoadAt.Add(nodeTimeout)
		}
	}
	switch {
	case seen:
		return until
	case r.lease.node == "":
		// No node can be missed by name, so this waits only for those that are dialing.
		return al.firstConnectAt.Add(redialTimeout)
	default:
		return al.firstConnectAt.Add(nodeTimeout)
	}
}

// hasGameOf reports whether a seat other than the given one has the player's game, or is storing it to give way.
func (a *agent) hasGameOf(r Request, except *seat) bool {
	return slices.ContainsFunc(a.seats, func(s *seat) bool {
		return s != except && (s.yielded == r.Player || s.status.GetPlayer() == r.Player && s.status.GetGame() == r.Game)
	})
}

// waitingError says why a player cannot start while the agent holds their save and has no seat for them.
func (a *agent) waitingError(lease openLease) error {
	if a.backlog.refused[lease.id] {
		return errSavesFull
	}
	return errSavesWaiting
}
