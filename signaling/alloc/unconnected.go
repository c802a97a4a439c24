package alloc

import (
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

// When no seat is free, one that nobody has connected to may go to another player.
const (
	// connectTimeout allows for a page that tries WebRTC in vain before it takes the WebSocket.
	connectTimeout = 8 * time.Second
	// hoardTimeout is for an address that has several such seats more than the other player's.
	hoardTimeout = 2 * time.Second
)

// noteConnection follows the agent's own status. A player who asks again does not start the clock anew.
func (al *Allocator) noteConnection(s *seat, now time.Time) {
	if s.status.GetState() != ctlpb.SeatState_SEAT_STATE_WAITING || s.grant == nil {
		delete(al.unconnected, s)
	} else if _, noted := al.unconnected[s]; !noted {
		al.unconnected[s] = now
	}
}

// findUnconnected returns the seat that has waited longest among those that the player may take over.
// If there is none, soon says that there will be, unless its player connects.
func (al *Allocator) findUnconnected(r Request, ownAddressOnly bool, now time.Time) (found *seat, soon bool) {
	counts := map[string]int{}
	for s := range al.unconnected {
		if s.address != "" {
			counts[s.address]++
		}
	}
	for s, since := range al.unconnected {
		if ownAddressOnly && s.address != r.Network || !s.agent.takesPlayers(now) || !r.isMetBy(s.agent) {
			continue
		}
		hoarded, waited := counts[s.address] > counts[r.Network]+1, now.Sub(since)
		switch {
		case waited < hoardTimeout:
			soon = soon || hoarded
		case !hoarded && waited < connectTimeout:
		case found == nil || since.Before(al.unconnected[found]):
			found = s
		}
	}
	return found, soon
}
