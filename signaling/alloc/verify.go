package alloc

import (
	"bytes"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

// verify returns as much of an agent's status as its grant bears out, and gives the seat that grant.
// A seat in use with no grant for it is taken, but is nobody's. The seat must not be in the indexes.
func (al *Allocator) verify(s *seat, status *ctlpb.SeatStatus) *ctlpb.SeatStatus {
	if !bytes.Equal(status.GetGrant(), s.signedGrant) {
		// Verify gives nil for a forgery.
		granted, _ := al.config.GrantKey.Verify(status.GetGrant())
		if granted.GetPlayer() != s.grant.GetPlayer() {
			s.address, s.session, s.client = granted.GetNetwork(), "", ""
		}
		s.grant, s.signedGrant = granted, status.GetGrant()
	}
	if status.GetState() != ctlpb.SeatState_SEAT_STATE_IDLE && s.isGranted(status) {
		return status
	}
	s.grant, s.signedGrant, s.address, s.session, s.client = nil, nil, "", "", ""
	return &ctlpb.SeatStatus{Seat: s.number, Epoch: status.GetEpoch(), State: status.GetState(), BytesSent: status.GetBytesSent()}
}

func (s *seat) isGranted(status *ctlpb.SeatStatus) bool {
	g := s.grant
	return g != nil && s.isNamedBy(g) && g.GetPlayer() == status.GetPlayer() && g.GetGame() == status.GetGame()
}

func (s *seat) isNamedBy(g *ctlpb.Grant) bool {
	return g.GetAgent() == s.agent.id && g.GetNode() == s.agent.name && g.GetSeat() == s.number
}
