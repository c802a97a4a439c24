package signaling

import (
	"slices"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

const defaultWaitForNode = 30 * time.Second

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

func backlogOf(told *ctlpb.Backlog) backlog {
	b := backlog{refused: map[uint64]bool{}, diskFailing: told.GetDiskFailing()}
	for _, lease := range told.GetWaiting() {
		b.refused[lease] = false
	}
	for _, lease := range told.GetRefused() {
		b.refused[lease] = true
	}
	return b
}

func (b backlog) lists(lease uint64) bool {
	_, listed := b.refused[lease]
	return listed
}

func (f *fleet) setBacklog(a *agent, told *ctlpb.Backlog) {
	b := backlogOf(told)
	f.mu.Lock()
	defer f.mu.Unlock()
	a.backlog = b
}

// findProgress returns the agent that holds the player's newest save, or nil if any agent can have
// that from the store. It fails with errSavesWaiting while neither is sure.
func (f *fleet) findProgress(w request, own *seat, now time.Time) (holder *agent, err error) {
	if w.lease.id == 0 || len(f.agents) == 0 {
		return nil, nil
	}
	nodeIsLinked := false
	for _, a := range f.agents {
		if a.silent(now) {
			continue
		}
		if a.name == w.lease.node && a.hasGame(w.game) {
			nodeIsLinked = true
			// A seat that is being released has yet to store its game, or to list it.
			if a.hasGameOf(w, own) {
				return nil, errSavesWaiting
			}
		}
		// A node's agents share a disk, so one that cannot play the game may list the save too.
		if a.backlog.lists(w.lease.id) && (holder == nil || a.hasGame(w.game)) {
			holder = a
		}
	}
	if holder == nil && !nodeIsLinked && now.Before(f.nodeAwaitedUntil(w)) {
		return nil, errSavesWaiting
	}
	return holder, nil
}

// nodeAwaitedUntil returns when a player stops waiting for the absent node that took their lease.
func (f *fleet) nodeAwaitedUntil(w request) (until time.Time) {
	seen := false
	for _, a := range slices.Concat(f.departed, f.agents) {
		listed := a.backlog.lists(w.lease.id)
		if !listed && (a.name != w.lease.node || !a.hasGame(w.game)) {
			continue
		}
		seen = true
		// A page that reconnects has seen its game stop, and goes on from the last autosave.
		if (listed || !w.Reconnect && a.hasGameOf(w, nil)) && a.lastLoadAt.Add(f.waitForNode).After(until) {
			until = a.lastLoadAt.Add(f.waitForNode)
		}
	}
	switch {
	case seen:
		return until
	case w.lease.node == "":
		// No node can be missed by name, so this waits only for those that are dialing.
		return f.firstLinkAt.Add(relinkTime)
	default:
		return f.firstLinkAt.Add(f.waitForNode)
	}
}

// hasGameOf reports whether a seat other than the given one has the player's game, or is storing it to give way.
func (a *agent) hasGameOf(w request, except *seat) bool {
	return slices.ContainsFunc(a.seats, func(s *seat) bool {
		return s != except && (s.yielded == w.Player || s.status.GetPlayer() == w.Player && s.status.GetGame() == w.game)
	})
}

// waitingError says why a player cannot start while the agent holds their save and has no seat for them.
func (a *agent) waitingError(lease openLease) error {
	if a.backlog.refused[lease.id] {
		return errSavesFull
	}
	return errSavesWaiting
}
